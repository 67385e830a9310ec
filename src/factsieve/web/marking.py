"""An item's text, cut where its claims and telling words begin and end."""

from itertools import pairwise
from typing import NamedTuple

from factsieve.presenting.phrases import is_unfamiliar
from factsieve.types import Claim, Label, Verdict

LONGEST_SHOWN = 100_000


class Run(NamedTuple):
    text: str
    typical_of: Label | None


class Stretch(NamedTuple):
    number: int | None
    """Of its claim, from 1."""
    claim: Claim | None
    runs: list[Run]


def marked(verdict: Verdict) -> list[Stretch]:
    text = verdict.text[:LONGEST_SHOWN]
    if is_unfamiliar(verdict):
        verdict = verdict.model_copy(update={"highlights": []})
    return [
        Stretch(
            number,
            claim,
            [Run(text[left:right], _typical_of(verdict, left)) for left, right in _cuts(verdict, start, end)],
        )
        for start, end, number, claim in _stretches(verdict, len(text))
    ]


def _stretches(verdict: Verdict, length: int) -> list[tuple[int, int, int | None, Claim | None]]:
    found: list[tuple[int, int, int | None, Claim | None]] = []
    reached = 0
    for number, claim in enumerate(verdict.claims, start=1):
        if reached <= claim.start < length:
            found += [(reached, claim.start, None, None), (claim.start, min(claim.end, length), number, claim)]
            reached = found[-1][1]
    return [each for each in (*found, (reached, length, None, None)) if each[0] < each[1]]


def _cuts(verdict: Verdict, start: int, end: int) -> list[tuple[int, int]]:
    edges = {edge for each in verdict.highlights for edge in (each.start, each.end) if start < edge < end}
    return list(pairwise(sorted({start, end} | edges)))


def _typical_of(verdict: Verdict, position: int) -> Label | None:
    weight = sum(each.weight for each in verdict.highlights if each.start <= position < each.end)
    return "fake" if weight > 0 else "real" if weight < 0 else None
