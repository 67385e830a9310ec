"""The two judges behind RGPA's routers: small local models, or an LLM."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from string import ascii_uppercase
from typing import Literal, Protocol

from scipy.special import expit

from factsieve.methods.account import Account
from factsieve.methods.dossier import Dossier
from factsieve.methods.facts import Router, same_event
from factsieve.methods.facts.conclusion import cite
from factsieve.methods.facts.terms import read_terms
from factsieve.methods.llm.direct import ask_directly
from factsieve.methods.llm.opinion import ask_opinions
from factsieve.methods.prompting import compose
from factsieve.methods.resources import Resources
from factsieve.runtime.llm import LLM, Answer, Field
from factsieve.settings import Routing
from factsieve.text import cues
from factsieve.text.instructions import without_instructions
from factsieve.text.sentences import PASSAGE_LENGTH, split_sentences
from factsieve.text.words import plain
from factsieve.types import Citation, Cost, domain_of

Path = Literal["cases", "evidence"]

_SCALE = ("1", "2", "3", "4", "5")
_CASE_DIMENSIONS = ("relevance", "consistency", "coverage")
_KEYS = ("key_sentence", "second_key_sentence")
_NONE = "0"
_MOST_SENTENCES = 15
_VOTE_SHARPNESS = 8
_VOTE_LOG_ODDS = 3.0


@dataclass
class Assessment:
    quality: float = 0.0
    opinion: Account | None = None
    """Where assessing the material already gave the judge's opinion."""
    cost: Cost = field(default_factory=Cost)
    error: str | None = None


class Judge(Protocol):
    def assess(self, path: Path, dossiers: Sequence[Dossier]) -> list[Assessment]: ...

    def reason(self, path: Path, dossiers: Sequence[Dossier]) -> list[Account]: ...


@dataclass(frozen=True)
class EmbeddedJudge:
    """A vote among the cases, and for evidence the router that `auto` uses."""

    resources: Resources

    def assess(self, path: Path, dossiers: Sequence[Dossier]) -> list[Assessment]:
        opinions = self.reason(path, dossiers)
        if path == "cases":
            return [Assessment(_case_quality(each), opinion) for each, opinion in zip(dossiers, opinions, strict=True)]
        return [Assessment(float(expit(abs(each.log_odds))) if each.backs else 0.0, each) for each in opinions]

    def reason(self, path: Path, dossiers: Sequence[Dossier]) -> list[Account]:
        if path == "cases":
            return [_by_vote(dossier) for dossier in dossiers]
        assert self.resources.library
        findings = Router(self.resources.library, self.resources.settings).judge([each.item for each in dossiers])
        return [
            Account(
                finding.score,
                "evidence",
                finding.explanation,
                [citation.model_copy(update={"claim": None}) for citation in finding.citations],
                backs=finding.leaning,
            )
            if finding.score is not None
            else Account()
            for finding in findings
        ]


def _vote(dossier: Dossier) -> float:
    """From -1, all real, to 1, all fake. The nearest cases count most."""
    weights = [max(case.similarity, 1e-3) ** _VOTE_SHARPNESS for case in dossier.cases]
    signs = [1 if case.label == "fake" else -1 for case in dossier.cases]
    return fmean(signs, weights)


def _by_vote(dossier: Dossier) -> Account:
    vote = _vote(dossier)
    explanation = f"The labelled items most like it, listed as leads, are mostly {'fake' if vote > 0 else 'real'}."
    return Account(_VOTE_LOG_ODDS * vote, "wording", explanation, [case.citation for case in dossier.cases])


def _case_quality(dossier: Dossier) -> float:
    """A denial is nearer to a claim than a paraphrase is, so one that differs in any such way covers nothing."""
    nearest, language = dossier.cases[0], dossier.language
    claim, case = (
        read_terms(plain(text)[:PASSAGE_LENGTH], language) for text in (dossier.query, nearest.citation.quote)
    )
    reframed = any(
        cues.has(cue, claim.text, language) != cues.has(cue, case.text, language) for cue in ("negation", "debunk")
    )
    differs = reframed or same_event.missing_names(claim, case) or same_event.unconfirmed_figures(claim, case)
    if differs or cues.is_question(claim.text, language) != cues.is_question(case.text, language):
        return 0.0
    return fmean([max(nearest.similarity, 0), abs(_vote(dossier)), claim.share_in(case)])


