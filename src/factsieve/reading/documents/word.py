"""Word files."""

import zipfile
from pathlib import Path

import docx
from docx.opc.exceptions import OpcError
from docx.table import Table
from docx.text.paragraph import Paragraph

from factsieve.reading.archives import opened_archive
from factsieve.reading.documents.document import Document, UnreadableDocumentError


def read_word(path: Path) -> Document:
    try:
        with opened_archive(path):
            document = docx.Document(str(path))
        lines = [line for part in document.iter_inner_content() for line in _lines(part) if line.strip()]
        about = document.core_properties
        heading = next(
            (each.text for each in document.paragraphs[:3] if each.style and each.style.name == "Title"), None
        )
    except (zipfile.BadZipFile, OpcError, KeyError, ValueError, SyntaxError):
        raise UnreadableDocumentError("it is damaged, needs a password, or is not a Word file") from None
    date = about.created and about.created.date().isoformat()
    return Document("\n".join(lines), heading or about.title, about.author, date=date or None)


def _lines(part: Paragraph | Table) -> list[str]:
    if isinstance(part, Paragraph):
        return [part.text]
    return ["; ".join(dict.fromkeys(cell.text for cell in row.cells if cell.text)) for row in part.rows]
