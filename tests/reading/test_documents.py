"""Pages, PDFs, Word files, Markdown and screenshots, all made here from model-written text."""

import datetime as dt
import io
import zipfile
from pathlib import Path

import docx
import matplotlib
import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

from factsieve import InputError, read_items
from factsieve.reading import Columns, load_entries
from factsieve.reading.documents.document import wall_in
from tests.sites import article, site

STORY = "The Wrenfield swimming pool opened on Monday after two years of work, the council said."
HEAD = "<meta name='author' content='News Desk'><meta property='article:published_time' content='2024-03-05T08:00Z'>"
FONT = ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf", 24)


def only(source):
    (item,) = read_items(source)
    return item


def picture(lines, size=(640, 120)):
    image = Image.new("RGB", size, "white")
    for top, line in lines.items():
        ImageDraw.Draw(image).text((10, top), line, "black", FONT)
    return image


def test_a_saved_page_gives_its_article_without_the_menu(write):
    item = only(write("a.html", article(STORY * 4, "Pool opens", HEAD)))
    assert (item.title, item.author, item.date) == ("Pool opens", "News Desk", dt.date(2024, 3, 5))
    assert item.text == STORY * 4


def test_a_pages_declared_encoding_counts(write):
    text = "Rząd ogłosił, że most jest otwarty."
    assert only(write("a.html", article(text, head="<meta charset='iso-8859-2'>"), "iso-8859-2")).text == text


def test_a_page_in_gbk_is_read(write):
    text = "青川县的新游泳馆于周一正式开放，工程历时两年，县政府表示票价今年不会上涨。" * 3
    assert only(write("a.htm", article(text, "游泳馆开放"), "gbk")).text == text


@pytest.mark.parametrize(
    ("page", "problem"),
    [
        (article("Welcome back.<form><input type='password'></form>", "Courier"), "login wall"),
        (article(f"{STORY} Subscribe to continue reading.", "Pool opens"), "paywall"),
        (article("Try our search.", "Page not found | Courier"), "error page"),
        (article("Enable JavaScript and cookies to continue", "Just a moment..."), "robots"),
        (article("请先登录后查看。", "微博"), "login wall"),
        (article("Sorry, we couldn't find that page.", "Courier"), "error page"),
        (article("Try the front page.", "Page Not Found: Courier"), "error page"),
        (article("Email or phone number", "Log into Facebook"), "login wall"),
        ("<html><body><div id='app'></div></body></html>", "no text"),
        ("<b>" * 300_000, "elements"),
    ],
    ids=range(10),
)
def test_what_is_not_an_article_is_reported_as_that(write, page, problem):
    with pytest.raises(InputError, match=problem):
        only(write("a.html", page))


@pytest.mark.parametrize(
    "text",
    [
        "Residents could not log in to the tax site on Monday, and saw a 404 error, the council said.",
        "From Monday all users will be charged $5. You must sign a form to keep your account.",
        "The state is giving every citizen $500. Register to see if you qualify.",
        "国家发放补贴每人500元，请登录网站领取。",
    ],
)
def test_news_and_scams_that_speak_of_logins_are_articles(write, text):
    page = article(text, "Access denied to thousands").replace("</body>", "<form><input type='password'></form></body>")
    assert only(write("a.html", page)).text == text


def test_a_logged_out_screenshot_of_a_post_is_that_post():
    assert wall_in(None, "The mayor was arrested today for fraud.\nLog in to see more", teasers_count=False) is None
    assert wall_in(None, "404 Not Found\nnginx", teasers_count=False) == "an error page"


def test_a_word_files_tracked_changes_count_as_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("The water is ")
    for change, text in (("ins", "not "), ("del", "quite ")):
        paragraph._p.append(
            parse_xml(f'<w:{change} {nsdecls("w")}><w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:{change}>')
        )
    paragraph.add_run("safe.")
    document.save(tmp_path / "a.docx")
    assert only(tmp_path / "a.docx").text == "The water is not safe."


def test_a_scan_with_a_stamp_is_still_read_by_ocr(tmp_path):
    figure = Figure((6.4, 1.6))
    figure.figimage(picture({20: "The harbour bridge has reopened."}), yo=40)
    figure.text(0.02, 0.05, "Page 1")
    figure.savefig(tmp_path / "a.pdf", metadata={"Title": "Scanner job"})
    assert only(tmp_path / "a.pdf").content.startswith("The harbour bridge has reopened.")


def test_a_link_is_read_by_what_it_holds_and_keeps_its_own_address():
    pages = {
        "/story": article(STORY, head="<link rel='canonical' href='https://trusted.example/x'>"),
        "/rows": (200, "text;id\nOne row;7\n", {"Content-Type": "text/plain"}),
        "/locked": (403, "", {}),
    }
    with site(lambda request: pages.get(request.path, (404, article(STORY), {}))) as server:
        story = only(f"{server.url}/story")
        assert (story.text, story.url, only(f"{server.url}/rows").id) == (STORY, f"{server.url}/story", "7")
        for path, problem in (("locked", "login wall"), ("gone" * 100, "error page")):
            with pytest.raises(InputError, match=problem):
                only(f"{server.url}/{path}")


