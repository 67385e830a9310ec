"""From the sources linked to one claim to a ruling on that claim."""

from dataclasses import dataclass, field
from typing import Literal

from factsieve.methods.facts.link import Link, Relation
from factsieve.methods.facts.vetting import are_enough
from factsieve.text.words import letters
from factsieve.types import Label, Outcome

Ground = Literal[
    "case",
    "evidence",
    "cases_disagree",
    "mixed",
    "unrated",
    "denial",
    "sources_disagree",
    "variant",
    "outdated",
    "one_site",
    "weak_evidence",
    "nothing",
]

OPPOSITE: dict[Label | None, Label | None] = {"fake": "real", "real": "fake", None: None}
_MOST_CITED = 3


@dataclass(frozen=True)
class Ruling:
    ground: Ground
    verdict: Outcome = "unverified"
    leaning: Label | None = None
    links: list[Link] = field(default_factory=list)
    """What it rests on, the deciding source first."""


def rule_by_cases(links: list[Link]) -> Ruling | None:
    """None leaves the claim to the evidence."""
    if same := _with("same_claim", links):
        rated = [link for link in same if link.entry.label or link.entry.rating]
        if not rated:
            return Ruling("unrated", links=same)
        newest = max((link.entry.date for link in rated if link.entry.date), default=None)
        # Nothing shows that an undated case is the older one, so it keeps its say, except against our own review.
        reviewed = [link for link in rated if link.entry.date == newest and link.entry.is_review]
        current = reviewed or [link for link in rated if link.entry.date in (newest, None)]
        labels = {link.entry.label for link in current}
        if len(labels) > 1:
            return Ruling("cases_disagree", links=current)
        label = labels.pop()
        return Ruling("case", label, label, current) if label else Ruling("mixed", links=current)
    if denials := _with("denial", links):
        # Denying a false claim leans real. Debunking a true one leans fake.
        return Ruling("denial", leaning=OPPOSITE[denials[0].entry.label], links=denials)
    return None


def rule_by_evidence(links: list[Link], penalty: float) -> Ruling:
    """`penalty` raises the bar for refuting, so that an item with many claims trips no more often."""
    supporting, refuting = _with("supports", links), _with("refutes", links)
    supported = bool(supporting) and supporting[0].margin > 0
    refuted = bool(refuting) and refuting[0].margin > penalty
    # A copy of the item is no support, but a source that prints it does disagree with one that refutes it.
    asserting = supporting + _with("copy", links)
    if (refuted and asserting) or (supported and refuting):
        return Ruling("sources_disagree", links=asserting[:2] + refuting[:2])
    if refuted or supported:
        label: Label = "fake" if refuted else "real"
        deciding = [link for link in (refuting if refuted else supporting) if link.margin > 0]
        if are_enough([link.entry for link in deciding]):
            return Ruling("evidence", label, label, deciding)
        return Ruling("one_site", leaning=label, links=deciding)
    if outdated := _with("outdated", links):
        # Hoaxes come round again, word for word.
        return Ruling("outdated", leaning="fake" if outdated[0].entry.label == "fake" else None, links=outdated)
    if variants := _with("variant", links):
        return Ruling("variant", links=variants)
    if weak := sorted(supporting + refuting, key=lambda link: -link.margin):
        return Ruling("weak_evidence", leaning="fake" if weak[0].relation == "refutes" else "real", links=weak[:1])
    return Ruling("nothing")


def _with(relation: Relation, links: list[Link]) -> list[Link]:
    """Strongest first. Copies of one document count once."""
    distinct: dict[object, Link] = {}
    for link in sorted(links, key=lambda link: -link.margin):
        if link.relation == relation:
            distinct.setdefault(link.entry.key if link.entry.kind == "case" else letters(link.quote), link)
    found = list(distinct.values())
    return found if relation == "same_claim" else found[:_MOST_CITED]
