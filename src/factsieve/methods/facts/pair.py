"""A claim beside one passage, and the tests that the models can be given about the two."""

from dataclasses import dataclass

from factsieve.methods.facts.excerpt import Excerpt
from factsieve.methods.facts.link import Relation
from factsieve.methods.facts.stance import Inference, Odds
from factsieve.methods.facts.terms import Terms, read_terms
from factsieve.text import cues
from factsieve.text.language import ENGLISH

MIN_SHARE = 0.42
"""Of the claim's word weight, in the excerpt with its title."""
# In English the reranker must also find a refuting excerpt relevant.
MIN_RELEVANCE = 0.0
MIN_RELEVANCE_OF_ANSWER = -2.0


@dataclass(frozen=True)
class Test:
    """One way in which a passage could settle a claim."""

    relation: Relation
    inference: Inference
    bar: float
    by_entailment: bool
    least_relevance: float | None

    def margin(self, odds: Odds) -> float:
        return (odds.entails if self.by_entailment else odds.contradicts) - self.bar


@dataclass(frozen=True)
class Pair:
    claim: Terms
    found: Excerpt
    source: Terms
    document: Terms
    question: Terms | None
    """In English only."""
    all_named: bool

    @property
    def body(self) -> Terms:
        return read_terms(" ".join(self.found.sentences), self.claim.language)

    @property
    def flipped(self) -> bool:
        return self.claim.negated != self.body.negated

    def test(self, relation: Relation, sentences: list[str], bar: float, correction: str | None = None) -> Test:
        inference = Inference(self.found.premise(sentences), correction or self.claim.text, self.claim.language)
        in_doubt = relation == "refutes" or self.claim.share_in(self.source) < MIN_SHARE
        by_entailment = relation == "supports" or correction is not None
        least = MIN_RELEVANCE_OF_ANSWER if self.question else MIN_RELEVANCE
        return Test(
            relation, inference, bar, by_entailment, least if in_doubt and self.claim.language == ENGLISH else None
        )

    def asserted(self, *frames: cues.Cue) -> list[str]:
        """The sentences that do not ask, and use none of these frames unless the claim does too."""
        language = self.claim.language
        foreign = [cue for cue in frames if not cues.has(cue, self.claim.text, language)]
        return [
            sentence
            for sentence in self.found.sentences
            if not cues.is_question(sentence, language)
            and not any(cues.has(cue, sentence, language) for cue in foreign)
        ]
