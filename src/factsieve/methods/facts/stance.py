"""The embedded judge: an entailment model, chosen by language."""

from collections.abc import Sequence
from typing import NamedTuple

from factsieve.runtime import encoders
from factsieve.settings import Settings
from factsieve.text.cues import LEXICON
from factsieve.text.language import ENGLISH


class Inference(NamedTuple):
    premise: str
    hypothesis: str
    language: str


class Odds(NamedTuple):
    """Log-odds that the premise entails the hypothesis, and that it contradicts it."""

    entails: float
    contradicts: float


def covers(language: str) -> bool:
    """Without a list of its negations and denials, a language's stance cannot be trusted."""
    return language in LEXICON


def weigh(inferences: Sequence[Inference], settings: Settings) -> dict[Inference, Odds]:
    by_model: dict[str, list[Inference]] = {}
    for inference in dict.fromkeys(inferences):
        english = inference.language == ENGLISH
        model = settings.stance_model if english else settings.stance_model_multilingual
        by_model.setdefault(model, []).append(inference)
    return {
        inference: Odds(*odds)
        for model, group in by_model.items()
        for inference, odds in zip(
            group,
            encoders.entailment(model, [each[:2] for each in group], settings.precision).tolist(),
            strict=True,
        )
    }
