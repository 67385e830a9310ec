"""CSV and TSV, as spreadsheets and scripts write them."""

import csv
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from factsieve.errors import InputError
from factsieve.reading.columns import Columns, known_names, plain_name
from factsieve.reading.rows import MAX_LINE_CHARACTERS, BadRow, Row

SEPARATORS = ",\t;|"
NO_SEPARATOR = "\x1f"
HEADER_SEARCH_LINES = 30


class Header(NamedTuple):
    names: list[str]
    separator: str
    lines_before_rows: int


def delimited_rows(source: str, lines: Callable[[], Iterator[str]], columns: Columns) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    written, separator, skipped = _find_header(list(islice(lines(), HEADER_SEARCH_LINES)), columns)
    names = [name.strip() or f"Unnamed: {position}" for position, name in enumerate(written)]
    for name in names:
        if names.count(name) > 1 and plain_name(name) in known_names(columns, ("text", "title", "label")):
            raise InputError(f"{source} has two columns called {name!r}. Rename one.")
    names = [f"{name}.{seen}" if (seen := names[:at].count(name)) else name for at, name in enumerate(names)]
    width = len(names)
    for cells in _records(islice(lines(), skipped, None), separator, width):
        if isinstance(cells, BadRow):
            yield cells
        elif len(cells) > width and any(map(str.strip, cells[width:])):
            yield BadRow(f"{len(cells)} cells under {width} columns, as when a {separator!r} is unquoted")
        elif cells != written and (any(map(str.strip, cells)) or (width == 1 and cells == [""])):
            yield dict(zip_longest(names, cells[:width]))


def _find_header(lines: list[str], columns: Columns) -> Header:
    """The line and separator that give the most known column names, below any title rows."""
    known = known_names(columns)
    candidates = []
    for separator in SEPARATORS:
        widest = 0
        for number, line in enumerate(lines, start=1):
            cells = _split(line, separator)
            filled = sum(bool(cell.strip()) for cell in cells)
            recognised = sum(plain_name(cell) in known for cell in cells)
            # One known word in a row like those above it is data, not a header.
            if filled > widest or recognised > 1:
                rank = (recognised, -number, len(cells), separator == "\t")
                candidates.append((rank, Header(cells, separator, number)))
            widest = max(widest, filled)
    if not candidates:
        return Header([], NO_SEPARATOR, len(lines))
    _, header = max(candidates)
    # A data frame with no names is saved with the header 0, 1, 2.
    numbered = header.names[:3] in (["0", "1"], ["0", "1", "2"], ["", "0", "1"])
    if (columns.text or "").isdigit() and not (numbered and columns.text in header.names):
        header = max(candidates, key=lambda candidate: candidate[0][1:])[1]
        return Header([str(position + 1) for position in range(len(header.names))], header.separator, 0)
    return header._replace(separator=NO_SEPARATOR) if len(header.names) == 1 else header


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _records(lines: Iterator[str], separator: str, width: int) -> Iterator[list[str] | BadRow]:
    """Parse records so that a stray quotation mark cannot swallow the rows after it."""
    waiting: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := (waiting.popleft() if waiting else next(lines, "")):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                taken.clear()
                yield cells
            return
        except csv.Error:
            first, *swallowed = taken
            taken.clear()
        are_rows = all(len(_split(line, separator)) == width for line in swallowed[:3] if line.strip())
        if are_rows:
            waiting.extendleft(reversed(swallowed))
        literal = first.removesuffix("\n").split(separator)
        if are_rows and len(literal) == width and first.endswith("\n"):
            yield literal
        else:
            yield BadRow("a quotation mark is misplaced or never closed, as when a file is cut off")
