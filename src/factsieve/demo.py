"""Model-written examples about an invented town."""

import logging
from pathlib import Path

from factsieve.library import Library
from factsieve.reading import read_items
from factsieve.types import Item

_EXAMPLES = Path(__file__).with_name("examples")


def with_examples(library: Library) -> Library:
    # Notes on the rows of our own example files would only puzzle.
    notes = logging.getLogger("factsieve.reading")
    notes.setLevel(logging.WARNING)
    try:
        library.add(_EXAMPLES / "cases.jsonl", "case")
        library.add(_EXAMPLES / "evidence.jsonl", "evidence")
    finally:
        notes.setLevel(logging.NOTSET)
    return library


def demo_items() -> list[Item]:
    return list(read_items(_EXAMPLES / "items.jsonl"))
