"""The evidence route: does a passage about the same event support the claim, or refute it?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from factsieve.library.entry import Passage
from factsieve.methods.facts import same_event, stance
from factsieve.methods.facts.excerpt import Excerpt, excerpt
from factsieve.methods.facts.link import Link, Relation
from factsieve.methods.facts.pair import MIN_RELEVANCE_OF_ANSWER, MIN_SHARE, Pair, Test
from factsieve.methods.facts.stance import Inference, Odds
from factsieve.methods.facts.terms import Terms, read_terms
from factsieve.runtime.encoders import relevance
from factsieve.settings import Settings
from factsieve.text import cues
from factsieve.text.claims import Statement
from factsieve.text.language import ENGLISH, detect_language
from factsieve.text.words import letters, plain

# A passage is looked at if it is near the claim in meaning or in words.
MIN_SIMILARITY = 0.5
MIN_OVERLAP = 0.2
# Shares of the claim's word weight: in the excerpt alone, in an answer to a question in the title, and (nouns only)
# in the document.
MIN_BODY_SHARE = 0.2
MIN_ANSWER_SHARE = 0.6
MIN_THINGS = 0.3
# Where the reranker finds an English excerpt relevant, this will do in place of MIN_SHARE.
MIN_SHARE_IF_RELEVANT = 0.25
# Log-odds bars. The plainer the sign of disagreement, the less the stance model has to carry. Support needs
# every name and figure of the claim besides.
SUPPORT_BAR = 0.0
DEBUNK_BAR = -1.0
NEGATION_BAR = 1.0
CORRECTION_BAR = 1.0
OPPOSITE_BAR = 3.5
# Under a question, a denial needs less, and every bar for refuting rises as the passage moves away from the claim.
DENIAL_BAR = -2.0
NEAR_SIMILARITY = 0.7
BAR_PER_DISTANCE = 12.0
# Below its bar by less than this, a source still counts as dissent and as a lead.
_DOUBT = 1.0
_MOST_CORRECTIONS = 2
_DOCUMENT_OPENING = 500


@dataclass(frozen=True)
class EvidenceQuestion:
    passage: Passage
    excerpt: Excerpt
    tests: list[Test]
    lead: Relation | None
    """How the passage relates to the claim when it says the same with a close figure or another date."""

    @property
    def inferences(self) -> list[Inference]:
        return [test.inference for test in self.tests]

    def link(self, odds: Mapping[Inference, Odds]) -> Link | None:
        if self.lead:
            return Link(self.passage.entry, self.excerpt.quote, self.lead)
        if not self.tests:
            return None
        margin, relation = max((test.margin(odds[test.inference]), test.relation) for test in self.tests)
        return Link(self.passage.entry, self.excerpt.quote, relation, margin) if margin > -_DOUBT else None


def ask_about_evidence(statement: Statement, context: str, passage: Passage) -> EvidenceQuestion | None:
    """None if the passage is about something else, or could neither support nor refute the claim."""
    if passage.similarity < MIN_SIMILARITY and passage.overlap < MIN_OVERLAP:
        return None
    language = detect_language(f"{statement.text} {plain(passage.text)}")
    if not stance.covers(language):
        return None
    claim, entry = read_terms(statement.text, language), passage.entry
    opening = entry.text[: min(passage.span.start, _DOCUMENT_OPENING)]
    document = read_terms(plain(f"{entry.title or ''}. {opening} {passage.text}"), language)
    least = MIN_SHARE_IF_RELEVANT if language == ENGLISH else MIN_SHARE
    if claim.share_in(document) < least:
        return None
    found = excerpt(passage, claim)
    source = read_terms(found.premise(found.sentences), language)
    named = claim if claim.names else read_terms(context, language)
    question = read_terms(found.question, language) if found.question and language == ENGLISH else None
    # A question says what its passage is about, and the answer is free to bring in other names.
    topic = question if question and not cues.has("open", question.text, language) else document
    elsewhere = same_event.names_another(named, document, topic, strict=not found.debunks)
    if claim.share_in(source) < least or elsewhere:
        return None
    if cues.has("mixed", source.text, language):
        return None
    pair = Pair(claim, found, source, document, question, all_named=not same_event.missing_names(claim, document))
    distance = max(NEAR_SIMILARITY - passage.similarity, 0) if question else 0
    tests = [
        *_supporting(pair),
        *(replace(each, bar=each.bar + BAR_PER_DISTANCE * distance) for each in _refuting(pair)),
    ]
    lead = None if tests else _lead(pair)
    return EvidenceQuestion(passage, found, tests, lead) if tests or lead else None


def drop_irrelevant(questions: Sequence[EvidenceQuestion], settings: Settings) -> list[EvidenceQuestion]:
    """The same questions, less the tests whose excerpt the reranker finds to be about something else."""
    doubtful = list({t.inference: None for each in questions for t in each.tests if t.least_relevance is not None})
    pairs = [(inference.hypothesis, inference.premise) for inference in doubtful]
    scores = relevance(settings.reranker, pairs, settings.precision).tolist() if pairs else []
    score = dict(zip(doubtful, scores, strict=True))
    return [
        replace(
            each, tests=[t for t in each.tests if t.least_relevance is None or score[t.inference] >= t.least_relevance]
        )
        for each in questions
    ]


def _supporting(pair: Pair) -> list[Test]:
    claim, found, language = pair.claim, pair.found, pair.claim.language
    sentences = [each for each in pair.asserted("hearsay", "attribution") if not _only_reports(each, claim)]
    quotes_it = cues.has("hearsay", found.title, language) or cues.has("debunk", found.title, language)
    doubted = (found.debunks or quotes_it) and not cues.has("debunk", claim.text, language)
    if not sentences or doubted or not pair.all_named or same_event.unconfirmed_figures(claim, pair.source):
        return []
    if found.answers_title:
        # The question is not asserted, so the answer must say yes, or itself hold the claim or its figures.
        answer = read_terms(" ".join(sentences), language)
        affirms = cues.has("yes", sentences[0], language) or claim.share_in(answer) >= MIN_ANSWER_SHARE
        measures = [figure for figure in claim.quantities if figure.sort in ("amount", "percent")]
        if not (affirms or (measures and not set(measures) & set(same_event.unconfirmed_figures(claim, answer)))):
            return []
    return [pair.test("supports", sentences, SUPPORT_BAR)]


def _only_reports(sentence: str, claim: Terms) -> bool:
    """Whether all of the claim lies in a that-clause, as in "messages warn that a tiger has escaped"."""
    language = claim.language
    clause = cues.after("complement", sentence, language)
    if clause is None or cues.has("complement", claim.text, language):
        return False
    vouched = cues.has("vouching", sentence.removesuffix(clause), language)
    held, held_in_clause = (claim.share_in(read_terms(text, language)) for text in (sentence, clause))
    return not vouched and held_in_clause >= held > 0


def _lead(pair: Pair) -> Relation | None:
    claim, source = pair.claim, pair.source
    plainly = pair.all_named and not pair.flipped and not pair.found.debunks and bool(pair.asserted("hearsay"))
    if not plainly or claim.share_in(pair.body) < MIN_ANSWER_SHARE:
        return None
    if same_event.dated_otherwise(claim, source):
        return "variant"
    return "supports" if same_event.nearly_same_figure(claim, source) else None


def _refuting(pair: Pair) -> list[Test]:
    if pair.question and _asks_something_else(pair, pair.question):
        return []
    if pair.found.says_no and not pair.found.opens:  # to something that the excerpt leaves out
        return []
    if same_event.swaps_a_thing(pair.claim, pair.question or pair.source):
        return _denying_the_question(pair)
    if pair.found.debunks:
        bar = OPPOSITE_BAR if pair.claim.negated else DENIAL_BAR if pair.question else DEBUNK_BAR
        return [pair.test("refutes", pair.found.sentences, bar), *_denying_the_question(pair)]
    return _contradicting(pair)


def _asks_something_else(pair: Pair, question: Terms) -> bool:
    claim = pair.claim
    # Stance models take a question for a statement, and so a denial of it for a denial of its opposite.
    doubts = cues.count("debunk", question.text, ENGLISH) > cues.count("debunk", claim.text, ENGLISH)
    if pair.found.says_no and (claim.negated or question.negated or doubts):
        return True
    shares = same_event.share_of_things(claim, pair.document), same_event.share_of_things(question, claim)
    return max(shares) < MIN_THINGS


def _denying_the_question(pair: Pair) -> list[Test]:
    """A "no" refutes every claim that would make the answer "yes". Stance models miss this when they read both."""
    if not (pair.question and pair.found.says_no):
        return []
    inference = Inference(pair.claim.text, f"{pair.question.text.rstrip('? ')}.", ENGLISH)
    return [Test("refutes", inference, DEBUNK_BAR, by_entailment=True, least_relevance=MIN_RELEVANCE_OF_ANSWER)]


def _contradicting(pair: Pair) -> list[Test]:
    claim, source, sentences = pair.claim, pair.source, pair.asserted("hearsay")
    if not sentences or letters(claim.text) in map(letters, sentences):
        return []
    if same_event.dated_otherwise(claim, source) or same_event.nearly_same_figure(claim, source):
        return []
    if pair.flipped and claim.share_in(pair.body) >= MIN_BODY_SHARE:
        # "Nobody died" is not refuted by a passage that speaks of no death.
        addressed = not claim.negated or claim.share_in(source, names=False) >= MIN_ANSWER_SHARE
        return [pair.test("refutes", sentences, NEGATION_BAR if addressed else OPPOSITE_BAR)]
    if pair.question and not (claim.negated and pair.body.negated):
        return _answering(pair, pair.question, sentences)
    if not pair.all_named or same_event.share_of_things(claim, pair.document) < MIN_THINGS:
        return []
    if same_event.unconfirmed_figures(claim, source):
        return _correcting(pair, sentences, CORRECTION_BAR)
    # A "yes" to a question that is not there agrees with something, and nothing says with what.
    agrees = not pair.found.title and cues.has("yes", sentences[0], claim.language)
    if agrees or claim.share_in(pair.body) < MIN_BODY_SHARE:
        return []
    # With no plain sign of disagreement, the model also reads on: the next sentence may explain the difference.
    return [pair.test("refutes", sentences + pair.found.following, OPPOSITE_BAR)]


def _answering(pair: Pair, question: Terms, sentences: list[str]) -> list[Test]:
    """An answer need not repeat the words of its question, nor all those of the claim."""
    if cues.has("open", question.text, ENGLISH) and not pair.all_named:
        return []
    if same_event.clashing_figures(pair.claim, pair.source):
        return _correcting(pair, sentences, OPPOSITE_BAR)
    return [pair.test("refutes", sentences + pair.found.following, OPPOSITE_BAR)]


def _correcting(pair: Pair, sentences: list[str], bar: float) -> list[Test]:
    corrections = same_event.corrections(pair.claim, pair.source)[:_MOST_CORRECTIONS]
    return [pair.test("refutes", sentences, bar, correction) for correction in corrections]
