"""The router again, with the web's results beside the library, for items that the library did not settle."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from factsieve.library import Library
from factsieve.library.entry import Entry, Passage
from factsieve.library.snapshot import Query
from factsieve.library.web.search import Search, Web
from factsieve.methods.facts.router import Router
from factsieve.methods.facts.vetting import site_of
from factsieve.methods.finding import Finding
from factsieve.settings import Settings
from factsieve.text.claims import find_statements
from factsieve.text.language import detect_language
from factsieve.text.words import plain
from factsieve.types import Item, Kind

_SEARCHES_PER_ITEM = 3
_PASSAGES_PER_SITE = 2
_TRUSTED = 0.8


@dataclass(frozen=True)
class _Beside:
    """One item's results, which no other item sees, searched together with the library."""

    library: Library | None
    results: Library | None
    settings: Settings

    def nearest(self, queries: Sequence[Query], kinds: Sequence[Kind | None], top: int) -> list[list[list[Passage]]]:
        nothing: list[list[list[Passage]]] = [[[] for _ in kinds] for _ in queries]
        own, outside = (each.nearest(queries, kinds, top) if each else nothing for each in (self.library, self.results))
        return [
            [
                sorted(ours + self._vetted(theirs), key=lambda each: -each.closeness)
                for ours, theirs in zip(*both, strict=True)
            ]
            for both in zip(own, outside, strict=True)
        ]

    def may_match(self, texts: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
        """Beside the wait for the web, no search is worth skipping."""
        return set(texts)

    def _vetted(self, passages: list[Passage]) -> list[Passage]:
        """One site may not crowd out the others."""
        sites = [site_of(each.entry) for each in passages]
        return [
            each if each.entry.kind == "case" else replace(each, entry=self._marked(each.entry))
            for at, each in enumerate(passages)
            if each.entry.kind == "case" or sites[:at].count(sites[at]) < _PASSAGES_PER_SITE
        ]

    def _marked(self, entry: Entry) -> Entry:
        return entry.model_copy(update={"unvetted": (entry.credibility(self.settings.credibility) or 0) < _TRUSTED})


@dataclass(frozen=True)
class OnlineRouter:
    library: Library | None
    web: Web
    settings: Settings

    def judge(self, items: Sequence[Item], answered: Collection[int] = ()) -> list[Finding]:
        findings = Router(_Beside(self.library, None, self.settings), self.settings).judge(items, answered)
        searches = [_searches(item, finding) for item, finding in zip(items, findings, strict=True)]
        results = self.web.search([search for own in searches for search in own])
        for at, own in enumerate(searches):
            entries = [entry for search in own for entry in results[search].entries]
            # A site does not vouch for its own story.
            own_site = site_of(items[at]) if items[at].url else None
            entries = [entry for entry in entries if entry.kind == "case" or site_of(entry) != own_site]
            if entries := [entry for entry in entries if not entry.is_distrusted(self.settings.credibility)]:
                findings[at] = self._judge_with(items[at], entries)
            if own:
                outages = {name: cause for search in own for name, cause in results[search].outages.items()}
                findings[at] = _after_searching(findings[at], outages)
        return findings

    def _judge_with(self, item: Item, entries: Sequence[Entry]) -> Finding:
        found = Library.temporary(settings=self.settings)
        for kind in ("case", "evidence"):
            found.add([entry for entry in entries if entry.kind == kind], kind)
        return Router(_Beside(self.library, found, self.settings), self.settings).judge([item])[0]


def _searches(item: Item, finding: Finding) -> list[Search]:
    if item.private or finding.reason not in ("no_match", "unsure"):
        return []
    language = detect_language(plain(item.content[:1000]))
    settled = {claim.start for claim in finding.claims if claim.verdict != "unverified"}
    statements = [each for each in find_statements(item.content, language) if each.span.start not in settled]
    return [Search(each.text, language) for each in sorted(statements, key=lambda each: not each.central)][
        :_SEARCHES_PER_ITEM
    ]


def _after_searching(finding: Finding, outages: dict[str, str]) -> Finding:
    if not outages:
        found_nothing = finding.reason == "no_match" and not finding.final
        return (
            replace(finding, explanation=f"{finding.explanation} The web was searched too.")
            if found_nothing
            else finding
        )
    notice = " ".join(f"{name} could not be searched: {cause}." for name, cause in outages.items())
    reason = "outage" if finding.reason in ("no_match", "unsure") else finding.reason
    return replace(finding, reason=reason, explanation=f"{finding.explanation} {notice}")
