"""The words that every part shares."""

import datetime as dt
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

Label = Literal["fake", "real"]
Outcome = Literal["fake", "real", "unverified"]
Basis = Literal["case", "evidence", "wording", "llm", "none"]
Reason = Literal["no_match", "conflict", "mixed_rating", "unfamiliar", "unsure", "nothing_to_check", "outage"]
Stance = Literal["supports", "refutes", "same_claim", "related"]
Kind = Literal["case", "evidence"]
Role = Literal["checker", "reviewer", "admin"]


def domain_of(address: str) -> str:
    """The host of a link, with or without its scheme; empty if it has none."""
    try:
        host = urlsplit(address.strip() if "//" in address[:12] else f"//{address.strip()}").hostname
    except ValueError:
        return ""
    return (host or "").removeprefix("www.").rstrip(".")


class Item(BaseModel):
    """A news item, a training example, or a case or document on its way into the library."""

    model_config = ConfigDict(extra="forbid")

    text: str = ""
    id: str | None = None
    title: str | None = None
    author: str | None = None
    publisher: str | None = None
    url: str | None = None
    category: str | None = None
    date: dt.date | None = None
    expires: dt.date | None = None
    """The last day on which a library entry counts."""
    label: Label | None = None
    rating: str | None = None
    """The label as its source wrote it, such as "half true". With no `label`, it is neither fake nor real."""
    private: bool = False
    """A private source is never sent to a remote LLM."""
    synthetic: bool = False
    """Forged or restyled for training or a stress test. The library refuses such items."""
    from_image: bool = False
    columns: dict[str, Any] | None = None
    """The other cells of its row, which no model reads and its verdict carries along."""
    error: str | None = None
    """Why the row behind this item could not be read."""

    @property
    def content(self) -> str:
        """What gets checked: the title, unless the text opens with it, then the text."""
        if not self.title or self.text.startswith(self.title):
            return self.text
        return f"{self.title}\n\n{self.text}" if self.text else self.title


class Claim(BaseModel):
    text: str
    start: int
    end: int
    verdict: Outcome


class Citation(BaseModel):
    claim: int | None
    """Position in `Verdict.claims`, or None for a lead on the item as a whole."""
    id: str
    kind: Kind | Literal["example"]
    stance: Stance
    quote: str
    title: str | None = None
    url: str | None = None
    date: dt.date | None = None
    rating: str | None = None


class Highlight(BaseModel):
    start: int
    end: int
    weight: float
    """Positive pushes towards fake, negative towards real."""


DEVIANT_BELOW = -1 / 3


class Patterns(BaseModel):
    """From -1, deviant, to 1, normal. None where the score did not follow its pseudo-labels on held-out items."""

    style: float | None
    logic: float | None
    commonsense: float | None


class RouteStep(BaseModel):
    stage: str
    score: float | None
    threshold: float | None


class Cost(BaseModel):
    llm_calls: int = 0
    tokens: int = 0
    seconds: float = 0.0

    def __add__(self, other: Cost) -> Cost:
        return Cost(**{name: value + getattr(other, name) for name, value in self})


class Verdict(BaseModel):
    """The result for one item. Offsets count code points in `text`."""

    id: str | None
    method: str
    model_id: str | None
    library_revision: int | None
    checked_at: dt.datetime
    verdict: Outcome | None
    leaning: Label | None
    p_fake: float | None
    max_error: float | None
    basis: Basis
    reason: Reason | None
    explanation: str
    text: str
    claims: list[Claim]
    citations: list[Citation]
    highlights: list[Highlight]
    patterns: Patterns | None
    route: list[RouteStep]
    cost: Cost
    error: str | None
    columns: dict[str, Any] | None = None
