"""How far an item's passages, read together, contradict it. The expert's frozen vectors cannot tell."""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from factsieve.library.index import titled
from factsieve.methods.blend import Blend, Scores, fit_blend
from factsieve.methods.facts import stance
from factsieve.methods.resources import Resources
from factsieve.methods.rgpa.reading import Reading, passage_text
from factsieve.methods.rounds import in_steps
from factsieve.settings import Settings
from factsieve.text.sentences import cut_to_bytes
from factsieve.text.words import plain

logger = logging.getLogger(__name__)

_MAX_GAP = 0.3
_PASSAGE_BYTES, _PREMISE_BYTES, _CLAIM_BYTES = 450, 1100, 600
_MOST_TO_FIT_ON, _FEWEST_TO_FIT_ON = 300, 40


def contradiction(readings: Sequence[Reading], settings: Settings) -> Scores:
    """The log-odds of contradiction less those of entailment; 0 where there is nothing to read."""
    asked = [*map(_inference, readings)]
    odds = stance.weigh([each for each in asked if each], settings)
    return np.array([odds[each].contradicts - odds[each].entails if each else 0.0 for each in asked])


def stance_models(settings: Settings) -> list[str]:
    return [settings.stance_model, settings.stance_model_multilingual]


def try_contradiction(
    held_out: Sequence[Sequence[int]],
    readings: Sequence[Reading],
    log_odds: Scores,
    is_fake: NDArray[np.bool_],
    resources: Resources,
) -> tuple[Blend, dict[int, float]] | None:
    """Given each split's rows: how to add it to `log_odds`, if that helps, and its value on rows left to calibrate on.

    Reading is slow, so those are a sample.
    """
    settings, random = resources.settings, np.random.default_rng(resources.settings.seed)
    rows = [row for own in held_out for row in random.permutation(own).tolist()]
    count = min(_MOST_TO_FIT_ON, len(rows) // 3)
    fit_on, rest = rows[len(rows) - count :], rows[: len(rows) - count][: max(settings.routed_sample, count)]
    if sum(bool(_inference(readings[row])) for row in fit_on) < _FEWEST_TO_FIT_ON:
        return None
    if not resources.budget.has_room_for("the entailment model on the passages"):
        return None

    def read(some: list[int]) -> list[float]:
        return in_steps(
            "Weighing the passages",
            [readings[row] for row in some],
            lambda each: contradiction(each, settings).tolist(),
            deadline=resources.budget.deadline(0.7),
        )

    blend = fit_blend(log_odds[fit_on], np.array(read(fit_on)), is_fake[fit_on])
    logger.info("The entailment model %s to the expert on held-out items.", "adds" if blend else "adds nothing")
    if not blend:
        return None
    if len(values := read(rest)) < len(rest):
        logger.warning(
            "The time budget left %d of %d items to tune and calibrate the expert on.", len(values), len(rest)
        )
    # By chance a weak network can get a negative weight, which would turn its highlights round.
    return blend.model_copy(update={"first": max(blend.first, 0.0)}), dict(zip(rest, values, strict=False))


def _inference(reading: Reading) -> stance.Inference | None:
    """An article is no hypothesis, and of a long passage only the excerpt is read."""
    if not reading.passages or len(reading.text.encode()) > _CLAIM_BYTES or not stance.covers(reading.language):
        return None
    parts = [
        passage_text(passage) if len(passage.text.encode()) <= _PASSAGE_BYTES else titled(passage.entry.title, quote)
        for passage, quote in zip(reading.passages, reading.quotes, strict=True)
        if passage.closeness >= reading.passages[0].closeness - _MAX_GAP
    ]
    premise = " ".join(cut_to_bytes(plain(part), _PASSAGE_BYTES) for part in parts)
    return stance.Inference(cut_to_bytes(premise, _PREMISE_BYTES), reading.text, reading.language)
