"""The items that a command was given: a text, standard input or a file."""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path

from factsieve.cli.options import looks_like_path
from factsieve.errors import InputError
from factsieve.net.addresses import is_link
from factsieve.reading import Columns
from factsieve.reading.batches import Batch
from factsieve.reading.rows import MAX_TEXT_CHARACTERS
from factsieve.types import Item

logger = logging.getLogger(__name__)


def given_batch(text: str | None, source: str | Path | None, columns: Columns, **options: bool) -> Batch | None:
    """None for a single text. Opening a file here refuses a bad one before any model is loaded."""
    if source is not None and text is not None:
        raise InputError("Give either a text or a file or link, not both.")
    return None if source is None else Batch(source, columns, **options)


def items_of(batch: Batch | None, text: str | None) -> Iterator[Item]:
    return batch.items() if batch else iter([Item(text=_given_text(text))])


def given_items(text: str | None, file: Path | None, columns: Columns) -> Iterator[Item]:
    return items_of(given_batch(text, file, columns), text)


def _given_text(text: str | None) -> str:
    if text == "-" or (text is None and not sys.stdin.isatty()):
        typed = sys.stdin.buffer.read(MAX_TEXT_CHARACTERS + 1)
        if len(typed) > MAX_TEXT_CHARACTERS:
            raise InputError(f"Standard input holds over {MAX_TEXT_CHARACTERS:,} bytes. Use --file for a batch.")
        typed = typed.strip()
    else:
        if text and looks_like_path(text):
            logger.warning("Taking %r as the text itself. To read a file, use --file.", text)
        if is_link(text) and " " not in str(text):
            logger.warning("Taking the link as the text itself. To read its page, use --url.")
        # Under an ASCII locale, Python hands over a UTF-8 argument undecoded.
        typed = (text or "").encode("utf-8", "surrogateescape")
    try:
        text = typed.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The text is not UTF-8. Save it as a .txt file and use --file.") from None
    if not text.strip():
        raise InputError("There is no text. Give one in quotation marks, pipe one in, or use --file.")
    return text
