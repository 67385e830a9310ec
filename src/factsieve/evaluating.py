"""Measuring a model, a library or both on labelled items."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from factsieve import progress
from factsieve.assembly import choose_method
from factsieve.checker import Checker
from factsieve.errors import FactsieveError, InputError
from factsieve.evaluation.breakdown import Breakdown
from factsieve.evaluation.report import Explanations, Report
from factsieve.evaluation.results import Results
from factsieve.evaluation.trials import blinded, random_rows
from factsieve.model import Model
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_labelled
from factsieve.runtime.llm import GivenLLM, Usage, llm_for, open_llm
from factsieve.settings import Settings, settings_with
from factsieve.sources import GivenLibrary, as_sources, open_sources
from factsieve.types import Item

logger = logging.getLogger(__name__)

_QUERY_CHARACTERS = 2000
_BULK = {"explanation": "", "claims": (), "citations": (), "highlights": (), "route": ()}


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
    stress: bool = False,
    explanations: bool = False,
    details: bool = False,
    settings: Settings | None = None,
    **overrides: Any,
) -> Report:
    """Check the items of `test`, each as of its own date, and compare the results with their labels.

    The home folder is ignored, so that a run repeats. `limit` takes a seeded random subset.
    For the shares `remove_evidence` and `replace_evidence` of them, a search finds nothing, or another item's evidence.
    `stress` and `explanations` add those reports; the setting `judge` names an LLM to score explanations.
    `details` keeps what `write_report` needs.
    Other keywords, such as `max_error` and `fake_rate`, are settings.
    """
    settings = settings_with(settings, overrides, use_home=False)
    cases, evidence = as_sources(cases), as_sources(evidence)
    if model is None and library is False and not (cases or evidence or llm or settings.llm):
        raise InputError("There is nothing to evaluate. Give --model, --cases, --evidence or --llm.")
    items = _load(test, columns, limit, settings.seed)
    loaded = model if model is None or isinstance(model, Model) else Model.load(model, settings.precision)
    method = choose_method(method, loaded.card if loaded else None, with_sources=bool(cases or evidence or library))
    searched = open_sources(library, cases, evidence, columns, settings).searched
    if remove_evidence or replace_evidence:
        if not (searched and searched.holds("evidence")):
            raise InputError("There is no evidence to remove or replace. Give it with --evidence.")
        from factsieve.library.degraded import Degraded

        others = [item.content[:_QUERY_CHARACTERS] for item in items]
        searched = Degraded(searched, settings, remove_evidence, replace_evidence, others)
    checker = Checker(loaded, searched or False, llm, method=method, as_of="item", settings=settings)
    judge = llm_for("judge", settings)
    private_sources = bool(searched and searched.holds_private()) or _has_private_examples(loaded)
    if judge and judge.is_remote and private_sources:
        raise InputError("Explanations may quote private sources, so their judge has to be a local LLM.")
    repeats = checker.model.count_repeats(items) if checker.model else None
    if repeats:
        logger.warning("%d of %d test items repeat training items, which flatters the scores.", repeats, len(items))

    results, breakdown, verdicts = Results(items), Breakdown(), []
    if not checker.llm:
        # Code and networks load on first use, which would make the first of several models look slow.
        checker.check(blinded(items[0]))
    if searched:
        from factsieve.runtime.encoders import forget_vectors

        forget_vectors()  # or each later model would look fast
    checker.announce(len(items))
    usage = checker.llm.usage if checker.llm else Usage()
    before, started = replace(usage), time.perf_counter()
    with progress.task("Evaluating", len(items)) as advance:
        for row, verdict in enumerate(checker.stream(map(blinded, items))):
            results.add(row, verdict)
            if label := items[row].label:
                breakdown.add(verdict, label)
            if explanations or judge or stress:
                verdicts.append(verdict if explanations or judge else verdict.model_copy(update=_BULK))
            advance(1)
    seconds = time.perf_counter() - started
    if results.errors == len(items):
        raise FactsieveError(f"No item could be checked. {results.first_error}")
    if results.errors:
        logger.warning("%d items could not be checked, and count as wrong. %s", results.errors, results.first_error)

    report = Report(
        **dict(results.metrics()),
        model=model.id if isinstance(model, Model) else None if model is None else str(model),
        method=checker.method,
        items_per_second=len(items) / seconds if seconds else None,
        llm_calls_per_item=(usage.asked - before.asked) / len(items),
        routes=breakdown.routes,
        patterns=breakdown.patterns,
        errors=results.errors,
        repeats_of_training=repeats,
    )
    if details:
        inputs = [Path(each) for each in (test, model, library, *cases, *evidence) if isinstance(each, str | Path)]
        name = Path(test).name if isinstance(test, str | Path) else None
        report.details = results.details(name, inputs, private_sources=private_sources)
    labelled = [item for item in items if item.label]
    theirs = [verdict for row, verdict in enumerate(verdicts) if items[row].label]
    if explanations or judge:
        from factsieve.probing.explanations import delete_highlights, judge_explanations, share_of_quotes_verified

        report.explanations = Explanations(
            quotes_verified=share_of_quotes_verified(verdicts, searched, usage.dropped_quotes - before.dropped_quotes),
            deletion=delete_highlights(checker, labelled, theirs, settings.seed),
            judge=judge.name if judge else None,
            criteria=judge_explanations(judge, labelled, theirs) if judge else {},
        )
    if stress:
        from factsieve.probing import stress as stressing

        generator = llm_for("generator", settings) or checker.llm or open_llm(settings, llm)
        report.stress = stressing.stress(checker, labelled, theirs, generator, settings.seed)
    return report


def _has_private_examples(model: Model | None) -> bool:
    examples = getattr(model and model.scorer, "examples", None)
    return bool(examples and any(each.private for each in examples.examples))


def _load(test: Source, columns: Columns, limit: int | None, seed: int) -> list[Item]:
    if limit is not None and limit < 1:
        raise InputError("The limit must be at least 1.")
    items = load_labelled(test, columns)
    if not any(item.label or item.rating for item in items):
        raise InputError("No test row has a label, so there is nothing to compare the results with.")
    return items if limit is None else [items[row] for row in random_rows(len(items), limit, seed)]
