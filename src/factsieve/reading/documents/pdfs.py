"""PDF files. Pages with no text of their own are read by OCR."""

import re
import threading
from pathlib import Path

import pypdfium2

from factsieve.reading.documents.document import Document, UnreadableDocumentError, unwrap
from factsieve.reading.rows import MAX_TEXT_CHARACTERS

MAX_PAGES, MAX_SCANNED_PAGES = 1000, 30
_SCAN_PIXELS = 1800
_ONLY_A_STAMP, _PICTURE_SHARE = 200, 0.3
_NO_AUTHOR = ("", "anonymous", "unknown")
_pdfium = threading.Lock()  # it is not safe in threads


def read_pdf(path: Path) -> Document:
    try:
        with _pdfium, pypdfium2.PdfDocument(path) as pdf:
            return _read(pdf)
    except pypdfium2.PdfiumError as error:
        problem = "it needs a password" if "password" in str(error).lower() else "it is damaged, or not a PDF"
        raise UnreadableDocumentError(problem) from None


def _read(pdf: pypdfium2.PdfDocument) -> Document:
    if len(pdf) > MAX_PAGES:
        raise UnreadableDocumentError(f"it has over {MAX_PAGES:,} pages")
    texts, scanned, length = [], [], 0
    for number, page in enumerate(pdf):
        # PDFium marks a hyphen at a line's end with one of these.
        texts.append(unwrap(re.sub("[\x02\ufffe]", "", page.get_textpage().get_text_bounded()).splitlines()))
        if (length := length + len(texts[-1])) > MAX_TEXT_CHARACTERS:
            raise UnreadableDocumentError(f"it holds over {MAX_TEXT_CHARACTERS:,} characters")
        if len(texts[-1]) < _ONLY_A_STAMP and _is_mostly_a_picture(page):
            scanned.append(number)
    if len(scanned) > MAX_SCANNED_PAGES:
        raise UnreadableDocumentError(f"it has over {MAX_SCANNED_PAGES} scanned pages")
    for number in scanned:
        from factsieve.reading.documents.images import recognise

        texts[number] = recognise(pdf[number].render(scale=_SCAN_PIXELS / max(pdf[number].get_size())).to_pil())
    about, text = pdf.get_metadata_dict(), "\n".join(filter(None, texts))
    created = re.match(r"(?:D:)?(\d{8})", about["CreationDate"])
    return Document(
        text,
        # The property is often a file's or a program's name, which must not be checked as a headline.
        title=about["Title"] if about["Title"].casefold() in text.casefold() else None,
        author=None if about["Author"].casefold() in _NO_AUTHOR else about["Author"],
        date=created[1] if created else None,
        from_image=any(texts[number] for number in scanned),
    )


def _is_mostly_a_picture(page: pypdfium2.PdfPage) -> bool:
    boxes = (picture.get_bounds() for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    area: float = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > _PICTURE_SHARE * page.get_width() * page.get_height())
