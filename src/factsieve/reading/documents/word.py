"""Word files."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn

from factsieve.reading.archives import opened_archive
from factsieve.reading.documents.document import Document, UnreadableDocumentError

# Tracked changes count as accepted. A text box is stored twice, the second time as a fallback.
_SHOWN = "not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])"
_SPACING = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:noBreakHyphen"): "-"}


def read_word(path: Path) -> Document:
    try:
        with opened_archive(path):
            document = docx.Document(str(path))
        blocks = document.element.body.xpath(".//*[self::w:p or self::w:tr][not(ancestor::w:p or ancestor::w:tr)]")
        lines = [line for block in blocks if (line := _text(block).strip())]
        about, opening = document.core_properties, document.paragraphs[:3]
        heading = next((each.text for each in opening if each.style and each.style.name == "Title"), None)
    except zipfile.BadZipFile, zlib.error, EOFError, OpcError, KeyError, ValueError, SyntaxError:
        raise UnreadableDocumentError("it is damaged, needs a password, or is not a Word file") from None
    # The creation date is often that of the template.
    saved = about.modified or about.created
    return Document("\n".join(lines), heading or about.title, about.author, date=str(saved.date()) if saved else None)


def _text(block: Any) -> str:
    if block.tag == qn("w:tr"):
        return "; ".join(filter(None, map(_text, block.xpath(".//w:p[not(ancestor::w:p)]"))))
    pieces = block.xpath(f".//w:r[{_SHOWN}]/*")
    return "".join((each.text or "") if each.tag == qn("w:t") else _SPACING.get(each.tag, "") for each in pieces)
