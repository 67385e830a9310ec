"""A library whose evidence is partly missing or wrong, to measure how much a method depends on it."""

import random
from collections.abc import Sequence
from dataclasses import replace

from factsieve.errors import InputError
from factsieve.library.entry import Passage
from factsieve.library.library import Library
from factsieve.library.snapshot import Query
from factsieve.settings import Settings
from factsieve.storage.database import Database
from factsieve.types import Kind


class Degraded(Library):
    """A share of searches finds no evidence, and another share finds what a search for one of `others` finds.

    Which searches depends only on their text and the seed, so a larger share contains a smaller one.
    """

    def __init__(self, over: Library, settings: Settings, removed: float, replaced: float, others: Sequence[str]):
        if min(removed, replaced) < 0 or removed + replaced > 1:
            raise InputError("The shares of evidence to remove and to replace must add up to between 0 and 1.")
        self._open(Database(None), None, settings, over)
        self._removed, self._replaced, self._others = removed, replaced, others

    def nearest(self, queries: Sequence[Query], kinds: Sequence[Kind | None], top: int) -> list[list[list[Passage]]]:
        found = super().nearest(queries, kinds, top)
        if "evidence" in kinds:
            at = kinds.index("evidence")
            for query, by_kind in zip(queries, found, strict=True):
                by_kind[at] = self._spoil(query, by_kind[at], top)
        return found

    def _spoil(self, query: Query, passages: list[Passage], top: int) -> list[Passage]:
        dice = random.Random(repr((self._settings.seed, query.text)))
        draw = dice.random()
        if draw < self._removed:
            return []
        if draw >= self._removed + self._replaced:
            return passages
        ((theirs,),) = super().nearest([Query(dice.choice(self._others), query.as_of)], ["evidence"], top)
        own = {passage.entry.key for passage in passages}
        # They keep the scores of those they replace, as from a search that is confidently wrong.
        return [
            replace(other, similarity=passage.similarity, overlap=passage.overlap)
            for passage, other in zip(passages, (each for each in theirs if each.entry.key not in own), strict=False)
        ]
