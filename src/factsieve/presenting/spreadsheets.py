"""Verdicts as CSV, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from factsieve.presenting.phrases import source_line
from factsieve.text.printable import printable
from factsieve.types import Verdict

CSV_COLUMNS = (
    "id", "verdict", "leaning", "p_fake", "max_error", "basis", "reason", "explanation", "text", "citations",
    "method", "model_id", "library_revision", "checked_at", "error",
)  # fmt: skip
LONGEST_CELL = 32_000
NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def verdict_header(own: list[str]) -> bytes:
    """`own` are the further columns that the verdicts carry."""
    return csv_row([*CSV_COLUMNS, *(_apart(column, own) for column in own)])


def _apart(column: str, own: list[str]) -> str:
    """A name for the user's column that none of ours has."""
    name = column
    while name.casefold() in CSV_COLUMNS or (name != column and name in own):
        name = f"input_{name}"
    return name


def verdict_row(own: list[str], verdict: Verdict) -> bytes:
    cells = vars(verdict) | {
        "citations": "\n".join(
            f"{citation.stance}: “{citation.quote}” ({source_line(citation)})" for citation in verdict.citations
        ),
        "checked_at": verdict.checked_at.isoformat(),
    }
    return csv_row((cells[column] for column in CSV_COLUMNS), map((verdict.columns or {}).get, own))


def csv_row(ours: Iterable[object], own: Iterable[str | None] = ()) -> bytes:
    """The user's negative numbers stay numbers."""
    cells = [_inert(cell) if isinstance(cell, str) else cell for cell in ours]
    cells += [cell if not cell or NEGATIVE_NUMBER.fullmatch(cell) else _inert(cell) for cell in own]
    row = io.StringIO()
    csv.writer(row).writerow(cells)
    return row.getvalue().encode()


def _inert(cell: str) -> str:
    """A cell that a spreadsheet can hold and will not run as a formula."""
    cell = printable(cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…")
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) or cell.startswith("\t") else cell
