"""Model-written examples about an invented town."""

from pathlib import Path

from factsieve.library import Library
from factsieve.reading import read_items
from factsieve.settings import Settings
from factsieve.types import Item

_EXAMPLES = Path(__file__).with_name("examples")


def demo_library(settings: Settings) -> Library:
    library = Library.temporary(settings=settings)
    library.add(_EXAMPLES / "cases.jsonl", "case")
    library.add(_EXAMPLES / "evidence.jsonl", "evidence")
    return library


def demo_items() -> list[Item]:
    return list(read_items(_EXAMPLES / "items.jsonl"))
