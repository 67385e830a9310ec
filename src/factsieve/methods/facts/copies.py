"""Telling when a document is only a copy of the item, and so no evidence for it."""

from functools import lru_cache

from factsieve.library.entry import Entry
from factsieve.text.words import letters
from factsieve.types import Item

_RUN_BYTES = 12
_MOSTLY = 0.8
_HALF = 0.5
_LONGER_THAN_A_CLAIM = 250
_COMPARED_CHARACTERS = 50_000


def is_itself(item: Item, entry: Entry) -> bool:
    """Whether the entry is the very page or article under check."""
    if item.url and item.url == entry.url:
        return True
    return bool(entry.title) and item.content.startswith(entry.title or "") and is_copy(item, entry)


def is_copy(item: Item, entry: Entry) -> bool:
    """A repost, or the article that a long excerpt was lifted from. One sentence found in a longer text is not."""
    ours, theirs = _runs(item.content), _runs(entry.text)
    shared = len(ours & theirs)
    if shared < _MOSTLY * min(len(ours), len(theirs)) or not shared:
        return False
    return shared >= _LONGER_THAN_A_CLAIM or shared >= _HALF * max(len(ours), len(theirs))


@lru_cache(maxsize=64)
def _runs(text: str) -> frozenset[bytes]:
    packed = letters(text[:_COMPARED_CHARACTERS]).encode()
    return frozenset(packed[at : at + _RUN_BYTES] for at in range(max(len(packed) - _RUN_BYTES + 1, 1)))
