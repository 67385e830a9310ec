"""A finding in plain words, built from the ruling that decided it."""

from factsieve.library.entry import Entry
from factsieve.methods.facts.ruling import Ruling
from factsieve.methods.facts.vetting import site_of
from factsieve.methods.finding import Finding

_QUOTED_CHARACTERS = 240


def explain(finding: Finding, ruling: Ruling | None) -> str:
    if ruling is None:
        return _nothing_decided(finding)
    link = ruling.links[0]
    several = len(finding.claims) > 1
    claim = f"the claim {quoted(finding.claims[finding.citations[0].claim or 0].text)}" if several else "this claim"
    source, quote, rating = name_of(link.entry), quoted(link.quote), link.entry.shown_rating
    rated = f"rated “{rating}”" if rating else "left unrated"
    if finding.verdict == "real" and several:
        return f"All {len(finding.claims)} of its claims are confirmed by the sources quoted."
    if finding.verdict == "unverified" and ruling.verdict == "fake":
        return f"It passes on {claim} without asserting it, and {source} shows that claim to be false: {quote}"
    match ruling.ground:
        case "case":
            return f"{_opening(claim)} was checked before and {rated} by {source}: {quote}"
        case "evidence":
            verb = "contradicted" if ruling.verdict == "fake" else "confirmed"
            return f"{_opening(claim)} is {verb} by {source}: {quote}"
        case "cases_disagree":
            ratings = " and ".join(dict.fromkeys(f"“{each.entry.shown_rating}”" for each in ruling.links))
            return f"Fact-checks of {claim} disagree ({ratings}), and none is clearly the newest."
        case "sources_disagree":
            other = name_of(ruling.links[-1].entry)
            return f"Sources disagree about {claim}: {source} asserts it and {other} contradicts it."
        case "mixed":
            return f"{_opening(claim)} was {rated} by {source}, which is neither fake nor real."
        case "unrated":
            return f"{_opening(claim)} matches {source}, but the library does not hold its rating: {quote}"
        case "denial":
            return f"It denies or only quotes a claim that {source} {rated}, so that rating is not its own: {quote}"
        case "variant" if link.entry.kind == "evidence":
            return f"{_opening(source)} tells of a like event, but with another date or number: {quote}"
        case "variant":
            return f"It resembles a claim that {source} {rated}, but a name, number or other detail differs: {quote}"
        case "outdated":
            return f"{_opening(source)} tells of the same thing, but is too old to settle a claim about now: {quote}"
        case "one_site":
            verb = "contradicts" if ruling.leaning == "fake" else "confirms"
            return (
                f"Only {site_of(link.entry)} {verb} {claim}, and a verdict from the web takes a fact-check, "
                f"a domain that you trust or a second site. See {source}: {quote}"
            )
        case _:
            verb = "contradict" if ruling.leaning == "fake" else "support"
            return f"{_opening(source)} may {verb} it, but not clearly enough for a verdict: {quote}"


def _nothing_decided(finding: Finding) -> str:
    confirmed = sum(claim.verdict == "real" for claim in finding.claims)
    if 0 < confirmed < len(finding.claims):
        rest = len(finding.claims) - confirmed
        return f"The library confirms {confirmed} of its claims, but does not settle the other {rest}."
    leads = " The nearest entries are listed as leads." if finding.citations else ""
    return f"No fact-check or document in the library settles it.{leads}"


def name_of(entry: Entry) -> str:
    noun = "fact-check" if entry.kind == "case" else "document"
    name = f"the {noun} {quoted(entry.title)}" if entry.title else f"{noun} {entry.id}"
    details = ", ".join(str(detail) for detail in (entry.publisher, entry.date or "undated") if detail)
    return f"{name} ({details})"


def _opening(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:]


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text}”" if len(text) <= _QUOTED_CHARACTERS else f"“{text[:_QUOTED_CHARACTERS]}…”"
