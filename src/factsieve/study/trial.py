"""One view, one share, one seed: trained, then measured."""

import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from factsieve.checker import Checker
from factsieve.methods.slim.information import shannon_score
from factsieve.methods.slim.scorer import Slim
from factsieve.model import Model
from factsieve.runtime.network import count_tokens
from factsieve.settings import Settings
from factsieve.training import train
from factsieve.types import Item, Label, Outcome


class Trial(BaseModel):
    view: str
    keep: float | None
    seed: int
    tokens: float
    shannon: float
    items_per_second: float
    """Through the checker, extraction and explanations included, with no word vectors cached."""
    verdicts: list[Outcome | None]
    leanings: list[Label | None]
    p_fake: list[float | None]


def run_trial(
    examples: Sequence[Item], val: Sequence[Item], test: Sequence[Item], settings: Settings, folder: Path
) -> Trial:
    train(examples, folder, val=val or None, method="slim", force=True, settings=settings)
    model = Model.load(folder, settings.precision)
    slim = model.scorer
    assert isinstance(slim, Slim)
    checker = Checker(model, library=False, settings=settings)
    checker.check(examples[0])  # loading is not what is timed
    started = time.perf_counter()
    verdicts = checker.check_many(test)
    seconds = time.perf_counter() - started

    view, texts = slim.extractor.view, [slim.extractor.extract(item).text for item in test]
    return Trial(
        view=view.name,
        keep=view.keep if view.uses_keep else None,
        seed=settings.seed,
        tokens=statistics.fmean(count_tokens(slim.network.tokenizer, texts)),
        shannon=statistics.fmean(shannon_score(text, item.text) for text, item in zip(texts, test, strict=True)),
        items_per_second=len(test) / seconds,
        verdicts=[verdict.verdict for verdict in verdicts],
        leanings=[verdict.leaning for verdict in verdicts],
        p_fake=[verdict.p_fake for verdict in verdicts],
    )