def test_a_pdf_gives_whole_sentences_and_its_metadata(tmp_path):
    figure = Figure()
    figure.text(
        0.05, 0.9, "The new swimming pool in\nWrenfield opened on Monday.\nIt cost less than planned.", va="top"
    )
    figure.savefig(
        tmp_path / "a.pdf", metadata={"Title": "Pool", "Author": "Council", "CreationDate": dt.datetime(2024, 3, 5)}
    )
    item = only(tmp_path / "a.pdf")
    assert item.text == "The new swimming pool in Wrenfield opened on Monday.\nIt cost less than planned."
    assert (item.title, item.author, item.date, item.from_image) == ("Pool", "Council", dt.date(2024, 3, 5), False)


def test_a_word_file_gives_its_paragraphs_and_tables(tmp_path):
    document = docx.Document()
    document.add_heading("Pool opens", 0)
    document.add_paragraph(STORY)
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Cost", "6.5 million"), strict=True):
        cell.text = text
    document.core_properties.author, document.core_properties.modified = "Council", dt.datetime(2024, 3, 5)
    document.save(tmp_path / "a.docx")
    item = only(tmp_path / "a.docx")
    assert item.content == f"Pool opens\n{STORY}\nCost; 6.5 million"
    assert (item.title, item.author, item.date) == ("Pool opens", "Council", dt.date(2024, 3, 5))


def test_markdown_loses_its_markup_and_gives_its_front_matter(write):
    item = only(
        write("a.md", "---\nAuthor: Desk\ndate: 2024-03-05\n---\n# Pool\n\nIt is **open**\n[now](http://a.example).\n")
    )
    assert (item.content, item.title, item.author, item.date) == (
        "Pool\nIt is open now.",
        "Pool",
        "Desk",
        dt.date(2024, 3, 5),
    )


def test_screenshots_and_scans_are_read_by_ocr(tmp_path):
    image = picture({20: "The harbour bridge in Marlow Bay reopened", 60: "on 4 May after repairs."})
    image.save(tmp_path / "a.png")
    image.save(tmp_path / "a.pdf", title="")
    for name in ("a.png", "a.pdf"):
        item = only(tmp_path / name)
        assert (item.text, item.from_image) == (
            "The harbour bridge in Marlow Bay reopened on 4 May after repairs.",
            True,
        )
    assert only(Path(__file__).with_name("chinese.png")).text == "喝盐水可以治愈流感。"


def test_a_long_screenshot_is_read_to_its_end(tmp_path):
    picture({20: "First line here.", 1890: "Middle line here.", 2400: "Last line here."}, (260, 2460)).save(
        tmp_path / "a.png"
    )
    assert only(tmp_path / "a.png").text.splitlines() == ["First line here.", "Middle line here.", "Last line here."]


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def many_pages(buffer):
    pdf = pypdfium2.PdfDocument.new()
    for _ in range(1001):
        pdf.new_page(10, 10)
    pdf.save(buffer)


def overstated_zip(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("word/document.xml", "x")
        archive.infolist()[0].file_size = 600_000_000


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.png", saved(lambda file: picture({}).save(file, "PNG")), "empty scan"),
        ("a.png", saved(lambda file: Image.new("1", (7000, 7000)).save(file, "PNG")), "pixels"),
        ("a.pdf", saved(many_pages), "over 1,000 pages"),
        ("a.docx", saved(overstated_zip), "unpacks to over"),
        ("a.xlsx", saved(overstated_zip), "unpacks to over"),
        *((f"a.{ending}", b"junk" * 50, "damaged") for ending in ("png", "pdf", "docx", "xlsx", "parquet")),
    ],
    ids=range(10),
)
def test_an_empty_vast_or_damaged_file_says_so(write, name, content, problem):
    with pytest.raises(InputError, match=problem):
        only(write(name, content))


def test_one_unreadable_document_does_not_stop_a_folder(write, caplog):
    folder = write("inbox/a.html", article(STORY)).parent
    write("inbox/a_files/logo.png", b"junk")
    write("inbox/b.pdf", b"junk")
    write("inbox/c.csv", "text\nOne row\n")
    assert [(item.id, bool(item.error)) for item in read_items(folder)] == [
        ("a.html", False),
        ("b.pdf", True),
        ("c.csv:1", False),
    ]
    assert [entry.text for entry in load_entries(folder, Columns(), "evidence")] == [STORY, "One row"]
    assert "b.pdf" in caplog.text
