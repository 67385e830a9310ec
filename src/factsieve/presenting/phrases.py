"""The parts of a verdict in plain words."""

import re
from typing import TYPE_CHECKING

from factsieve.text.printable import one_line
from factsieve.types import Citation, Label, Verdict

if TYPE_CHECKING:
    from factsieve.library import Entry, Match

BASES = {
    "case": "rests on a past fact-check",
    "evidence": "rests on documents in the library",
    "wording": "rests on wording alone",
    "llm": "rests on a language model's opinion",
}
REASONS = {
    "no_match": "nothing in the library settles it",
    "conflict": "what is known conflicts",
    "mixed_rating": "its fact-check rates it neither fake nor real",
    "unfamiliar": "unlike what the model was trained on",
    "unsure": "not sure enough",
    "nothing_to_check": "nothing to check",
    "outage": "a source could not be reached",
}
STANCES = {"supports": "Supports", "refutes": "Refutes", "same_claim": "Same claim"}
KINDS = {"case": "fact-check", "evidence": "document", "example": "training example"}
_QUOTE_OPENING = 40
_MOST_WORDS = 8


def source_line(source: Citation | Match | Entry) -> str:
    """Which source it is, when it is from and how it was rated."""
    rating = getattr(source, "shown_rating", source.rating)
    unrated = "unrated" if source.kind == "case" else None
    parts = [
        f"{KINDS[source.kind]} {one_line(source.id, 80)}",
        one_line(source.title or "", 120),
        str(source.date or "undated"),
        f"rated {one_line(rating, 60)}" if rating else unrated,
        one_line(source.url or ""),
    ]
    return " · ".join(filter(None, parts))


def short_explanation(verdict: Verdict) -> str:
    """Without its closing quote, which is shown with its source."""
    explanation = one_line(verdict.explanation)
    if not verdict.citations:
        return explanation
    opening = re.escape(one_line(verdict.citations[0].quote)[:_QUOTE_OPENING])
    return re.sub(f": “{opening}.*”", ".", explanation)


def grounds(verdict: Verdict) -> str:
    parts = [REASONS[verdict.reason] if verdict.reason else BASES.get(verdict.basis)]
    if verdict.verdict == "unverified" and verdict.leaning:
        parts.append(f"leans {verdict.leaning}")
    if verdict.p_fake is not None and not is_unfamiliar(verdict):
        parts.append(f"chance of fake {chance(verdict.p_fake)}")
    if verdict.max_error is not None:
        parts.append(f"error budget {100 * verdict.max_error:g}%")
    return " · ".join(filter(None, parts))


def is_unfamiliar(verdict: Verdict) -> bool:
    """The model's chance and telling words hold for familiar items only, and would mislead a reader here."""
    guarded = (step for step in verdict.route if step.stage == "guard" and step.threshold is not None)
    held_back = verdict.reason != "unsure" and any((step.score or 0) > (step.threshold or 0) for step in guarded)
    return verdict.reason == "unfamiliar" or held_back


def chance(probability: float) -> str:
    """Rounding must not pass for certainty."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def typical_words(verdict: Verdict) -> dict[Label, list[str]]:
    """The wording that pushed most towards each label."""
    strongest = sorted(verdict.highlights, key=lambda highlight: -abs(highlight.weight))

    def towards(sign: int) -> list[str]:
        spans = (one_line(verdict.text[each.start : each.end], 60) for each in strongest if sign * each.weight > 0)
        return list(dict.fromkeys(spans))[:_MOST_WORDS]

    return {"fake": towards(1), "real": towards(-1)}
