"""Any file, link or piped input as a table of rows. A document is a table of one."""

import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from factsieve.errors import InputError
from factsieve.net.addresses import StrangersLink, is_link
from factsieve.reading.claim_review import review_rows
from factsieve.reading.columns import Columns
from factsieve.reading.delimited import delimited_rows
from factsieve.reading.documents.document import Document, UnreadableDocumentError, wall_in
from factsieve.reading.formats import DOCUMENTS, FORMATS, format_of, sniff
from factsieve.reading.json_files import json_line_rows, json_rows, opens_a_list
from factsieve.reading.opening import read_lines, read_whole
from factsieve.reading.rows import MAX_TEXT_CHARACTERS, BadRow, Row, Table
from factsieve.storage.paths import exists

if TYPE_CHECKING:
    from factsieve.net.fetching import Response

STANDARD_INPUT = "-"
MAX_DOCUMENT_BYTES = 100_000_000
_READERS = {"pdf": "pdfs:read_pdf", "word": "word:read_word", "image": "images:read_image"}
_SPLIT = "Split it into smaller files."
_MEDIA_TYPES = {
    "text/html": "page",
    "application/xhtml+xml": "page",
    "text/csv": "delimited",
    "text/markdown": "markdown",
}


def open_table(source: str | Path, columns: Columns, *, rated: bool = False) -> Table:
    """With `rated`, a page that carries ClaimReviews gives those in place of its article."""
    if is_link(source):
        from factsieve.net.fetching import Fetcher

        response = Fetcher().get(str(source), from_stranger=isinstance(source, StrangersLink))
        return _open_response(response, columns, rated=rated)
    if str(source) == STANDARD_INPUT:
        path = _scratch_file()
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return _open_scratch(path, "Standard input", sniff(path, columns), columns, rated)
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{path} is not a file." if exists(path) else f"{path} does not exist.")
    if not (kind := format_of(path)):
        raise InputError(f"Cannot read {path}: its name must end in one of {', '.join(FORMATS)}.")
    return _open(path, str(path), kind, columns, rated)


def _open_response(response: Response, columns: Columns, *, rated: bool = False) -> Table:
    if response.status != 200:
        what = "a login wall or a block" if response.status in (401, 402, 403) else "an error page"
        raise UnreadableDocumentError(f"Cannot read {response.url}: it is {what} (HTTP {response.status}).")
    path = _scratch_file()
    path.write_bytes(response.body)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    suggested = _MEDIA_TYPES.get(media_type) or format_of(Path(urlsplit(response.url).path))
    return _open_scratch(path, response.url, sniff(path, columns, suggested), columns, rated)


def _scratch_file() -> Path:
    with tempfile.NamedTemporaryFile(prefix="factsieve-", delete=False) as file:
        return Path(file.name)


def _open_scratch(path: Path, name: str, kind: str, columns: Columns, rated: bool) -> Table:
    """The file goes when the table does."""
    try:
        table = _open(path, name, kind, columns, rated)
    except InputError as error:
        path.unlink()
        raise type(error)(str(error).replace(str(path), name)) from None
    weakref.finalize(table.rows, path.unlink, missing_ok=True)
    return table


def _open(path: Path, name: str, kind: str, columns: Columns, rated: bool) -> Table:
    try:
        if kind in DOCUMENTS.values():
            return _document_table(path, name, kind, rated)
        match kind:
            case "delimited":
                return Table(name, lambda: delimited_rows(name, partial(read_lines, path), columns))
            case "parquet":
                from factsieve.reading.parquet import parquet_rows

                return Table(name, lambda: parquet_rows(path, name))
            case "excel":
                from factsieve.reading.sheets import sheet_rows

                rows = sheet_rows(path, name, columns)
                return Table(name, lambda: iter(rows))
            case "json lines" if not opens_a_list(path):
                return _reviews_or(Table(name, lambda: json_line_rows(read_lines(path))))
            case _:
                rows = json_rows(path, columns)
                return _reviews_or(Table(name, lambda: iter(rows)))
    except UnreadableDocumentError as error:
        raise UnreadableDocumentError(f"Cannot read {name}: {error}.") from None


def _reviews_or(table: Table) -> Table:
    if not review_rows(list(islice(table.rows(), 10))):
        return table

    def rows() -> Iterator[Row]:
        for row in table.rows():
            if found := review_rows(row):
                yield from found
            elif isinstance(row, BadRow) or "item" not in row:  # a feed's entry may hold no review
                yield row

    return replace(table, rows=rows, shape="reviews")


def _document_table(path: Path, name: str, kind: str, rated: bool) -> Table:
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise UnreadableDocumentError(f"it is over {MAX_DOCUMENT_BYTES // 1_000_000} MB")
    link = name if is_link(name) else None
    if kind == "page" and rated:
        from factsieve.reading.documents.pages import MAX_PAGE_CHARACTERS, linked_data

        if reviews := review_rows(linked_data(read_whole(path, MAX_PAGE_CHARACTERS, _SPLIT))):
            return Table(name, lambda: (each | {"url": each["url"] or link} for each in reviews), "reviews")
    document = _read_document(path, kind)
    if not document.text.strip():
        raise UnreadableDocumentError(
            "no text was found in it" + (", as in an empty scan" if kind in ("image", "pdf") else "")
        )
    if kind in ("image", "pdf") and (wall := wall_in(None, document.text, teasers_count=False)):
        raise UnreadableDocumentError(f"it shows {wall}")
    # A page can name any address as its own, so the one that it came from counts.
    row: dict[str, Any] = asdict(document) | ({"url": link} if link else {})
    return Table(name, lambda: iter([row]), "scan" if row.pop("from_image") else "document")


def _read_document(path: Path, kind: str) -> Document:
    match kind:
        case "page":
            from factsieve.reading.documents.pages import MAX_PAGE_CHARACTERS, read_page

            return read_page(read_whole(path, MAX_PAGE_CHARACTERS, _SPLIT))
        case "markdown":
            from factsieve.reading.documents.markdown import read_markdown

            return read_markdown(read_whole(path, MAX_TEXT_CHARACTERS, _SPLIT))
        case "text":
            return Document(read_whole(path, MAX_TEXT_CHARACTERS, _SPLIT).strip())
        case _:
            reader: Callable[[Path], Document] = resolve_name(f"factsieve.reading.documents.{_READERS[kind]}")
            return reader(path)
