"""Running a study's trials, each kept on disk as it ends."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from factsieve.errors import InputError
from factsieve.evaluation.splitting import plan_splits
from factsieve.methods.slim.defaults import layers_for_full_text
from factsieve.methods.slim.views import Extractor, View
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_labelled
from factsieve.settings import Settings, settings_with
from factsieve.storage.atomic import staged_file
from factsieve.study.plots import draw
from factsieve.study.summary import Study, summarise
from factsieve.study.trial import Trial, run_trial
from factsieve.types import Item

logger = logging.getLogger(__name__)

VIEWS = ("keywords", "pos", "ner", "title", "keywords+title", "lead+title")
SHARES = (0.1, 0.2, 0.3)
_TRIALS = "trials"
_DECIDING = {"seed", "encoder", "encoder_layers", "epochs", "batch_size", "learning_rate", "precision"}


def study(
    train: Source,
    out: str | Path,
    *,
    val: Source | None = None,
    test: Source | None = None,
    views: Sequence[str] = VIEWS,
    shares: Sequence[float] = SHARES,
    seeds: Sequence[int] = (0,),
    columns: Columns = USUAL_COLUMNS,
    settings: Settings | None = None,
    **overrides: Any,
) -> Study:
    """Train and measure each view beside `full`. Finished trials in `out` are not run again."""
    settings, folder = settings_with(settings, overrides, use_home=True), Path(out).expanduser()
    if folder.exists() and not (folder / _TRIALS).is_dir() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a study. Name a new folder.")
    examples, validation, measured = (_labelled(source, columns) for source in (train, val, test))
    if not measured:
        examples, measured = (list(part) for part in plan_splits(examples, [], 0)[1])
    if not settings.encoder and not settings.encoder_layers:
        # Left to itself each trial would keep as many layers as it can afford, and views could not be compared.
        settings = settings.model_copy(update={"encoder_layers": layers_for_full_text(examples, settings.epochs)})

    plan = _plan(settings, views, shares, seeds, examples)
    data = repr([[(i.title, i.author, i.text, i.label) for i in part] for part in (examples, validation, measured)])
    digest = hashlib.sha256(data.encode()).hexdigest()
    (folder / _TRIALS).mkdir(parents=True, exist_ok=True)
    trials = []
    for number, (name, chosen) in enumerate(plan.items(), start=1):
        recipe = repr((digest, View.from_settings(chosen), chosen.model_dump(include=_DECIDING)))
        record = folder / _TRIALS / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}.json"
        logger.info("Trial %d of %d: %s%s", number, len(plan), name, " (done)" if record.exists() else "")
        if not record.exists():
            trial = run_trial(examples, validation, measured, chosen, folder / "models" / record.stem)
            with staged_file(record) as staged:
                staged.write_text(trial.model_dump_json(), encoding="utf-8")
        trials.append(Trial.model_validate_json(record.read_bytes()))

    result = summarise(trials, [item.label == "fake" for item in measured])
    for file, text in (("study.md", result.markdown()), ("study.json", result.model_dump_json(indent=2))):
        with staged_file(folder / file) as staged:
            staged.write_text(text + "\n", encoding="utf-8")
    draw(result, folder)
    return result


def _labelled(source: Source | None, columns: Columns) -> list[Item]:
    return [] if source is None else [item for item in load_labelled(source, columns) if item.label]


def _plan(
    settings: Settings,
    views: Sequence[str],
    shares: Sequence[float],
    seeds: Sequence[int],
    examples: list[Item],
) -> dict[str, Settings]:
    """Every trial by name. A view that these items cannot serve is left out before anything is trained."""
    plan = {}
    for asked in ("full", *views):
        view = View.from_settings(settings.model_copy(update={"view": asked}))
        if problem := Extractor(view, settings.precision).cannot_serve(examples):
            logger.warning("%s Leaving out '%s'.", problem, view.name)
            continue
        for keep in shares if view.uses_keep else [1.0]:
            for seed in seeds:
                name = f"{view.name}{f'-{keep:g}' if view.uses_keep else ''}-seed{seed}"
                plan[name] = settings_with(settings, {"view": view.name, "keep": keep, "seed": seed}, use_home=False)
    if not any(chosen.view == "full" for chosen in plan.values()):
        raise InputError("A study needs items with a text, and at least one seed.")
    return plan
