"""What a fact-checker brings, through the command line."""

import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest

from tests.sites import article, site

CLAIM = "Gargling with vinegar kills the flu virus."


def test_output_keeps_the_users_columns(run, model, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("id;text;Verdict;score;note\n1;The ferry is free.;mine;-2,5;=1+1\n2;;;;no text\n")
    first, second = csv.DictReader(io.StringIO(run("check", "--file", rows, "--model", model, "--format", "csv").out))
    assert [first[name] for name in ("input_Verdict", "score", "note")] == ["mine", "-2,5", "'=1+1"]
    assert (second["note"], bool(second["error"])) == ("no text", True)
    result, _ = run("check", "--file", rows, "--model", model, "--format", "jsonl").objects
    assert result["columns"] == {"Verdict": "mine", "score": "-2,5", "note": "=1+1"}


@pytest.mark.parametrize("piped", [f"text,id\n{CLAIM},7\n", json.dumps({"text": CLAIM}), article(CLAIM, CLAIM), CLAIM])
def test_standard_input_is_read_by_what_it_holds(run, model, monkeypatch, piped):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    (result,) = run("check", "--file", "-", "--model", model, "--format", "jsonl").objects
    assert result["text"] == CLAIM


def test_piped_prose_that_opens_with_a_columns_name_is_one_text(run, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"News, just in: it is shut\nSecond line")))
    (result,) = run("check", "--file", "-", "--model", model, "--format", "jsonl").objects
    assert result["text"] == "News, just in: it is shut\nSecond line"


def test_a_screenshots_result_says_that_only_its_text_was_checked(run, model):
    picture = Path(__file__).parent.parent / "reading/chinese.png"
    (result,) = run("check", "--file", picture, "--model", model, "--format", "jsonl").objects
    assert "Only the text read from the image was checked" in result["explanation"]


def test_from_a_fact_checks_page_to_a_verdict_on_a_link_and_out_again(run, tmp_path):
    review = {"@type": "ClaimReview", "claimReviewed": CLAIM, "reviewRating": {"alternateName": "Falso"}}
    pages = {
        "/check//1": article("It does not.", head=f"<script type='application/ld+json'>{json.dumps(review)}</script>"),
        "/post": article(CLAIM, CLAIM),
        "/wall": article("Log in to continue.", "Log in"),
    }
    (tmp_path / "own.csv").write_text("claim,rating\nThe mayor took a bribe.,False\n")
    with site(lambda request: pages[request.path]) as server:
        assert "Added 1" in run("library", "add", f"{server.url}/check//1", "--as", "cases").out
        checked, walled = (run("check", "--url", f"{server.url}/{path}") for path in ("post", "wall"))
    assert checked.out.startswith("[1] FAKE") and "rated Falso" in checked.out
    assert (walled.code, walled.out, "login wall" in walled.err) == (2, "", True)
    run("library", "add", tmp_path / "own.csv", "--as", "cases", "--private")
    (exported,) = json.loads(run("library", "export", "--format", "claimreview").out)
    assert (exported["claimReviewed"], exported["url"]) == (CLAIM, f"{server.url}/check//1")


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.tsv", text)
    return buffer.getvalue()


def sheet(*rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


LIAR = '1.json\tpants-fire\t"A claim\ttax\tsomeone\n2.json\thalf-true\tAnother\ttax\tsomeone\n'
ANSWERS = [{"answer": "No", "boolean_explanation": "It did not.", "source_url": "https://a.example"}]
AVERITEC = [
    {
        "claim": "A claim",
        "label": "Refuted",
        "claim_date": "1-10-2020",
        "questions": [{"question": "Did it?", "answers": ANSWERS}],
    }
]
# Model-written rows in the layouts that the makers publish.
PUBLISHED = {
    "liar": zipped(train=LIAR, valid=LIAR, test=LIAR),
    "averitec": json.dumps(AVERITEC),
    "constraint": "id,tweet,label\n1,A claim,fake\n",
    "recovery": ",news_id,url,publisher,publish_date,title,body_text,reliability\n0,0,u,p,2020-01-21,T,A claim,0\n",
    "fakenews_es": sheet(["Id", "Category", "Topic", "Headline", "Text"], [1, "Fake", "Salud", "T", "A claim"]),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_data_get_shows_the_terms_and_converts(run, tmp_path, name):
    with site(lambda request: PUBLISHED[name]) as server:
        result = run("data", "get", name, "--out", tmp_path / name, "--mirror", server.url)
    (row,) = map(json.loads, gzip.decompress((tmp_path / name / "train.jsonl.gz").read_bytes()).splitlines())
    assert (result.code, "Terms: " in result.err, row["text"].strip('"'), row["label"]) == (0, True, "A claim", "fake")


@pytest.mark.parametrize("reply", [(404, "", {}), "<html>Moved</html>"])
def test_a_failed_download_writes_nothing(run, tmp_path, reply):
    with site(lambda request: reply) as server:
        result = run("data", "get", "liar", "--out", tmp_path / "liar", "--mirror", server.url)
    assert (result.code, (tmp_path / "liar").exists()) == (1, False)
