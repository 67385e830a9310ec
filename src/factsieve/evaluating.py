"""Measuring a model, a library or both on labelled items."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from factsieve import progress
from factsieve.checker import Checker
from factsieve.errors import InputError
from factsieve.evaluation.metrics import SIGNS, measure
from factsieve.evaluation.report import Report
from factsieve.evaluation.trials import as_sources, blinded, random_rows, settings_with
from factsieve.model import Model
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_labelled
from factsieve.settings import Settings
from factsieve.types import Item

if TYPE_CHECKING:
    from factsieve.library import Library

logger = logging.getLogger(__name__)


def evaluate(
    test: Source,
    *,
    model: Model | str | Path | None = None,
    method: str | None = None,
    cases: Sequence[str | Path] = (),
    evidence: Sequence[str | Path] = (),
    columns: Columns = USUAL_COLUMNS,
    limit: int | None = None,
    settings: Settings | None = None,
    **overrides: Any,
) -> Report:
    """Check the items of `test`, each as of its own date, and compare the results with their labels.

    The home folder is ignored, so that a run repeats. `limit` takes a seeded random subset.
    Other keywords, such as `max_error` and `fake_rate`, are settings.
    """
    settings = settings_with(settings, overrides, use_home=False)
    cases, evidence = as_sources(cases), as_sources(evidence)
    if model is None and not cases and not evidence:
        raise InputError("There is nothing to evaluate. Give --model, --cases or --evidence.")
    items = _load(test, columns, limit, settings.seed)
    checker = Checker(
        model=model,
        library=_empty_library(settings) if cases or evidence else False,
        method=method,
        cases=cases,
        evidence=evidence,
        columns=columns,
        as_of="item",
        settings=settings,
    )
    repeats = checker.model.count_repeats(items) if checker.model else None
    if repeats:
        logger.warning("%d of %d test items repeat training items, which flatters the scores.", repeats, len(items))

    leanings, verdicts, p_fake = [], [], []
    errors = llm_calls = 0
    questions = [blinded(item) for item in items]
    started = time.perf_counter()
    with progress.task("Evaluating", len(items)) as advance:
        for result in checker.stream(questions):
            leanings.append(SIGNS[result.leaning])
            verdicts.append(SIGNS[result.verdict])
            p_fake.append(result.p_fake)
            errors += result.error is not None
            llm_calls += result.cost.llm_calls
            advance(1)
    seconds = time.perf_counter() - started

    labels = np.array([SIGNS[item.label] for item in items])
    return Report(
        **dict(measure(labels, np.array(leanings), np.array(verdicts), np.array(p_fake, np.float64))),
        model=model.id if isinstance(model, Model) else None if model is None else str(model),
        method=checker.method,
        items_per_second=len(items) / seconds if seconds else None,
        llm_calls_per_item=llm_calls / len(items),
        errors=errors,
        repeats_of_training=repeats,
    )


def _load(test: Source, columns: Columns, limit: int | None, seed: int) -> list[Item]:
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
    items = load_labelled(test, columns)
    if not any(item.label or item.rating for item in items):
        raise InputError("No test row has a label, so there is nothing to compare the results with.")
    return items if limit is None else [items[row] for row in random_rows(len(items), limit, seed)]


def _empty_library(settings: Settings) -> "Library":
    from factsieve.library import Library

    return Library.temporary(settings=settings)
