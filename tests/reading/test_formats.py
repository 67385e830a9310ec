import csv
import gzip
import io
import json
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from factsieve.errors import InputError
from factsieve.reading import Columns, read_items

ROWS = [{"id": "007", "text": "The ferry runs, daily"}, {"id": "b", "text": "The bridge is shut"}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
CSV = 'id,text\n007,"The ferry runs, daily"\nb,The bridge is shut\n'
reusing_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def texts(path, columns=None):
    return [None if item.error else item.text for item in read_items(path, columns or Columns())]


@pytest.mark.parametrize("gzipped", ["", ".gz"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", CSV),
        ("windows.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("semicolons.csv", "sep=;\nID;Body\n007;The ferry runs, daily\nb;The bridge is shut"),
        ("titled.csv", "Posts to check,\n,\n" + CSV + ",\n  \n"),
        ("joined.csv", CSV.replace("\nb,", "\nid,text\nb,")),
        ("pandas.csv", CSV.removeprefix("id")),
        ("tabs.tsv", "id\ttweet\n007\tThe ferry runs, daily\nb\tThe bridge is shut\n"),
        ("list.json", json.dumps(ROWS)),
        ("wrapped.json", json.dumps({"title": "Posts", "tags": ["a"], "posts": ROWS})),
        ("lines.json", LINES),
        ("lines.jsonl", "\n" + LINES + "\n"),
        ("list.jsonl", json.dumps(ROWS, indent=1)),
    ],
)
def test_the_same_rows_however_they_were_saved(write, name, content, gzipped):
    items = read_items(write(name + gzipped, content))
    assert [{"id": item.id, "text": item.text} for item in items] == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The café on Rue d’Été closed, said “Zoë” on Friday.", "cp1252"),
        ("马洛湾图书馆三月起周日开放，市民可免费入馆。", "gb18030"),
        ("马洛湾图书馆 😊", "utf-16"),
    ],
)
@pytest.mark.parametrize("rows", [2, 30_000])
def test_encodings(write, text, encoding, rows):
    assert texts(write("a.csv", "text\n" + f'"{text}"\n' * rows, encoding)) == [text] * rows


def test_a_stray_byte_far_into_a_file_spoils_only_its_row(write):
    path = write("a.csv", b"text\n" + b"The ferry runs every day\n" * 50_000 + b"caf\xe9\nlast\n")
    assert texts(path)[-2:] == [None, "last"]


@pytest.mark.parametrize(("name", "content"), [("a.txt", "One\n\nitem\n"), ("a.json", '{"text": "One\\n\\nitem"}')])
def test_a_file_of_one_item(write, name, content):
    assert texts(write(name, content)) == ["One\n\nitem"]


def test_bad_json_rows_keep_their_place(write):
    lines = [
        '{"text": "a"}',
        '{"text": ',
        "[1]",
        '{"id": 9.50}',
        '{"text": {}}',
        "[" * 100_000,
        '{"title": "b"}',
    ]
    items = list(read_items(write("a.jsonl", "\n".join(lines))))
    assert [item.id for item in items] == ["1", "2", "3", "9.50", "5", "6", "7"]
    assert [item.content for item in items if not item.error] == ["a", "b"]


def test_half_an_emoji_is_replaced(write):
    assert texts(write("a.jsonl", '{"text": "cut \\ud83d"}')) == ["cut \ufffd"]


def test_a_key_that_first_appears_late_is_read(write):
    path = write("a.jsonl", '{"text": "a"}\n' * 500 + '{"text": "b", "headline": "Late"}')
    assert list(read_items(path))[-1].title == "Late"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id\ttext\n1\t"Open quote\n2\tplain\n3\t"Yes" he said\n', ['"Open quote', "plain", '"Yes" he said']),
        ("id,text\n1,a,b\n2,c\n3\n", [None, "c", None]),
        ('id,text,label\n1,a,fake\n2,"cut off\nin the\nmiddle', ["a", None]),
        ('text\nno quotes, one column\n""\nb\n', ["no quotes, one column", None, "b"]),
    ],
)
def test_a_broken_csv_row_takes_no_other_with_it(write, content, expected):
    assert texts(write("a.csv", content)) == expected


def test_long_texts_are_read_up_to_the_limit(write):
    long = "word " * 100_000
    assert texts(write("a.csv", f"text\n{long}\n{long * 5}\nb\n")) == [long, None, "b"]


def test_columns_can_be_named_or_numbered(write):
    assert texts(write("a.csv", "text,My Words\na,b\n"), Columns(text="my words")) == ["b"]
    assert texts(write("a.tsv", "x\ta, b\ny\tc\n"), Columns(text="2")) == ["a, b", "c"]


def test_rows_without_ids_can_stay_without(write):
    assert [item.id for item in read_items(write("a.csv", "id,text\n,a\nx,b\n"), number_rows=False)] == [
        None,
        "x",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "id,blurb\n1,tweet\n", "'id', 'blurb'.*--text-column"),
        ("a.csv", "claim,body\na,b\n", "'body', 'claim'.*--text-column"),
        ("a.csv", "text,text\na,b\n", "two columns"),
        ("a.csv", random.Random(0).randbytes(4000), "not text"),
        ("a.txt", bytes(4000), "not text"),
        ("a.jsonl", gzip.compress(LINES.encode(), mtime=0)[:-12], "cut-off gzip"),
        ("a.jsonl", "not json\n", "no readable rows"),
        ("a.json", '[{"text": ', "not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "[" * 1001 + "]" * 1001, "nested too deeply"),
        ("a.json", json.dumps({"train": ROWS, "test": ROWS}), "several lists"),
        ("a.txt.gz", "word " * 500_000, "over 2,000,000"),
        ("a.exe", "text", "must end in"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_file_says_why(write, name, content, message):
    with pytest.raises(InputError, match=message):
        texts(write(name, content))


def test_a_missing_file_says_so(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        texts(tmp_path / "gone.csv")


@reusing_a_folder
@given(st.lists(st.text('ab ,;|\t"\n水', min_size=1).map("a{}".format), min_size=1), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_comes_back(write, written, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("id", "text"), *enumerate(written)])
    assert texts(write("a.csv", content.getvalue())) == written


@reusing_a_folder
@given(
    st.sampled_from(["a.csv", "a.json", "a.jsonl"]),
    st.sampled_from([b"", b"id,text\n", b'{"text":']),
    st.binary(),
)
def test_any_bytes_give_items_or_an_input_error(write, name, start, rest):
    try:
        items = list(read_items(write(name, start + rest)))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(item.model_dump_json() and (item.error or item.content) for item in items)


@pytest.mark.parametrize("text", ["Vaë Nönâ-Fiçtävâ", "Liva 👩‍💻 ✅", "Café Baë Tésô-Viçbîbé"])
def test_short_utf8_is_never_taken_for_another_encoding(write, text):
    assert texts(write("a.txt", text)) == [text]


def test_a_cell_that_equals_the_columns_number_is_no_header(write):
    items = read_items(write("a.csv", "First claim,1\nSecond claim,0\n"), Columns(text="1"))
    assert [item.text for item in items] == ["First claim", "Second claim"]


def test_a_private_mark_counts_in_any_spelling(write):
    items = read_items(write("a.jsonl", '{"text": "a", "private": false}\n{"text": "b", "Private": true}\n'))
    assert [item.private for item in items] == [False, True]
