"""Entailment models call any mismatch a contradiction. These checks tell another event from another outcome."""

from factsieve.methods.facts.terms import Term, Terms
from factsieve.text import cues
from factsieve.text.quantities import Quantity

_MEASURES = ("amount", "percent")


def missing_names(named: Terms, source: Terms) -> int:
    return sum(not source.holds_name(name) for name in named.names)


def names_another(named: Terms, source: Terms, topic: Terms, *, strict: bool) -> bool:
    """Whether the source seems to be about someone or somewhere else.

    That is so if it has none of the claim's names, and its own in `topic`, the part that says what it is about.
    If `strict`, it is enough that it has none of the claim's, or lacks half and has its own.
    """
    missing, names = missing_names(named, source), len(named.names)
    if not missing:
        return False
    none, has_own = missing == names, missing_names(topic, named) > 0
    return (none or (has_own and 2 * missing >= names)) if strict else (none and has_own)


def swaps_a_thing(claim: Terms, source: Terms) -> bool:
    """Whether a name or noun stands where the source has another: "the bus line" against "the tram line"."""
    ours = _gaps(claim, source)
    theirs = _gaps(source, claim)
    rivals = [(ours[slot], theirs[slot]) for slot in ours.keys() & theirs.keys()]
    return any(
        (mine.name is None) == (other.name is None)
        and (mine.name is not None or (mine in claim.things and other in source.things))
        for mine, other in rivals
    )


def share_of_things(claim: Terms, source: Terms) -> float:
    """Of the claim's nouns, by weight. What is counted, as in "six workers", is not the topic."""
    counted = {quantity.span.end + gap for quantity in claim.quantities for gap in (0, 1)}
    things = [term for term in claim.things if term.name is None and term.word.start not in counted]
    total = sum(term.weight for term in things)
    return sum(term.weight for term in things if source.holds(term)) / total if total else 1.0


def unconfirmed_figures(claim: Terms, source: Terms) -> list[Quantity]:
    return [ours for ours in claim.quantities if not any(ours.allows(theirs) for theirs in source.quantities)]


def clashing_figures(claim: Terms, source: Terms) -> bool:
    """Whether the source has a figure of the same sort as one of the claim's that it does not confirm."""
    return not {each.sort for each in unconfirmed_figures(claim, source)}.isdisjoint(q.sort for q in source.quantities)


def dated_otherwise(claim: Terms, source: Terms) -> bool:
    """Whether the source gives another day, month or year, or another "Line 3": it may be another event."""
    return any(
        not _measures(ours, claim) and any(theirs.sort == ours.sort for theirs in source.quantities)
        for ours in unconfirmed_figures(claim, source)
    )


def nearly_same_figure(claim: Terms, source: Terms) -> bool:
    """Whether a figure differs only as loose rounding would, which stance models take for a contradiction."""
    return any(ours.compatible(theirs) for ours in unconfirmed_figures(claim, source) for theirs in source.quantities)


def corrections(claim: Terms, source: Terms) -> list[str]:
    """The claim with its one clashing figure replaced by each rival figure of the source.

    If the source entails such a correction, it speaks of the same thing and gives another figure for it.
    """
    clashing = [
        ours
        for ours in claim.quantities
        if _measures(ours, claim) and not any(ours.compatible(theirs) for theirs in source.quantities)
    ]
    if len(clashing) != 1:
        return []
    start, end = clashing[0].span
    return [
        claim.text[:start] + theirs.span.of(source.text) + claim.text[end:]
        for theirs in source.quantities
        if theirs.sort == clashing[0].sort and not any(ours.allows(theirs) for ours in claim.quantities)
    ]


def _measures(quantity: Quantity, text: Terms) -> bool:
    follows_name = any(term.name is not None and term.word.end + 1 == quantity.span.start for term in text.terms)
    opens = quantity.span.start == text.words[0].end + 1 and text.words[0] in {t.word for t in text.terms}
    label = (follows_name or opens) and quantity.sort == "amount" and quantity.value < 1000
    return quantity.sort in _MEASURES and not label


def _gaps(text: Terms, other: Terms) -> dict[tuple[str, str, str], Term]:
    """The words that the other text lacks, each under the shared word before it and the one after it."""
    gaps = {}
    held = [other.holds(term) for term in text.terms]
    for at, term in enumerate(text.terms):
        if not held[at]:
            if at and held[at - 1]:
                before = text.terms[at - 1]
                gaps["after", before.stem, _joint(text, before, term)] = term
            if at + 1 < len(held) and held[at + 1]:
                after = text.terms[at + 1]
                gaps["before", after.stem, _joint(text, term, after)] = term
    return gaps


def _joint(text: Terms, first: Term, second: Term) -> str:
    """The small words between two terms, negations aside."""
    return " ".join(cues.without("negation", text.text[first.word.end : second.word.start], text.language).split())
