"""A verdict for a person to read."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from factsieve.cli.terminal import indented, one_line
from factsieve.types import Citation, Verdict

if TYPE_CHECKING:
    from factsieve.library import Entry, Match

COLOURS = {"fake": "bold red", "real": "bold green", "unverified": "bold yellow"}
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
LONGEST_EXCERPT = 300
MOST_UNDECIDED_CLAIMS = 3
QUOTE_OPENING = 40
MOST_WORDS = 8


def verdict_lines(console: Console, verdict: Verdict) -> Iterator[Text]:
    name = row_name(verdict.id)
    if verdict.verdict is None:
        yield from indented(console, 0, name, ("ERROR", "bold magenta"), f"  {one_line(verdict.error or '')}")
    else:
        yield from indented(
            console, 0, name, (verdict.verdict.upper(), COLOURS[verdict.verdict]), f"  {_grounds(verdict)}"
        )
        yield from indented(console, 2, (f"“{one_line(verdict.text, LONGEST_EXCERPT)}”", "italic"))
        yield from indented(console, 2, _explanation(verdict))
        yield from _claims(console, verdict)
        yield from _leads(console, verdict)
        yield from _wording(console, verdict)
        if scores := [f"{name} {score:+.1f}" for name, score in verdict.patterns or () if score is not None]:
            yield from indented(console, 2, ("Patterns, from -1 (deviant) to +1 (normal): ", "bold"), ", ".join(scores))
    yield Text()


def row_name(row_id: str | None) -> tuple[str, str]:
    return f"[{one_line(row_id, 60)}] " if row_id else "", "dim"


def source_line(source: "Citation | Match | Entry") -> str:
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


def _explanation(verdict: Verdict) -> str:
    """Without its closing quote, which is printed below with its source."""
    explanation = one_line(verdict.explanation)
    if not verdict.citations:
        return explanation
    opening = re.escape(one_line(verdict.citations[0].quote)[:QUOTE_OPENING])
    return re.sub(f": “{opening}.*”", ".", explanation)


def _grounds(verdict: Verdict) -> str:
    parts = [REASONS[verdict.reason] if verdict.reason else BASES.get(verdict.basis)]
    if verdict.verdict == "unverified" and verdict.leaning:
        parts.append(f"leans {verdict.leaning}")
    # The chance was calibrated on familiar items only, and would mislead a reader here.
    if verdict.p_fake is not None and verdict.reason != "unfamiliar":
        parts.append(f"chance of fake {_chance(verdict.p_fake)}")
    if verdict.max_error is not None:
        parts.append(f"error budget {100 * verdict.max_error:g}%")
    return " · ".join(filter(None, parts))


def _chance(probability: float) -> str:
    """Rounding must not pass for certainty."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def _claims(console: Console, verdict: Verdict) -> Iterator[Text]:
    whole_item = len(verdict.claims) == 1 and verdict.claims[0].text.strip() == verdict.text.strip()
    undecided = 0
    for position, claim in enumerate(verdict.claims):
        cited = [c for c in verdict.citations if c.claim == position and c.stance != "related"]
        if claim.verdict == "unverified" and not cited:
            undecided += 1
            if undecided > MOST_UNDECIDED_CLAIMS:
                continue
        if not whole_item:
            heading = (f"Claim, {claim.verdict}: ", COLOURS[claim.verdict])
            yield from indented(console, 2, heading, one_line(claim.text))
        for citation in cited:
            yield from _quoted(console, 2 if whole_item else 4, citation)
    if undecided > MOST_UNDECIDED_CLAIMS:
        yield from indented(console, 2, (f"Further unverified claims: {undecided - MOST_UNDECIDED_CLAIMS}", "dim"))
    for citation in verdict.citations:
        if citation.claim is None and citation.stance != "related":
            yield from _quoted(console, 2, citation)


def _leads(console: Console, verdict: Verdict) -> Iterator[Text]:
    leads = {(c.kind, c.id, c.quote): c for c in verdict.citations if c.stance == "related"}
    for citation in leads.values():
        yield from _quoted(console, 2, citation)


def _quoted(console: Console, indent: int, citation: Citation) -> Iterator[Text]:
    stance = STANCES.get(citation.stance, "Lead")
    yield from indented(console, indent, (f"{stance}: ", "bold"), f"“{one_line(citation.quote)}”")
    yield from indented(console, indent + 2, (source_line(citation), "dim"))


def _wording(console: Console, verdict: Verdict) -> Iterator[Text]:
    strongest = sorted(verdict.highlights, key=lambda highlight: -abs(highlight.weight))
    for label, sign in (("fake", 1), ("real", -1)):
        spans = (one_line(verdict.text[h.start : h.end], 60) for h in strongest if sign * h.weight > 0)
        if words := list(dict.fromkeys(spans))[:MOST_WORDS]:
            listed = ", ".join(f"“{word}”" for word in words)
            yield from indented(console, 2, (f"Wording typical of {label}: ", "bold"), listed)
