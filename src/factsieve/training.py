"""Training a model from labelled items."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.assembly import ASKING, SEARCHING, gather_resources
from factsieve.errors import InputError
from factsieve.evaluation.calibration import Calibration, HeldOut, fewest_verdicts
from factsieve.evaluation.card import Card
from factsieve.evaluation.duplicates import fingerprints
from factsieve.evaluation.guard import Guard
from factsieve.evaluation.metrics import measure
from factsieve.evaluation.profile import Profile
from factsieve.evaluation.report import Metrics
from factsieve.evaluation.separation import announce_split
from factsieve.evaluation.splitting import val_is_harder
from factsieve.evaluation.trials import as_sources, blinded, random_rows, settings_with
from factsieve.methods.blend import Trust
from factsieve.methods.budget import Budget
from factsieve.methods.learning import LEARNERS
from factsieve.methods.resources import Resources
from factsieve.methods.rounds import Round, in_steps
from factsieve.methods.wording import Consulting, Scorer, has_wording
from factsieve.model import Model
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_entries, load_labelled
from factsieve.runtime.llm import GivenLLM, llm_for, open_llm
from factsieve.settings import Settings
from factsieve.sources import GivenLibrary, open_sources
from factsieve.storage.model_folder import check_destination
from factsieve.text.claims import has_claim
from factsieve.types import Item

logger = logging.getLogger(__name__)

_FEWEST_EVIDENCE_VERDICTS = 100
_VOTES = "The nearest training items vote too. For that, the folder holds hashes of the rare n-grams that they share."


class _Fitted(NamedTuple):
    scorer: Scorer
    guard: Guard
    held_out: list[Item]
    scores: HeldOut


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
        logger.info("Expect a minute for the screen, and up to %g in all if more stages are tried.", budget.minutes)
    fitted = _fit(LEARNERS[method](examples, validation, resources, work), needs_claim=method in ASKING)
    with_library = method == "auto" and resources.library is not None
    left, evidence_scores = _route(fitted, resources) if with_library else (np.arange(len(fitted.held_out)), None)
    wording_scores = fitted.scores.subset(left)
    calibration = Calibration.fit(wording_scores, settings.max_error, settings.fake_rate)
    trust, llm_scores = _validate_llm(fitted, left, calibration, resources) if method == "auto" else (None, None)
    _warn_of_missing_verdicts(calibration, wording_scores)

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
        held_out=_measure(calibration, wording_scores),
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


def _fit(rounds: Iterable[Round], *, needs_claim: bool) -> _Fitted:
    """The first round gives the model; every round gives scores of items that its own scorer never saw."""
    final = None
    held_out: list[Item] = []
    scores, measures = [], []
    for scorer, (learn, unseen), known in rounds:
        profile = Profile.fit([item.content for item in learn])
        final = final or (scorer, profile)
        scored = known or scorer.score(unseen)
        read = [at for at in range(len(unseen)) if at not in scored.unread]
        held_out += [unseen[at] for at in read]
        scores.append(scored.log_odds[read])
        measures.append(profile.measure([unseen[at].content for at in read]))
    assert final
    scorer, profile = final
    log_odds, is_fake = np.concatenate(scores), np.array([item.label == "fake" for item in held_out])
    if len(set(is_fake)) < 2:
        raise InputError("The held-out rows that the method can read are not of both labels. Add rows.")
    in_val, wrong = len(scores[0]), (log_odds > 0) != is_fake
    if val_is_harder(wrong[:in_val], wrong[in_val:]) and len(set(is_fake[:in_val])) == 2:
        logger.warning("The validation rows are harder than the training rows, so they alone set the thresholds.")
        held_out, log_odds, is_fake = held_out[:in_val], log_odds[:in_val], is_fake[:in_val]
    guard = Guard(profile, np.vstack(measures)[: len(held_out)], log_odds)
    answerable = guard.passed_held_out()
    if needs_claim:
        answerable &= np.array([has_claim(item.content) for item in held_out])
    return _Fitted(scorer, guard, held_out, HeldOut(log_odds, is_fake, answerable, is_fake.mean()))


def _route(fitted: _Fitted, resources: Resources) -> tuple[NDArray[np.int64], HeldOut | None]:
    """Send held-out items through the library first, so that each route is calibrated on what reaches it.

    Returns the rows that are left to wording, and the scores of those that evidence decided.
    """
    from factsieve.methods.facts import Router

    assert resources.library
    settings = resources.settings
    rows = random_rows(len(fitted.held_out), settings.routed_sample, settings.seed)
    rows = np.random.default_rng(settings.seed).permutation(rows)  # so that any first part is a fair sample
    items, judge = [blinded(fitted.held_out[row]) for row in rows], Router(resources.library, settings).judge
    findings = in_steps(
        "Checking held-out items against the library", items, judge, deadline=resources.budget.deadline(0.95)
    )
    if len(findings) < len(rows):
        logger.warning(
            "The time budget left %d of %d items to calibrate on. More give more verdicts.", len(findings), len(rows)
        )
        rows = rows[: len(findings)]
    left = rows[[not finding.final for finding in findings]]
    strengths = {
        row: finding.score
        for row, finding in zip(rows, findings, strict=True)
        if finding.basis == "evidence" and finding.verdict != "unverified" and finding.score is not None
    }
    if len(strengths) < _FEWEST_EVIDENCE_VERDICTS:
        if resources.has_evidence:
            logger.warning(
                "Evidence decided only %d held-out items, too few to calibrate: its verdicts claim no error bound.",
                len(strengths),
            )
        return left, None
    is_fake = fitted.scores.is_fake[list(strengths)]
    return left, HeldOut(np.array([*strengths.values()]), is_fake, np.ones_like(is_fake), fitted.scores.fake_rate)


def _validate_llm(
    fitted: _Fitted, left: NDArray[np.int64], calibration: Calibration, resources: Resources
) -> tuple[Trust | None, HeldOut | None]:
    if not resources.llm:
        return None, None
    from factsieve.methods.llm.validation import validate

    decided = (calibration.decide(fitted.scores.scores) != 0) & fitted.scores.answerable
    private = np.array([resources.keeps_back(item.private) for item in fitted.held_out])
    unsure = left[~(decided | private | fitted.guard.unfamiliar_held_out())[left]]
    scores = replace(fitted.scores.subset(unsure), answerable=np.full(len(unsure), True))
    return validate([fitted.held_out[row] for row in unsure], scores, resources)


def _notes(scorer: Scorer, trust: Trust | None, resources: Resources) -> list[str]:
    return [
        *(scorer.notes if isinstance(scorer, Consulting) else ()),
        *([_VOTES] if getattr(getattr(scorer, "screen", scorer), "vote_weight", 0) else ()),
        *([trust.note] if trust else ()),
        *([resources.hardener.note] if resources.hardener else ()),
    ]


def _measure(calibration: Calibration, held_out: HeldOut) -> Metrics:
    def signs(is_fake: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.where(is_fake, 1, -1)

    p_fake = calibration.probability(held_out.scores)
    verdicts = calibration.decide(held_out.scores) * held_out.answerable
    return measure(signs(held_out.is_fake), signs(p_fake > 0.5), verdicts, p_fake)


def _warn_of_missing_verdicts(calibration: Calibration, held_out: HeldOut) -> None:
    thresholds = {"fake": calibration.fake_threshold, "real": calibration.real_threshold}
    if missing := [label for label, threshold in thresholds.items() if threshold is None]:
        logger.warning(
            "Too little data, or too weak a signal, to keep errors within %g%%: "
            "wording will call nothing %s and give only a leaning. "
            "There were %d held-out items, and each kind of verdict needs at least %d. "
            "Add labelled rows or raise --max-error.",
            calibration.max_error * 100,
            " or ".join(missing),
            len(held_out.scores),
            fewest_verdicts(calibration.max_error),
        )
