import datetime as dt

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from factsieve import Columns, InputError, read_items

EXPECTED = [("7", "One, with\ntwo lines", "fake", dt.date(2024, 3, 5)), ("8", '第二 "条"', "real", None)]
ROWS = [[7, "One, with\ntwo lines", 1, dt.datetime(2024, 3, 5)], [8, '第二 "条"', 0, None]]


def read(path, **columns):
    return [(i.id, i.text, i.label, i.date) for i in read_items(path, Columns(fake_label="1", **columns), labels=True)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_with_a_cover_sheet_a_title_and_empty_rows(tmp_path):
    header = ["ID", "Text", "LABEL", "Date"]
    sheets = {
        "About": [["Our archive"], ["Kept by the desk"]],
        "Y2024": [["Posts"], [], header, ROWS[0], []],
        "Y2025": [["id", "Claim", "Label"], ROWS[1][:3]],
    }
    assert read(workbook(tmp_path / "a.xlsx", **sheets)) == EXPECTED


def test_a_sheet_with_no_header_is_read_by_position(tmp_path):
    rows = read(workbook(tmp_path / "a.xlsx", Only=[ROWS[1], ROWS[0]]), text="2", label="3")
    assert [row[1:3] for row in rows] == [row[1:3] for row in reversed(EXPECTED)]


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="spans over"):
        read(tmp_path / "a.xlsx")


def test_parquet(tmp_path):
    rows = [dict(zip(("id", "text", "label", "date"), row, strict=True)) for row in ROWS]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == EXPECTED
