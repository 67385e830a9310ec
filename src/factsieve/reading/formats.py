"""Telling a file's format: by its name, or where it has none by its first bytes."""

import re
import zipfile
from pathlib import Path

from factsieve.reading.columns import Columns, known_names, plain_name

TABLES = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".json": "json",
    ".jsonld": "json",
    ".jsonl": "json lines",
    ".ndjson": "json lines",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".xls": "excel",
    ".parquet": "parquet",
}
DOCUMENTS = {".txt": "text", ".md": "markdown", ".markdown": "markdown", ".pdf": "pdf", ".docx": "word"}
DOCUMENTS |= dict.fromkeys((".html", ".htm"), "page")
DOCUMENTS |= dict.fromkeys((".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff"), "image")
FORMATS = TABLES | DOCUMENTS

_OPENINGS = {
    rb"%PDF-": "pdf",
    rb"PAR1": "parquet",
    rb"\xd0\xcf\x11\xe0": "excel",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": "image",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|\?xml|!--)": "page",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)': "json",
}
_SNIFFED_BYTES = 4096


def format_of(path: Path) -> str | None:
    return FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def sniff(path: Path, columns: Columns, otherwise: str | None = None) -> str:
    """For a download or standard input. Text is a table only if its first line names columns."""
    with path.open("rb") as file:
        start = file.read(_SNIFFED_BYTES)
    if zipfile.is_zipfile(path) and start.startswith(b"PK"):
        return "word" if b"word/" in path.read_bytes() else "excel"
    if found := next((name for opening, name in _OPENINGS.items() if re.match(opening, start, re.DOTALL)), otherwise):
        return found
    lines = start.replace(b"\0", b"").decode(errors="ignore").splitlines()
    header = [plain_name(cell) for cell in re.split(r"[,;|\t]", lines[0])] if len(lines) > 1 else []
    # "News, just in" opens a sentence: a header has no space after its commas, or several known names.
    known = known_names(columns).intersection(header)
    names_columns = len(known) > 1 or header == ["text"] or (known and len(header) > 1 and ", " not in lines[0])
    return "delimited" if header and (columns.text or names_columns) else "text"
