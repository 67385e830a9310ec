"""How one source relates to one claim."""

from dataclasses import dataclass
from typing import Literal

from factsieve.library.entry import Entry

Relation = Literal["same_claim", "denial", "variant", "supports", "refutes", "copy", "outdated"]
"""Of a case: it is the claim, the claim denies or debunks it, or it has another name, number or date.
Of evidence: it supports the claim, refutes it, gives it another date, or is a copy of the item.
Of either: it would settle the claim, if the claim were not about a later time."""


@dataclass(frozen=True)
class Link:
    entry: Entry
    quote: str
    relation: Relation
    margin: float = 0.0
    """How far the stance model's log-odds lie above the bar for this relation."""
