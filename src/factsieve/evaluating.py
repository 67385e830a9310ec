"""Measuring a model, a library or both on labelled items."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from factsieve import progress
from factsieve.assembly import choose_method
from factsieve.checker import Checker
from factsieve.errors import FactsieveError, InputError
from factsieve.evaluation.breakdown import Breakdown
from factsieve.evaluation.metrics import SIGNS, measure
from factsieve.evaluation.report import Report
from factsieve.evaluation.trials import as_sources, blinded, random_rows, settings_with
from factsieve.model import Model
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_labelled
from factsieve.runtime.llm import GivenLLM
from factsieve.settings import Settings
from factsieve.sources import GivenLibrary, open_sources
from factsieve.types import Item

logger = logging.getLogger(__name__)

_QUERY_CHARACTERS = 2000


def evaluate(
    test: Source,
    *,
    model: Model | str | Path | None = None,
    method: str | None = None,
    library: GivenLibrary = False,
    llm: GivenLLM = None,
    cases: Sequence[str | Path] = (),
    evidence: Sequence[str | Path] = (),
    columns: Columns = USUAL_COLUMNS,
    limit: int | None = None,
    remove_evidence: float = 0.0,
    replace_evidence: float = 0.0,
    settings: Settings | None = None,
    **overrides: Any,
) -> Report:
    """Check the items of `test`, each as of its own date, and compare the results with their labels.

    The home folder is ignored, so that a run repeats. `limit` takes a seeded random subset.
    For the shares `remove_evidence` and `replace_evidence` of them, a search finds nothing, or another item's evidence.
    Other keywords, such as `max_error` and `fake_rate`, are settings.
    """
    settings = settings_with(settings, overrides, use_home=False)
    cases, evidence = as_sources(cases), as_sources(evidence)
    if model is None and library is False and not (cases or evidence or llm or settings.llm):
        raise InputError("There is nothing to evaluate. Give --model, --cases, --evidence or --llm.")
    items = _load(test, columns, limit, settings.seed)
    loaded = model if model is None or isinstance(model, Model) else Model.load(model, settings.precision)
    method = choose_method(method, loaded, with_sources=bool(cases or evidence or library))
    searched = open_sources(library, cases, evidence, columns, settings).searched
    if remove_evidence or replace_evidence:
        if not (searched and searched.holds("evidence")):
            raise InputError("There is no evidence to remove or replace. Give it with --evidence.")
        from factsieve.library.degraded import Degraded

        others = [item.content[:_QUERY_CHARACTERS] for item in items]
        searched = Degraded(searched, settings, remove_evidence, replace_evidence, others)
    checker = Checker(loaded, searched or False, llm, method=method, as_of="item", settings=settings)
    repeats = checker.model.count_repeats(items) if checker.model else None
    if repeats:
        logger.warning("%d of %d test items repeat training items, which flatters the scores.", repeats, len(items))

    leanings, verdicts, p_fake = [], [], []
    errors: list[str] = []
    breakdown, asked_before = Breakdown(), checker.llm.usage.asked if checker.llm else 0
    started = time.perf_counter()
    results = checker.stream([blinded(item) for item in items])
    with progress.task("Evaluating", len(items)) as advance:
        for item, result in zip(items, results, strict=True):
            leanings.append(SIGNS[result.leaning])
            verdicts.append(SIGNS[result.verdict])
            p_fake.append(result.p_fake)
            if result.error:
                errors.append(result.error)
            if item.label:
                breakdown.add(result, item.label)
            advance(1)
    seconds = time.perf_counter() - started
    if len(errors) == len(items):
        raise FactsieveError(f"No item could be checked. {errors[0]}")
    if errors:
        logger.warning("%d items could not be checked, and count as wrong. %s", len(errors), errors[0])

    labels = np.array([SIGNS[item.label] for item in items])
    return Report(
        **dict(measure(labels, np.array(leanings), np.array(verdicts), np.array(p_fake, np.float64))),
        model=model.id if isinstance(model, Model) else None if model is None else str(model),
        method=checker.method,
        items_per_second=len(items) / seconds if seconds else None,
        llm_calls_per_item=(checker.llm.usage.asked - asked_before) / len(items) if checker.llm else 0,
        routes=breakdown.routes,
        patterns=breakdown.patterns,
        errors=len(errors),
        repeats_of_training=repeats,
    )


def _load(test: Source, columns: Columns, limit: int | None, seed: int) -> list[Item]:
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
    items = load_labelled(test, columns)
    if not any(item.label or item.rating for item in items):
        raise InputError("No test row has a label, so there is nothing to compare the results with.")
    return items if limit is None else [items[row] for row in random_rows(len(items), limit, seed)]
