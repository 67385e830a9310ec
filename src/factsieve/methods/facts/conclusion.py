"""From the rulings on an item's claims to a finding on the item."""

from collections.abc import Sequence

from factsieve.library.entry import Entry, Passage
from factsieve.methods.facts.explanation import explain
from factsieve.methods.facts.link import Relation
from factsieve.methods.facts.ruling import Ground, Ruling
from factsieve.methods.finding import Finding
from factsieve.text.claims import MAX_CLAIMS, Statement
from factsieve.types import Basis, Citation, Claim, Reason, RouteStep, Stance

# Findings that stop at unverified, whatever the wording suggests. The first that applies is reported.
_STOPS: dict[Ground, Reason] = {
    "cases_disagree": "conflict",
    "sources_disagree": "conflict",
    "mixed": "mixed_rating",
    "unrated": "mixed_rating",
    "denial": "conflict",
    "one_site": "unsure",
    "variant": "no_match",
    "outdated": "no_match",
}
_STANCES: dict[Relation, Stance] = {"same_claim": "same_claim", "supports": "supports", "refutes": "refutes"}
_MOST_LEADS = 3
_LEAD_SIMILARITY = 0.45

Ruled = tuple[Statement, Ruling]


def conclude(text: str, ruled: Sequence[Ruled], nearest: Sequence[Passage]) -> Finding:
    finding, decisive = _decide(ruled)
    finding.claims = [
        Claim(
            text=statement.span.of(text),
            start=statement.span.start,
            end=statement.span.end,
            verdict=r.verdict,
        )
        for statement, r in ruled
    ]
    positions = sorted(range(len(ruled)), key=lambda at: ruled[at] is not decisive)
    for at in positions:
        ruling = ruled[at][1]
        for link in ruling.links:
            stance = "related" if ruling.ground == "weak_evidence" else _STANCES.get(link.relation, "related")
            finding.citations.append(cite(link.entry, link.quote, stance, at))
    if finding.verdict == "unverified":
        finding.citations += _leads(nearest, finding.citations)
    finding.explanation = explain(finding, decisive[1] if decisive else None)
    finding.route = _route(finding, decisive[1] if decisive else None)
    return finding


def _decide(ruled: Sequence[Ruled]) -> tuple[Finding, Ruled | None]:
    central = [pair for pair in ruled if pair[0].central]
    if fakes := [pair for pair in central if pair[1].verdict == "fake"]:
        strongest = max(fakes, key=lambda pair: (pair[1].ground == "case", pair[1].links[0].margin))
        return _settled(strongest[1]), strongest
    for ground, reason in _STOPS.items():
        for pair in ruled:
            if pair[1].ground == ground and (pair[0].central or ground == "denial" or not central):
                alone = len(ruled) == 1
                return Finding(leaning=pair[1].leaning if alone else None, reason=reason, final=True), pair
    if refuted := [pair for pair in ruled if pair[1].verdict == "fake"]:
        # The item reports a false claim without making it. That is not fake, and not plainly real either.
        return Finding(reason="conflict", final=True), refuted[0]
    if 0 < len(ruled) <= MAX_CLAIMS and all(r.verdict == "real" and not s.disowned for s, r in ruled):
        weakest = min(ruled, key=lambda pair: (pair[1].ground == "case", pair[1].links[0].margin))
        return _settled(weakest[1]), weakest
    if len(ruled) == 1 and ruled[0][1].ground == "weak_evidence":
        return Finding(leaning=ruled[0][1].leaning, reason="unsure", final=True), ruled[0]
    # Where the library knows most of a story, wording would only echo the part that is confirmed.
    confirmed = sum(ruling.verdict == "real" for _, ruling in ruled)
    return Finding(final=0 < len(ruled) <= 2 * confirmed), None


def _settled(ruling: Ruling) -> Finding:
    basis: Basis = "case" if ruling.ground == "case" else "evidence"
    margin = ruling.links[0].margin
    score = None if basis == "case" else margin if ruling.verdict == "fake" else -margin
    return Finding(ruling.verdict, ruling.leaning, basis, reason=None, final=True, score=score)


def _leads(nearest: Sequence[Passage], cited: list[Citation]) -> list[Citation]:
    seen = {citation.quote for citation in cited}
    linked = {(citation.kind, citation.id) for citation in cited}
    leads = []
    for passage in nearest:
        if (passage.entry.kind, passage.entry.id) in linked:
            continue
        if passage.similarity >= _LEAD_SIMILARITY and passage.text not in seen:
            seen.add(passage.text)
            leads.append(cite(passage.entry, passage.text, "related", None))
    return leads[:_MOST_LEADS]


def cite(entry: Entry, quote: str, stance: Stance, claim: int | None) -> Citation:
    if quote not in entry.text:
        raise AssertionError(f"A quote from {entry.id} is not verbatim.")
    shown = entry.model_dump(include={"id", "kind", "title", "url", "date"})
    return Citation(**shown, claim=claim, stance=stance, quote=quote, rating=entry.shown_rating)


def _route(finding: Finding, ruling: Ruling | None) -> list[RouteStep]:
    """Each score is the stance model's margin over the bar for that kind of link."""
    link = ruling.links[0] if ruling else None
    scored = link is not None and link.relation in _STANCES
    steps = []
    for stage in ("case", "evidence"):
        here = link is not None and link.entry.kind == stage
        steps.append(
            RouteStep(stage=stage, score=link.margin, threshold=0.0)
            if link and here and scored
            else RouteStep(stage=stage, score=None, threshold=None)
        )
        if here and finding.final:
            break
    return steps
