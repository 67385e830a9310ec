"""Sends each claim of an item down the case route and, if that settles nothing, the evidence route."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Protocol

from factsieve.library.entry import Passage
from factsieve.library.snapshot import Query
from factsieve.methods.facts import stance
from factsieve.methods.facts.cases import IDENTICAL, CaseQuestion, ask_about_case, repeats
from factsieve.methods.facts.conclusion import conclude
from factsieve.methods.facts.copies import is_copy, is_itself
from factsieve.methods.facts.evidence import EvidenceQuestion, ask_about_evidence, drop_irrelevant
from factsieve.methods.facts.link import Link
from factsieve.methods.facts.ruling import Ruling, rule_by_cases, rule_by_evidence
from factsieve.methods.facts.vetting import is_outdated
from factsieve.methods.finding import Finding, nothing_to_check
from factsieve.settings import Settings
from factsieve.text.claims import Statement, find_statements, has_claim
from factsieve.text.language import detect_language
from factsieve.text.sentences import PASSAGE_LENGTH, Span
from factsieve.text.words import letters, plain
from factsieve.types import Item, Kind

_CANDIDATES = 12
_MOST_PASSAGES = 5
_MAX_GAP = 0.4
_BARE_ANSWER = 30
_PENALTY_PER_LOG_CLAIMS = 1.5
_QUERY_CHARACTERS = 5000
_DECIDING = ("evidence", "one_site")


class Searchable(Protocol):
    def nearest(
        self, queries: Sequence[Query], kinds: Sequence[Kind | None], top: int
    ) -> list[list[list[Passage]]]: ...

    def may_match(self, texts: Sequence[tuple[str, str]]) -> set[tuple[str, str]]: ...


@dataclass
class _Inquiry:
    """One claim, or an item as a whole, on its way through the routes."""

    item: Item
    statement: Statement
    context: str
    """The claim with the item's opening, which names what later sentences only refer to."""
    language: str
    """Of the item."""
    cases: list[Passage] = field(default_factory=list)
    documents: list[Passage] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    questions: Sequence[CaseQuestion | EvidenceQuestion] = ()

    def add(self, link: Link) -> None:
        settles = link.relation in ("same_claim", "supports", "refutes")
        outdated = settles and is_outdated(self.statement.text, link.entry, self.item.date)
        self.links.append(replace(link, relation="outdated") if outdated else link)


class Router:
    def __init__(self, library: Searchable, settings: Settings) -> None:
        self._library = library
        self._settings = settings

    def judge(self, items: Sequence[Item], answered: Collection[int] = ()) -> list[Finding]:
        """Sources dated after an item's own date are ignored.

        The items at the positions `answered` have a verdict unless the library overrules it. They need no leads,
        so their claims are searched by meaning only where an entry shares enough words with them.
        """
        opened = [_open(item) for item in items]
        skimmed = () if self._settings.search_all else answered
        inquiries = [
            each for at, (whole, claims) in enumerate(opened) if at not in skimmed for each in (whole, *claims)
        ]
        inquiries += self._promising([opened[at] for at in sorted(skimmed)]) if skimmed else ()
        self._search(inquiries)
        for whole, claims in opened:
            _question_cases(whole, by_meaning=len(claims) > 1)
            for claim in claims:
                _question_cases(claim, by_meaning=True)
        self._answer(inquiries)
        unsettled = [
            claim
            for whole, claims in opened
            for claim in claims
            if not rule_by_cases(claim.links) and not _whole_item_ruling(whole, claims)
        ]
        self._read_documents(unsettled, contenders=True)
        # A passage far behind the best one cannot settle a claim, but it can dissent.
        settled = [claim for claim in unsettled if rule_by_evidence(claim.links, 0).ground in _DECIDING]
        self._read_documents(settled, contenders=False)
        return [_finding(whole, claims) for whole, claims in opened]

    def _promising(self, opened: Sequence[tuple[_Inquiry, list[_Inquiry]]]) -> list[_Inquiry]:
        """The claims that share enough words with an entry, and their items, which a case may repeat whole."""
        texts = {(each.statement.text, each.language) for whole, claims in opened for each in (whole, *claims)}
        matching, kept = self._library.may_match(list(texts)), []
        for whole, claims in opened:
            if own := [each for each in (whole, *claims) if (each.statement.text, each.language) in matching]:
                kept += [whole, *(each for each in own if each is not whole)]
        return kept

    def _search(self, inquiries: list[_Inquiry]) -> None:
        asked: dict[Query, list[_Inquiry]] = {}
        for inquiry in inquiries:
            asked.setdefault(Query(inquiry.statement.text, inquiry.item.date, to_decide=True), []).append(inquiry)
        found = self._library.nearest(list(asked), ["case", "evidence"], _CANDIDATES)
        for askers, (cases, documents) in zip(asked.values(), found, strict=True):
            credible = [each for each in documents if not each.entry.is_distrusted(self._settings.credibility)]
            for inquiry in askers:
                inquiry.cases, inquiry.documents = cases, credible

    def _read_documents(self, inquiries: list[_Inquiry], *, contenders: bool) -> None:
        asked = [_question_documents(inquiry, contenders=contenders) for inquiry in inquiries]
        kept = iter(drop_irrelevant([question for questions in asked for question in questions], self._settings))
        for inquiry, questions in zip(inquiries, asked, strict=True):
            inquiry.questions = list(islice(kept, len(questions)))
        self._answer(inquiries, most_margin=math.inf if contenders else 0)

    def _answer(self, inquiries: list[_Inquiry], most_margin: float = math.inf) -> None:
        inferences = [each for inquiry in inquiries for asked in inquiry.questions for each in asked.inferences]
        odds = stance.weigh(inferences, self._settings)
        for inquiry in inquiries:
            for link in filter(None, (question.link(odds) for question in inquiry.questions)):
                copied = link.relation == "supports" and is_copy(inquiry.item, link.entry)
                relation = "copy" if copied else link.relation
                inquiry.add(replace(link, relation=relation, margin=min(link.margin, most_margin)))
            inquiry.questions = ()


