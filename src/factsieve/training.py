"""Training a model from labelled items."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from factsieve.assembly import ASKING, SEARCHING, gather_resources
from factsieve.errors import InputError
from factsieve.evaluation.calibration import Calibration
from factsieve.evaluation.card import Card
from factsieve.evaluation.duplicates import fingerprints
from factsieve.evaluation.separation import announce_split
from factsieve.methods.blend import Trust
from factsieve.methods.budget import Budget
from factsieve.methods.held_out import (
    fit_rounds,
    measure_held_out,
    route_held_out,
    validate_llm,
    warn_of_missing_verdicts,
)
from factsieve.methods.learning import LEARNERS
from factsieve.methods.resources import Resources
from factsieve.methods.wording import Consulting, Scorer, has_wording
from factsieve.model import Model
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_entries, load_labelled
from factsieve.runtime.llm import GivenLLM, llm_for, open_llm
from factsieve.settings import Settings, settings_with
from factsieve.sources import GivenLibrary, as_sources, open_sources
from factsieve.storage.model_folder import check_destination
from factsieve.types import Item

logger = logging.getLogger(__name__)

_VOTES = "The nearest training items vote too. For that, the folder holds hashes of the rare n-grams that they share."


def train(
    train: Source,
    out: str | PathLike[str],
    *,
    val: Source | None = None,
    real_news: Source | None = None,
    method: str = "auto",
    library: GivenLibrary = False,
    llm: GivenLLM = None,
    columns: Columns = USUAL_COLUMNS,
    cases: Sequence[str | Path] = (),
    evidence: Sequence[str | Path] = (),
    force: bool = False,
    settings: Settings | None = None,
    **overrides: Any,
) -> Model:
    """Learn from `train`, fit the error budget and write the model to the folder `out`.

    `val` is only calibrated on. Other keywords, such as `max_error` and `seed`, are settings.
    """
    if method not in LEARNERS:
        raise InputError(f"Cannot train the method '{method}'. Choose from: {', '.join(LEARNERS)}.")
    settings = settings_with(settings, overrides, use_home=True)
    folder = Path(out).expanduser()
    cases, evidence = as_sources(cases), as_sources(evidence)
    check_destination(folder, force=force, inputs=_paths(train, val, real_news, *cases, *evidence))
    searches = method in SEARCHING
    if (cases or evidence or library) and not searches:
        logger.warning("The method '%s' never searches a library, so the cases and evidence go unused.", method)

    examples = _load_examples(train, columns)
    _require_both_labels(examples)
    validation = [] if val is None else _load_examples(val, columns)
    split_notes = announce_split(examples, validation, settings.split_by)
    # An interrupted run leaves its checkpoints here, and the same command picks them up.
    work = folder.resolve().with_name(f".{folder.resolve().name}.training")
    opened = open_llm(settings, llm) if method in ASKING or settings.harden else None
    searched = open_sources(library, cases, evidence, columns, settings).searched if searches else None
    resources = replace(gather_resources(settings, searched, opened), training=True)
    if real_news is not None:
        resources = replace(resources, real_news=_load_real_news(real_news, columns, method))
    _keep_private_rows_here(method, [*examples, *validation, *resources.real_news], resources)
    if settings.harden:
        resources = _hardening(method, examples, resources)
    resources = replace(resources, budget=(budget := Budget.of(method, settings)))
    if budget.minutes and method == "auto":
        further = ", and the LLM's calls on top" if opened else ""
        logger.info(
            "Expect a minute for the screen, and up to %g in all if more stages are tried%s.",
            max(budget.minutes, 1),
            further,
        )
    fitted = fit_rounds(
        LEARNERS[method](examples, validation, resources, work), validation, needs_claim=method in ASKING
    )
    with_library = method == "auto" and resources.library is not None
    left, evidence_scores = (
        route_held_out(fitted, resources) if with_library else (np.arange(len(fitted.held_out)), None)
    )
    wording_scores = fitted.scores.subset(left)
    calibration = Calibration.fit(wording_scores, settings.max_error, settings.fake_rate)
    trust, llm_scores = validate_llm(fitted, left, calibration, resources) if method == "auto" else (None, None)
    warn_of_missing_verdicts(calibration, wording_scores)

    fake_rows = sum(item.label == "fake" for item in examples)
    card = Card(
        method=method,
        scorer=fitted.scorer.name,
        max_error=calibration.max_error,
        fake_rate=calibration.fake_rate,
        seed=settings.seed,
        trained_on=[path.name for path in _paths(train)],
        fake_rows=fake_rows,
        real_rows=len(examples) - fake_rows,
        with_library=with_library,
        held_out=measure_held_out(calibration, wording_scores),
        notes=split_notes + _notes(fitted.scorer, trust, resources),
    )
    seen = np.unique(fingerprints([item.content for item in examples]))
    model = Model(card, fitted.scorer, fitted.guard, wording_scores, evidence_scores, seen, trust, llm_scores)
    model.save(folder, force=force)
    shutil.rmtree(work, ignore_errors=True)
    return Model.load(folder, settings.precision)


def _paths(*sources: Source | None) -> list[Path]:
    return [Path(source) for source in sources if isinstance(source, str | Path)]


def _load_examples(source: Source, columns: Columns) -> list[Item]:
    labelled = [item for item in load_labelled(source, columns) if item.label]
    examples = [item for item in labelled if has_wording(item.content)]
    if len(examples) < len(labelled):
        logger.warning("Rows with no letter or digit, left out: %d.", len(labelled) - len(examples))
    return examples


def _load_real_news(source: Source, columns: Columns, method: str) -> list[Item]:
    if method != "llm-gan":
        raise InputError("--real-news is what the generator forges from, and needs --method llm-gan.")
    return [item.model_copy(update={"label": "real"}) for item in load_entries(source, columns, "evidence")]


def _keep_private_rows_here(method: str, rows: Sequence[Item], resources: Resources) -> None:
    """`auto` and hardening pass over private rows. The other methods that use an LLM need every row."""
    settings = resources.settings
    if method in ASKING and method != "auto" and any(row.private for row in rows):
        helpers = [llm_for("generator", settings), llm_for("reflector", settings)] if method == "llm-gan" else []
        if any(llm and llm.is_remote for llm in (resources.llm, *helpers)):
            raise InputError(f"The method '{method}' shows its LLM the rows, and some are private. Use a local LLM.")


def _hardening(method: str, examples: Sequence[Item], resources: Resources) -> Resources:
    from factsieve.methods.llm_gan.hardening import Hardener

    if method.startswith("llm"):
        raise InputError(f"--harden is for the models that learn from wording, which '{method}' does not.")
    generator = llm_for("generator", resources.settings) or resources.llm
    return replace(resources, hardener=Hardener(examples, resources.settings, generator))


def _require_both_labels(examples: Sequence[Item]) -> None:
    labels = {item.label for item in examples}
    if not labels:
        raise InputError("No training row is labelled fake or real.")
    if len(labels) == 1:
        raise InputError(f"Every training row is labelled {labels.pop()}. Training needs both fake and real rows.")


def _notes(scorer: Scorer, trust: Trust | None, resources: Resources) -> list[str]:
    return [
        *(scorer.notes if isinstance(scorer, Consulting) else ()),
        *([_VOTES] if getattr(getattr(scorer, "screen", scorer), "vote_weight", 0) else ()),
        *([trust.note] if trust else ()),
        *([resources.hardener.note] if resources.hardener else ()),
    ]
