"""What every format is read into, and how large it may be."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

MAX_TEXT_CHARACTERS = 2_000_000
MAX_LINE_CHARACTERS = 16_000_000
MAX_JSON_CHARACTERS = 100_000_000


@dataclass(frozen=True)
class BadRow:
    problem: str


Row = Mapping[str, Any] | BadRow


@dataclass(frozen=True)
class Table:
    """Rows that can be gone through more than once: labels and dates are settled by a whole column."""

    name: str
    rows: Callable[[], Iterator[Row]]
    shape: Literal["rows", "document", "scan", "reviews"] = "rows"
    """In all but the first, the columns are ours, and the user's flags do not apply."""

    def column(self, name: str) -> Iterator[str]:
        """The filled cells of one column."""
        cells = (cell_text(row.get(name)) for row in self.rows() if not isinstance(row, BadRow))
        return filter(None, cells)


def cell_text(value: Any) -> str | None:
    """A cell as trimmed text, or None if it is empty or is not a single value."""
    if isinstance(value, str):
        return value.strip() or None
    if value is None or isinstance(value, dict | list) or value != value:  # NaN is a data frame's empty cell
        return None
    return str(value).lower() if isinstance(value, bool) else str(value)


def listing(values: Iterable[str], most: int = 12) -> str:
    """Names or values from a file, short enough for a one-line message."""
    shown = [repr(value if len(value) <= 30 else f"{value[:30]}…") for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")