def _open(item: Item) -> tuple[_Inquiry, list[_Inquiry]]:
    text = item.content
    flat = plain(text[:_QUERY_CHARACTERS])
    language = detect_language(flat)
    statements = find_statements(text, language)
    opening = " ".join(statement.text for statement in statements[:2])
    disowned = any(statement.disowned for statement in statements)
    asserted = " ".join(statement.text for statement in statements)[:_QUERY_CHARACTERS] or flat
    whole = _Inquiry(item, Statement(Span(0, len(text)), asserted, central=True, disowned=disowned), flat, language)
    return whole, [
        _Inquiry(item, statement, opening if at < 2 else f"{opening} {statement.text}", language)
        for at, statement in enumerate(statements)
    ]


def _question_cases(inquiry: _Inquiry, *, by_meaning: bool) -> None:
    statement, text = inquiry.statement, inquiry.item.content
    questions = []
    for passage in inquiry.cases:
        whole = statement.span.of(text) == text
        if (whole or not statement.disowned) and (link := repeats(statement.span.of(text), passage)):
            inquiry.add(link)
        elif by_meaning and len(statement.text) <= PASSAGE_LENGTH:
            questions.append(ask_about_case(statement, inquiry.context, passage))
    inquiry.questions = [question for question in questions if question]


def _question_documents(inquiry: _Inquiry, *, contenders: bool) -> list[EvidenceQuestion]:
    """About the passages that are near the best one, or else about those further behind."""
    distinct = {_identity(each): each for each in reversed(inquiry.documents)}
    passages = [
        each
        for each in sorted(distinct.values(), key=lambda each: -each.closeness)[:_MOST_PASSAGES]
        if (each.closeness >= inquiry.documents[0].closeness - _MAX_GAP) == contenders
    ]
    asked = (ask_about_evidence(inquiry.statement, inquiry.context, each) for each in passages)
    return [question for question in asked if question and not is_itself(inquiry.item, question.passage.entry)]


def _identity(passage: Passage) -> str:
    """Equal for copies. A bare answer such as "No." means another thing under another title."""
    return letters(passage.text if len(passage.text) > _BARE_ANSWER else f"{passage.entry.title} {passage.text}")


def _whole_item_ruling(whole: _Inquiry, claims: list[_Inquiry]) -> Ruling | None:
    """A case can be a whole post or article, which no single sentence would match."""
    same = [link for link in whole.links if link.relation == "same_claim"]
    identical = len(claims) > 1 and any(link.margin == IDENTICAL for link in same)
    return rule_by_cases(same) if identical or not any(rule_by_cases(claim.links) for claim in claims) else None


def _finding(whole: _Inquiry, claims: list[_Inquiry]) -> Finding:
    text = whole.item.content
    if ruling := _whole_item_ruling(whole, claims):
        return conclude(text, [(whole.statement, ruling)], whole.cases)
    if len(claims) == 1:
        claims[0].links += [link for link in whole.links if link.relation == "outdated"]
    penalty = _PENALTY_PER_LOG_CLAIMS * math.log(max(sum(claim.statement.central for claim in claims), 1))
    ruled = [
        (claim.statement, rule_by_cases(claim.links) or rule_by_evidence(claim.links, penalty)) for claim in claims
    ]
    finding = conclude(text, ruled, whole.cases + whole.documents)
    if claims or has_claim(text):
        return finding
    nothing = nothing_to_check()
    nothing.citations = finding.citations
    return nothing
