import pytest

from factsieve.errors import InputError
from factsieve.reading import Columns, load_entries, load_labelled
from factsieve.types import Item


def test_rows_that_cannot_be_learnt_from_are_counted(write, caplog):
    path = write("a.csv", "text,label\na,fake\n,real\n ,real\nb,\nc,half true\nd,real,extra\n")
    assert [item.text for item in load_labelled(path, Columns())] == ["a", "b", "c"]
    for expected in ("2 rows have no text", "1 row has no label", "1 row has an error", "real: 'half true'"):
        assert expected in caplog.text


def test_items_and_mappings_keep_their_order():
    source = iter([Item(text="a", label="real"), {"content": "b", "label": "fake"}, Item(), Item(text="c")])
    assert [(item.text, item.label) for item in load_labelled(source)] == [
        ("a", "real"),
        ("b", "fake"),
        ("c", None),
    ]


def test_a_source_with_no_text_at_all_is_refused(write):
    with pytest.raises(InputError, match="no row with readable text"):
        load_labelled(write("a.csv", "text,label\n,fake\n"))


def test_a_folder_is_read_file_by_file(write, caplog):
    folder = write("docs/a.md", "A note").parent
    write("docs/b.csv", "id,text\n7,A row\n")
    write("docs/.hidden.txt", "Not this")
    write("docs/photo.png", b"\x89PNG")
    entries = load_entries(folder, Columns(), "evidence")
    assert [(entry.id, entry.text) for entry in entries] == [(None, "A note"), ("7", "A row")]
    assert "photo.png" in caplog.text


def test_flags_meant_for_another_file_do_not_stop_a_library_file(write, caplog):
    [case] = load_entries(write("a.csv", "claim,rating\na,False\n"), Columns(text="post"), "case")
    assert (case.text, case.label) == ("a", "fake")
    assert "no column 'post'" in caplog.text


def test_an_export_gives_each_kind_back_apart():
    exported = [
        {"kind": "case", "text": "a", "label": "fake", "rating": "Hoax"},
        {"kind": "evidence", "text": "b"},
    ]
    assert load_entries(exported, Columns(), "case") == [Item(text="a", label="fake", rating="Hoax")]
    assert load_entries(exported, Columns(), "evidence") == [Item(text="b")]