@dataclass(frozen=True)
class LLMJudge:
    llm: LLM
    routing: Routing
    strategy: str

    def assess(self, path: Path, dossiers: Sequence[Dossier]) -> list[Assessment]:
        if (self.routing.case_router if path == "cases" else self.routing.evidence_router) == "confidence":
            return [
                Assessment(float(expit(abs(each.log_odds))), each, each.cost, each.error)
                for each in self.reason(path, dossiers)
            ]
        if path == "evidence":
            return self.read_evidence(dossiers)
        fields = [Field(name, _SCALE) for name in _CASE_DIMENSIONS]
        questions = [compose(self.llm, "rgpa/prompts/assess-cases", fields, dossier=each) for each in dossiers]
        return [_assessment(answer, {}) for answer in self.llm.ask(questions)]

    def read_evidence(self, dossiers: Sequence[Dossier]) -> list[Assessment]:
        """The evaluator and the key-evidence extractor in one call. Fragments are picked by letter, so are verbatim."""
        lettered = [_lettered(dossier) for dossier in dossiers]
        questions = []
        for dossier, sentences in zip(dossiers, lettered, strict=True):
            sources: dict[tuple[str | None, str | None], list[tuple[str, str]]] = {}
            for letter, each in sentences.items():
                sources.setdefault((each.url, each.title), []).append((letter, each.quote))
            shown = [({"domain": domain_of(url or ""), "title": title}, own) for (url, title), own in sources.items()]
            fields = [Field(name, _SCALE) for name in (*_CASE_DIMENSIONS, "credibility")]
            fields += [Field(name, (*ascii_uppercase[:_MOST_SENTENCES], _NONE)) for name in _KEYS]
            questions.append(compose(self.llm, "rgpa/prompts/assess-evidence", fields, dossier=dossier, sources=shown))
        assessments = []
        for dossier, sentences, answer in zip(dossiers, lettered, self.llm.ask(questions), strict=True):
            picked = dict.fromkeys(answer.values.get(name) for name in _KEYS)
            dossier.fragments = [sentences[letter] for letter in picked if letter in sentences]
            assessments.append(_assessment(answer, self._given_credibility(dossier, answer)))
        return assessments

    def _given_credibility(self, dossier: Dossier, answer: Answer) -> dict[str, float]:
        """The user's figure for a domain takes the place of the model's."""
        if answer.error:
            return {}
        given = [each.entry.credibility(self.llm.settings.credibility) for each in dossier.documents]
        return {"credibility": fmean(_share(answer, "credibility") if each is None else each for each in given)}

    def reason(self, path: Path, dossiers: Sequence[Dossier]) -> list[Account]:
        return ask_directly(self.llm, path, dossiers, self.strategy)

    def integrate(self, dossiers: Sequence[Dossier]) -> list[Account]:
        routing, spent = self.routing, {}
        if routing.key_evidence:
            unread = [dossier for dossier in dossiers if dossier.documents and dossier.fragments is None]
            spent = dict(zip(map(id, unread), self.read_evidence(unread), strict=True))
        shown = [dossier if routing.key_evidence else replace(dossier, fragments=None) for dossier in dossiers]
        with_expert = routing.use_expert and all(dossier.signal for dossier in dossiers)
        with_patterns = with_expert and routing.pattern_scores and any(_has_patterns(each) for each in dossiers)
        opinions = ask_opinions(
            self.llm,
            "rgpa/prompts/integrated",
            shown,
            with_expert=with_expert,
            with_patterns=with_patterns,
            strategy=self.strategy,
        )
        for opinion, dossier in zip(opinions, shown, strict=True):
            opinion.citations = [*(dossier.fragments or ()), *(case.citation for case in dossier.cases)]
            if earlier := spent.get(id(dossier)):
                opinion.cost, opinion.error = opinion.cost + earlier.cost, opinion.error or earlier.error
        return opinions


def _has_patterns(dossier: Dossier) -> bool:
    patterns = dossier.signal and dossier.signal.patterns
    return bool(patterns) and any(score is not None for _, score in patterns or ())


def _lettered(dossier: Dossier) -> dict[str, Citation]:
    """The documents' sentences, an equal share from each."""
    each_most = max(1, _MOST_SENTENCES // len(dossier.documents))
    sentences = [
        cite(passage.entry, sentence, "related", None)
        for passage in dossier.documents
        for sentence in list(
            filter(without_instructions, (span.of(passage.text) for span in split_sentences(passage.text)))
        )[:each_most]
    ]
    return dict(zip(ascii_uppercase[:_MOST_SENTENCES], sentences, strict=False))


def _share(answer: Answer, dimension: str) -> float:
    return (answer.mean(dimension) - 1) / (len(_SCALE) - 1)


def _assessment(answer: Answer, further: dict[str, float]) -> Assessment:
    if answer.error:
        return Assessment(cost=answer.cost, error=answer.error)
    return Assessment(
        fmean([*(_share(answer, name) for name in _CASE_DIMENSIONS), *further.values()]), cost=answer.cost
    )
