import datetime as dt

import pytest

from factsieve.reading import Columns, load_entries, read_items


def dates(*written):
    return [entry.date for entry in load_entries([{"text": "a", "date": d} for d in written], Columns(), "evidence")]


@pytest.mark.parametrize(
    "written",
    [
        *("2024-02-01", "2024-02-01T23:30:00-05:00", "2024/2/1", "20240201", "2024年2月1日", "1 Feb 2024"),
        *("February 1st, 2024", "Thu Feb 01 20:19:24 +0000 2024", 1706788800, 45323, dt.date(2024, 2, 1)),
    ],
)
def test_spellings(written):
    assert dates(written) == [dt.date(2024, 2, 1)]


def test_other_rows_settle_day_and_month():
    assert dates("01/02/2024", "25/02/2024")[0] == dt.date(2024, 2, 1)
    assert dates("01/02/2024", "02/25/2024")[0] == dt.date(2024, 1, 2)


@pytest.mark.parametrize(
    "written", [["01/02/2024"], ["01/02/2024", "25/02/2024", "02/25/2024"], ["March 2024"], ["soon"]]
)
def test_an_uncertain_date_is_left_out_with_a_warning(written, caplog):
    assert dates(*written)[0] is None
    assert written[0] in caplog.text


def test_a_plain_check_is_not_troubled_by_dates(write, caplog):
    [item] = read_items(write("a.csv", "text,date\na,01/02/2024\n"))
    assert (item.error, item.date, caplog.text) == (None, None, "")
