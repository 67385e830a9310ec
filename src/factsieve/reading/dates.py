"""Dates in their many spellings. One that cannot be read for certain is left out, never guessed."""

import datetime as dt
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from dateutil import parser

YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)")
COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:$|T)")
YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)")
UNIX_TIME = re.compile(r"(\d{10})(\d{3}|\.\d+)?")
SPREADSHEET_DAY = re.compile(r"([2-6]\d{4})(\.\d+)?")
TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d)?(\.\d+)?( ?[AaPp][Mm])?( ?[+-]\d\d:?\d\d)?")


class DateReader:
    """Reads one column, and keeps count of the cells that it gave up on."""

    def __init__(self, whole_column: Callable[[], Iterable[str]]) -> None:
        self._whole_column = whole_column
        self.unread = 0
        self.first_unread: str | None = None

    def read(self, written: str) -> dt.date | None:
        # Dropping an ISO date's time of day lets the cache answer.
        day_first, month_first = _readings(written[:10] if written[10:11] in "T " and written[4:5] == "-" else written)
        date = day_first or month_first
        if day_first and month_first and day_first != month_first:
            date = {"day": day_first, "month": month_first, None: None}[self._comes_first]
        if date is None:
            self.unread += 1
            self.first_unread = self.first_unread or written
        return date

    @cached_property
    def _comes_first(self) -> str | None:
        """The order that dates such as 25/02/2024 show, if they all agree."""
        orders = {
            "day" if day_first else "month"
            for day_first, month_first in map(_readings, self._whole_column())
            if bool(day_first) != bool(month_first)
        }
        return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=20_000)
def _readings(written: str) -> tuple[dt.date | None, dt.date | None]:
    """The date if the day comes before the month, and if it comes after. Mostly they are the same."""
    if match := YEAR_LAST.match(written):
        first, second, year = map(int, match.groups())
        if year < 100:
            year += 2000 if year < 69 else 1900
        return _date(year, second, first), _date(year, first, second)
    if match := YEAR_FIRST.match(written) or COMPACT.match(written):
        date = _date(*map(int, match.groups()))
    elif match := UNIX_TIME.fullmatch(written):
        date = dt.datetime.fromtimestamp(int(match[1]), dt.UTC).date()
    elif match := SPREADSHEET_DAY.fullmatch(written):
        date = dt.date(1899, 12, 30) + dt.timedelta(days=int(match[1]))
    else:
        date = _worded_date(TIME_OF_DAY.sub(" ", written[:80]))
    return date, date


def _date(year: int, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(year, month, day)
    except ValueError:
        return None


@lru_cache(maxsize=20_000)
def _worded_date(written: str) -> dt.date | None:
    words = re.sub(r"\b(GMT|UTC|[A-Z]{1,2}[SD]T)\b", "", written)
    try:
        # The parser fills gaps from its default: "March 2024" gives two answers, and so no date.
        one = parser.parse(words, default=dt.datetime(2000, 1, 1), ignoretz=True)
        other = parser.parse(words, default=dt.datetime(2004, 3, 3), ignoretz=True, dayfirst=True)
    except ValueError, ArithmeticError:
        return None
    return one.date() if one == other else None
