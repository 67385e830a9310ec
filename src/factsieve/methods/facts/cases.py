"""The case route: is this the very claim that someone already checked?"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from factsieve.library.entry import Passage
from factsieve.methods.facts import stance
from factsieve.methods.facts.link import Link, Relation
from factsieve.methods.facts.stance import Inference, Odds
from factsieve.methods.facts.terms import Terms, read_terms
from factsieve.text import cues
from factsieve.text.claims import Statement
from factsieve.text.language import ENGLISH, detect_language
from factsieve.text.sentences import split_clauses
from factsieve.text.words import letters, plain

IDENTICAL = 20.0
"""The margin of a word-for-word repeat: more than a stance model gives."""
SAME_CLAIM_ODDS = 2.0
_DENIAL_ODDS = 1.0
# The share of a case's words that a claim needs, unless their meanings are very close.
_MIN_SHARE = 0.55
_MIN_SIMILARITY = 0.75
_ECHO_SHARE = 0.75
_RESEMBLANCE = 0.7
# Share and similarity together. A pair below this is too unlikely to be entailed to pay the stance model for.
_WORTH_ASKING = 1.15
_OPENING = re.compile(r"\b[a-z]{4}")
_MIN_ROUGH_SHARE, _FEWEST_OPENINGS = 0.25, 4
_LONGEST_REMEMBERED = 2000
_remembered_letters = lru_cache(maxsize=8192)(letters)


def _letters(text: str) -> str:
    """One claim is compared with a dozen cases, and the same cases keep coming up."""
    return _remembered_letters(text) if len(text) <= _LONGEST_REMEMBERED else letters(text)


@dataclass(frozen=True)
class CaseQuestion:
    """A claim and a case that are close enough to ask the stance model about."""

    passage: Passage
    claim: Terms
    case: Terms
    item: Terms
    disowned: bool

    @property
    def inferences(self) -> list[Inference]:
        if self._quotes_case or not self._same_details:
            return []
        # A false claim stays false with more said around it. A true one does not, so it must hold both ways.
        both_ways = self.passage.entry.label == "real" or not self._same_polarity
        return [self._claim_to_case, *([self._case_to_claim] if both_ways else [])]

    def link(self, odds: Mapping[Inference, Odds]) -> Link | None:
        echoes = self.echoes
        if not self._same_details:
            return self._variant if echoes else None
        if self._quotes_case:
            return self._link("denial") if echoes else None
        bars = {self._claim_to_case: SAME_CLAIM_ODDS, self._case_to_claim: SAME_CLAIM_ODDS}
        if self.passage.entry.label == "real" and self._same_polarity:
            bars[self._claim_to_case] = 0.0  # what matters is that the true case covers all of the claim
        margin = min(odds[inference].entails - bars[inference] for inference in self.inferences)
        if margin > 0:
            return self._link("same_claim", margin)
        if echoes and not self._same_polarity:
            return self._link("denial")
        return self._variant if echoes and odds[self._claim_to_case].contradicts > _DENIAL_ODDS else None

    @property
    def echoes(self) -> bool:
        return self.case.share_in(self.claim, names=False) >= _ECHO_SHARE

    @property
    def _variant(self) -> Link | None:
        """Without its names a case may be a few common words, which any long claim on the topic holds."""
        mutual = max(self.passage.similarity, self.claim.share_in(self.case, names=False))
        return self._link("variant") if mutual >= _RESEMBLANCE else None

    def _link(self, relation: Relation, margin: float = 0.0) -> Link:
        return Link(self.passage.entry, self.passage.text, relation, margin)

    @property
    def _claim_to_case(self) -> Inference:
        return Inference(self.claim.text, self._case_in_the_claims_names, self.claim.language)

    @property
    def _case_to_claim(self) -> Inference:
        return Inference(self.case.text, self.claim.text, self.claim.language)

    @property
    def _case_in_the_claims_names(self) -> str:
        """A stance model does not take "Whitlock" to entail "Dara Whitlock", so the first name is dropped."""
        text = self.case.text
        for first, *rest in reversed(self.case.names):
            if rest and not self.claim.holds(first) and self.claim.holds(rest[-1]):
                text = text[: first.word.start] + text[rest[0].word.start :]
        return text

    @property
    def _same_details(self) -> bool:
        figures = (any(map(theirs.allows, self.claim.quantities)) for theirs in self.case.quantities)
        years = [{q.value for q in text.quantities if q.sort == "year"} for text in (self.claim, self.case)]
        named = all(self.item.holds_name(name) for name in self.case.names)
        return named and all(figures) and years[0] <= years[1] and not self._narrows_a_name

    @property
    def _narrows_a_name(self) -> bool:
        """As "North Fenwick" does "Fenwick". An opening word is capitalised anyway, and says nothing."""
        return any(
            first.word.start and not self.case.holds(first) and rest and all(map(self.case.holds, rest))
            for first, *rest in self.claim.names
        )

    @property
    def _quotes_case(self) -> bool:
        language = self.claim.language
        return any(
            cues.count(cue, self.claim.text, language) > cues.count(cue, self.case.text, language)
            for cue in ("debunk", "hearsay")
        ) or (self.disowned and not cues.has("hearsay", self.case.text, language))

    @property
    def _same_polarity(self) -> bool:
        """Also for "vinegar kills flu, and they don't want you to know": that negation is in another clause."""
        if self.claim.negated == self.case.negated:
            return True
        clauses = [read_terms(clause, self.claim.language) for clause in split_clauses(self.claim.text)]
        whole = self.case.share_in(self.claim)
        return any(c.negated == self.case.negated and self.case.share_in(c) >= whole for c in clauses)


def repeats(text: str, passage: Passage) -> Link | None:
    """The one test that needs no stance model: the same text but for case, spacing and punctuation."""
    entry = passage.entry
    # Sizing up first spares a short claim from reading a long case.
    comparable = len(entry.text) < 3 * len(text) + 200
    if comparable and (own := _letters(text)) and own in (_letters(entry.text), _letters(entry.content)):
        return Link(entry, passage.text, "same_claim", IDENTICAL)
    return None


def ask_about_case(statement: Statement, item: str, passage: Passage) -> CaseQuestion | None:
    """None if the two are too far apart. A rating of a long text says nothing about any one part of it."""
    if passage.text != passage.entry.text.strip():
        return None
    claim, case = statement.text, plain(passage.text)
    if passage.english and passage.similarity < _MIN_SIMILARITY and _rough_share(case, claim) < _MIN_ROUGH_SHARE:
        return None
    both_english = passage.english and detect_language(claim) == ENGLISH
    language = ENGLISH if both_english else detect_language(f"{claim} {case}")
    ours, theirs = read_terms(claim, language), read_terms(case, language)
    share = theirs.share_in(ours)
    close = share >= _MIN_SHARE or (share > 0 and passage.similarity >= _MIN_SIMILARITY)
    if not close or not stance.covers(language) or cues.is_question(case, language):
        return None
    question = CaseQuestion(passage, ours, theirs, read_terms(item, language), statement.disowned)
    hopeless = passage.similarity < min(_MIN_SIMILARITY, _WORTH_ASKING - share) and not question.echoes
    return None if hopeless else question


def _rough_share(case: str, claim: str) -> float:
    """By the openings of words. It spares most candidates the cost of being read properly."""
    theirs, ours = (set(_OPENING.findall(text.casefold())) for text in (case, claim))
    return len(theirs & ours) / len(theirs) if len(theirs) >= _FEWEST_OPENINGS else 1.0
