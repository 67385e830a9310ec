"""What the library holds and what it answers with."""

import datetime as dt
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from pydantic import BaseModel

from factsieve.errors import InputError
from factsieve.text.sentences import Span
from factsieve.types import Item, Kind, domain_of

CREDIBLE = 0.5
REVIEW_PREFIX = "review-"


class Entry(Item):
    id: str
    kind: Kind
    unvetted: bool = False
    """From the open web, on a domain that the user has not said to trust."""

    @classmethod
    def from_item(cls, item: Item, kind: Kind) -> Self:
        if item.synthetic:
            raise InputError("A synthetic item was made for training, and may not enter the library.")
        fields = item.model_dump(exclude={"columns"}) | {
            "kind": kind,
            "id": item.id or "",
            "text": item.text if item.text.strip() else item.title,
        }
        if kind == "evidence":
            fields |= {"label": None, "rating": None}
        entry = cls.model_validate(fields)
        entry.id = entry.id or entry.handle
        return entry

    @property
    def key(self) -> int:
        """Equal for the same text, title and URL. A case rated anew is another case, or it would be lost."""
        identity = [self.kind, self.text, self.title, self.url, self.label or self.rating]
        return int(hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:15], 16)

    def renews(self, earlier: dt.date | None) -> bool:
        return self.kind == "case" and self.date is not None and earlier is not None and self.date > earlier

    def credibility(self, by_domain: Mapping[str, float]) -> float | None:
        """What the user gave its domain, or else the nearest domain above that."""
        labels = domain_of(self.url or "").split(".")
        domains = (".".join(labels[start:]) for start in range(len(labels)))
        return next((by_domain[domain] for domain in domains if domain in by_domain), None)

    def is_distrusted(self, by_domain: Mapping[str, float]) -> bool:
        credibility = self.credibility(by_domain)
        return credibility is not None and credibility < CREDIBLE

    @property
    def is_review(self) -> bool:
        """Whether the newsroom itself rated it, in the app."""
        return bool(re.fullmatch(f"{REVIEW_PREFIX}[0-9a-f]{{10}}", self.id))

    @property
    def handle(self) -> str:
        """A name that no other entry has, even where two files used the same id."""
        return f"{self.key:015x}"

    @property
    def shown_rating(self) -> str | None:
        """The source's own words, unless they are a code such as 1 that means nothing to a reader."""
        return self.rating if self.rating and not (self.label and self.rating.isdigit()) else self.label


@dataclass(frozen=True)
class Staged:
    entries: dict[int, Entry]
    offered: int


@dataclass(frozen=True)
class Added:
    added: int
    duplicates: int


class Match(BaseModel):
    id: str
    score: float
    kind: Kind
    quote: str
    title: str | None
    url: str | None
    date: dt.date | None
    rating: str | None


def closeness[Score: (float, np.ndarray)](similarity: Score, overlap: Score) -> Score:
    """Meaning and words count alike."""
    total: Score = similarity + overlap
    return total


@dataclass(frozen=True)
class Passage:
    """A part of an entry that a search found."""

    entry: Entry
    span: Span
    english: bool
    similarity: float
    """Cosine between the query and the passage."""
    overlap: float
    """BM25, as a share of what a passage holding each of the query's words once would score."""
    encoder: str
    vector: np.ndarray = field(compare=False)

    @property
    def closeness(self) -> float:
        return closeness(self.similarity, self.overlap)

    @property
    def text(self) -> str:
        return self.span.of(self.entry.text)
