"""The three patterns: their descriptions, their pseudo-labels, and whether the expert's scores follow those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.methods.dossier import Dossier
from factsieve.methods.facts import stance
from factsieve.methods.prompting import compose
from factsieve.runtime.llm import LLM, Answer, Field
from factsieve.settings import Settings
from factsieve.text.language import ENGLISH
from factsieve.text.sentences import cut_to_bytes
from factsieve.types import Cost, Patterns

NAMES = tuple(Patterns.model_fields)
# Model-written. A multilingual encoder places them beside text in any language.
FIXED_DESCRIPTIONS = [
    ["Shocking, urgent and emotional words press the reader to act.", "A sober report names its sources and figures."],
    ["A sweeping conclusion is drawn from an anecdote or a coincidence.", "Causes and effects follow step by step."],
    ["It promises a miracle or a plot that defies common knowledge.", "It tells of ordinary, plausible events."],
]
_DEVIANT = [
    "This text is sensational and alarming.",
    "This text jumps to an exaggerated conclusion.",
    "This text is absurd and implausible.",
]
_TAIL = 0.25
_PREMISE_BYTES = 600
_VALUES = {"deviant": -1.0, "absent": 0.0, "normal": 1.0}
_CLAIMS = [Field(f"claim_{number}", words=20) for number in (1, 2, 3)]
_LEAST_AGREEMENT = 0.3
_SIGNIFICANCE = 0.01


class Description(NamedTuple):
    claims: list[str]
    patterns: list[str]
    cost: Cost
    error: str | None


def describe(llm: LLM, dossiers: Sequence[Dossier]) -> list[Description]:
    """Each item's sub-claims, and what it is like under each pattern. The prompt holds no label."""
    fields = [*_CLAIMS, *(Field(name, words=20) for name in NAMES)]
    return [
        Description(
            [claim for field in _CLAIMS if (claim := answer.values.get(field.name))],
            [answer.values.get(name, "") for name in NAMES],
            answer.cost,
            answer.error,
        )
        for answer in llm.ask([compose(llm, "rgpa/prompts/describe", fields, dossier=each) for each in dossiers])
    ]


def label_by_llm(llm: LLM, dossiers: Sequence[Dossier]) -> NDArray[np.float64]:
    """From -1 to 1 for each item and pattern; NaN where the call failed."""
    fields = [Field(name, tuple(_VALUES)) for name in NAMES]
    answers = llm.ask([compose(llm, "rgpa/prompts/label-patterns", fields, dossier=each) for each in dossiers])
    return np.array([[_expected(answer, name) for name in NAMES] for answer in answers])


def _expected(answer: Answer, name: str) -> float:
    if answer.error:
        return np.nan
    chances = answer.chances.get(name) or {answer.values[name]: 1.0}
    return sum(_VALUES[choice] * chance for choice, chance in chances.items())


def weigh_by_entailment(dossiers: Sequence[Dossier], settings: Settings, english: bool) -> NDArray[np.float64]:
    """For each item and pattern, how much more the text contradicts that it is deviant than it entails it."""
    language = ENGLISH if english else "several"  # one model for all items, so that their labels compare
    premises = [cut_to_bytes(dossier.query, _PREMISE_BYTES) for dossier in dossiers]
    asked = [[stance.Inference(premise, deviant, language) for deviant in _DEVIANT] for premise in premises]
    odds = stance.weigh([inference for row in asked for inference in row], settings)
    return np.array([[odds[each].contradicts - odds[each].entails for each in row] for row in asked])


def label_by_rank(leads: NDArray[np.float64]) -> NDArray[np.float64]:
    """The quarters at either end. An entailment model finds some charges true of nearly any text."""
    low, high = np.quantile(leads, [_TAIL, 1 - _TAIL], axis=0)
    return np.select([leads < np.minimum(low, 0), leads > high], [-1.0, 1.0], 0.0)


class Agreement(NamedTuple):
    correlation: float
    items: int
    shown: bool


def agreement(scores: NDArray[np.float64], labels: NDArray[np.float64]) -> Agreement:
    """Spearman's correlation of one pattern's held-out scores with its pseudo-labels, where there are any."""
    from scipy.stats import spearmanr

    known = ~np.isnan(labels)
    if len(set(labels[known])) < 2 or len(set(scores[known])) < 2 or known.sum() < 3:
        return Agreement(0.0, int(known.sum()), shown=False)
    correlation, p_value = spearmanr(scores[known], labels[known])
    shown = bool(correlation >= _LEAST_AGREEMENT and p_value < _SIGNIFICANCE)
    return Agreement(float(correlation), int(known.sum()), shown)
