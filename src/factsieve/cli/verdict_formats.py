"""Verdicts as bytes: for a person, a program or a spreadsheet."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from factsieve.cli.terminal import printable, rendered, result_console
from factsieve.cli.verdict_text import source_line, verdict_lines
from factsieve.types import Verdict

FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv"}
CSV_COLUMNS = (
    "id", "verdict", "leaning", "p_fake", "max_error", "basis", "reason", "explanation", "text", "citations",
    "method", "model_id", "library_revision", "checked_at", "error",
)  # fmt: skip
LONGEST_CELL = 32_000
NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")
FORMULA_STARTS = tuple("=+-@＝＋－＠")


class VerdictFormat(NamedTuple):
    name: str
    header: bytes
    encode: Callable[[Verdict], bytes]


def verdict_format(name: str | None, out: Path | None, own_columns: Callable[[], list[str]] = list) -> VerdictFormat:
    """The named format, else the one that the output file's name suggests."""
    name = name or FORMAT_OF_SUFFIX.get(out.suffix.lower() if out else "", "text")
    if name == "jsonl":
        to_json = Verdict.__pydantic_serializer__.to_json
        return VerdictFormat(name, b"", lambda verdict: to_json(verdict) + b"\n")
    if name == "csv":
        # Excel needs the byte-order mark to see UTF-8. A program at the end of a pipe does not expect it.
        own = own_columns()
        header = _csv_row([*CSV_COLUMNS, *(_apart(column, own) for column in own)])
        return VerdictFormat(name, (codecs.BOM_UTF8 if out else b"") + header, partial(_verdict_row, own))
    console = result_console(for_file=out is not None)
    return VerdictFormat(name, b"", lambda verdict: rendered(console, verdict_lines(console, verdict)))


def _apart(column: str, own: list[str]) -> str:
    """A name for the user's column that none of ours has."""
    name = column
    while name.casefold() in CSV_COLUMNS or (name != column and name in own):
        name = f"input_{name}"
    return name


def _verdict_row(own: list[str], verdict: Verdict) -> bytes:
    cells = vars(verdict) | {
        "citations": "\n".join(
            f"{citation.stance}: “{citation.quote}” ({source_line(citation)})" for citation in verdict.citations
        ),
        "checked_at": verdict.checked_at.isoformat(),
    }
    return _csv_row((cells[column] for column in CSV_COLUMNS), map((verdict.columns or {}).get, own))


def _csv_row(ours: Iterable[object], own: Iterable[str | None] = ()) -> bytes:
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
