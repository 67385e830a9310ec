"""Excel workbooks. Each sheet is read as if it had been saved as CSV."""

import csv
import io
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from factsieve.errors import InputError
from factsieve.reading.archives import opened_archive
from factsieve.reading.columns import USUAL_NAMES, Columns, find_columns, known_names, named_column, plain_name
from factsieve.reading.delimited import delimited_rows
from factsieve.reading.rows import BadRow, Row, listing

logger = logging.getLogger(__name__)

MAX_CELLS = 50_000_000
_CELL = re.compile(rb'[<:]c [^>]*?r="([A-Z]{1,3})(\d+)"')


def sheet_rows(path: Path, name: str, columns: Columns) -> list[Row]:
    """Of every visible sheet that has a text or title column, or else of the first."""
    try:
        if zipfile.is_zipfile(path):
            _refuse_vast_sheets(path, name)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            saved = {
                sheet: _as_csv(book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False))
                for sheet in visible
            }
    except CalamineError, zipfile.BadZipFile, zlib.error:
        raise InputError(f"{name} is damaged, needs a password, or is not an Excel file.") from None
    sheets = {sheet: list(delimited_rows(name, partial(_lines, text), columns)) for sheet, text in saved.items()}
    wanted = known_names(columns, ("text", "title"))
    filled = [sheet for sheet, rows in sheets.items() if rows]
    usable = [sheet for sheet in filled if any(_names_any(row, wanted) for row in sheets[sheet][:10])] or filled[:1]
    if len(filled) > 1:
        logger.info("%s: reading the sheets %s.", name, listing(usable))
    rows = sheets[usable[0]] if usable else []
    for sheet in usable[1:]:
        same = _same_columns(_names(sheets[sheet]), _names(rows), name, columns)
        rows += [row if isinstance(row, BadRow) else {same.get(n, n): row[n] for n in row} for row in sheets[sheet]]
    return rows


def _names(rows: list[Row]) -> list[str]:
    return next((list(row) for row in rows if not isinstance(row, BadRow)), [])


def _same_columns(later: list[str], first: list[str], name: str, columns: Columns) -> dict[str, str]:
    """The first sheet's name for each column of a later one, which may spell it otherwise."""
    fields = [field for field in USUAL_NAMES if field != "rating"]
    theirs, ours = (find_columns(name, names, columns, fields) for names in (later, first))
    by_field = {column: ours[field] for field, column in theirs.items() if field in ours}
    return {column: same for column in later if (same := named_column(column, first))} | by_field


def _refuse_vast_sheets(path: Path, name: str) -> None:
    """One stray cell in the far corner would make the reader lay out every cell before it."""
    with opened_archive(path) as archive:
        for member in archive.namelist():
            if "worksheets/" in member:
                width = height = 0
                for cell in _CELL.finditer(archive.read(member)):
                    width, height = max(width, _column_number(cell[1])), max(height, int(cell[2]))
                if width * height > MAX_CELLS:
                    raise InputError(f"{name} has a sheet that spans over {MAX_CELLS:,} cells. Save it as CSV.")


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_csv(rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    whole = ([int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(whole)
    return text.getvalue()


def _lines(text: str) -> Iterator[str]:
    return iter(io.StringIO(text, newline=None))


def _names_any(row: Row, wanted: set[str]) -> bool:
    return not isinstance(row, BadRow) and any(plain_name(name) in wanted for name in row)
