"""An item with the cases and passages nearest to it: what RGPA and the direct prompts reason from."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from factsieve.library.entry import Entry, Passage
from factsieve.library.snapshot import Query
from factsieve.methods.facts.conclusion import cite
from factsieve.methods.facts.copies import is_copy, is_itself
from factsieve.methods.resources import Resources
from factsieve.text import cues
from factsieve.text.instructions import without_instructions
from factsieve.text.language import detect_language
from factsieve.text.words import letters, plain
from factsieve.types import Citation, Item, Label, Patterns

OPENING = 20_000
_QUERY_CHARACTERS = 2000
_SPARE = 4


class Signal(NamedTuple):
    """What a small model made of an item."""

    log_odds: float
    patterns: Patterns | None = None

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-abs(self.log_odds)))


@dataclass(frozen=True)
class Precedent:
    """A labelled item like the one under check: a case from the library, or a training example."""

    citation: Citation
    label: Label
    similarity: float
    private: bool
    signal: Signal | None = None


@dataclass
class Dossier:
    item: Item
    text: str
    """Its opening, without anything that addresses a model."""
    language: str
    cases: list[Precedent] = field(default_factory=list)
    documents: list[Passage] = field(default_factory=list)
    fragments: list[Citation] | None = None
    """The key sentences of the documents, once a judge has picked them."""
    signal: Signal | None = None

    @property
    def query(self) -> str:
        return plain(self.text[:_QUERY_CHARACTERS])


def opened(item: Item) -> Dossier:
    text = without_instructions(item.content[:OPENING])
    return Dossier(item, text, detect_language(plain(text)))


def gather(items: Sequence[Item], resources: Resources, *, top_cases: int, top_evidence: int) -> list[Dossier]:
    """Sources dated after an item's own date are left out, and private ones where the LLM is remote."""
    dossiers = [opened(item) for item in items]
    if not resources.library or not (top_cases or top_evidence):
        return dossiers
    queries = [Query(dossier.query, dossier.item.date) for dossier in dossiers]
    found = resources.library.nearest(queries, ["case", "evidence"], max(top_cases, top_evidence) + _SPARE)
    for dossier, (cases, documents) in zip(dossiers, found, strict=True):
        cases = [each for each in cases if not (resources.training and is_copy(dossier.item, each.entry))]
        precedents = {each.entry.key: _precedent(each, each.entry.label) for each in cases[::-1] if each.entry.label}
        add_cases(dossier, list(precedents.values()), resources, top_cases)
        usable = (each for each in documents[::-1] if _may_serve(each.entry, dossier.item, resources))
        distinct = {letters(f"{each.entry.title or ''} {each.text}"): each for each in usable}
        dossier.documents = sorted(distinct.values(), key=lambda each: -each.closeness)[:top_evidence]
    return dossiers


def add_cases(dossier: Dossier, precedents: Sequence[Precedent], resources: Resources, top: int) -> None:
    until = dossier.item.date or dt.date.max
    allowed = [
        each
        for each in precedents
        if (each.citation.date or dt.date.min) <= until and not resources.keeps_back(each.private)
    ]
    dossier.cases = sorted([*dossier.cases, *allowed], key=lambda each: -each.similarity)[:top]


def _precedent(passage: Passage, label: Label) -> Precedent:
    return Precedent(
        cite(passage.entry, passage.text, "related", None), label, passage.similarity, passage.entry.private
    )


def _may_serve(entry: Entry, item: Item, resources: Resources) -> bool:
    barred = entry.is_distrusted(resources.settings.credibility) or resources.keeps_back(entry.private)
    return not barred and not is_itself(item, entry) and not _is_repost(entry, item)


def _is_repost(entry: Entry, item: Item) -> bool:
    """A fact-check that quotes the item in order to deny it is no repost."""
    if not is_copy(item, entry):
        return False
    language = detect_language(plain(entry.text))
    return not (cues.has("debunk", entry.content[:OPENING], language) or cues.has("no", entry.text, language))
