"""A verdict for a person to read."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from factsieve.cli.terminal import indented
from factsieve.presenting.phrases import STANCES, grounds, short_explanation, source_line, typical_words
from factsieve.text.printable import one_line
from factsieve.types import Citation, Verdict

COLOURS = {"fake": "bold red", "real": "bold green", "unverified": "bold yellow"}
LONGEST_EXCERPT = 300
MOST_UNDECIDED_CLAIMS = 3


def verdict_lines(console: Console, verdict: Verdict) -> Iterator[Text]:
    name = row_name(verdict.id)
    if verdict.verdict is None:
        yield from indented(console, 0, name, ("ERROR", "bold magenta"), f"  {one_line(verdict.error or '')}")
    else:
        yield from indented(
            console, 0, name, (verdict.verdict.upper(), COLOURS[verdict.verdict]), f"  {grounds(verdict)}"
        )
        yield from indented(console, 2, (f"“{one_line(verdict.text, LONGEST_EXCERPT)}”", "italic"))
        yield from indented(console, 2, short_explanation(verdict))
        yield from _claims(console, verdict)
        yield from _leads(console, verdict)
        yield from _wording(console, verdict)
        if scores := [f"{name} {score:+.1f}" for name, score in verdict.patterns or () if score is not None]:
            yield from indented(console, 2, ("Patterns, from -1 (deviant) to +1 (normal): ", "bold"), ", ".join(scores))
    yield Text()


def row_name(row_id: str | None) -> tuple[str, str]:
    return f"[{one_line(row_id, 60)}] " if row_id else "", "dim"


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
    for label, words in typical_words(verdict).items():
        if words:
            listed = ", ".join(f"“{word}”" for word in words)
            yield from indented(console, 2, (f"Wording typical of {label}: ", "bold"), listed)
