"""Training a model from labelled items."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve import progress
from factsieve.errors import InputError
from factsieve.evaluation.calibration import Calibration, HeldOut, fewest_verdicts
from factsieve.evaluation.card import Card
from factsieve.evaluation.duplicates import fingerprints
from factsieve.evaluation.guard import Guard
from factsieve.evaluation.metrics import measure
from factsieve.evaluation.profile import Profile
from factsieve.evaluation.report import Metrics
from factsieve.evaluation.splitting import val_is_harder
from factsieve.evaluation.trials import as_sources, blinded, random_rows, settings_with
from factsieve.methods.learning import LEARNERS, Round
from factsieve.methods.wording import Scorer, has_wording
from factsieve.model import Model
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_labelled
from factsieve.settings import Settings
from factsieve.storage.model_folder import check_destination
from factsieve.text.claims import has_claim
from factsieve.types import Item, Kind

logger = logging.getLogger(__name__)

_MOST_ROUTED = 1500
_FEWEST_EVIDENCE_VERDICTS = 100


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
    method: str = "auto",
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
    sources: dict[Kind, Sequence[str | Path]] = {"case": as_sources(cases), "evidence": as_sources(evidence)}
    check_destination(folder, force=force, inputs=_paths(train, val, *sources["case"], *sources["evidence"]))
    with_library = method == "auto" and any(sources.values())
    if any(sources.values()) and not with_library:
        logger.warning("The method '%s' never searches a library, so the cases and evidence go unused.", method)

    examples = _load_examples(train, columns)
    _require_both_labels(examples)
    validation = [] if val is None else _load_examples(val, columns)
    # An interrupted run leaves its checkpoints here, and the same command picks them up.
    work = folder.resolve().with_name(f".{folder.resolve().name}.training")
    fitted = _fit(LEARNERS[method](examples, validation, settings, work), needs_claim=method == "auto")
    wording_scores, evidence_scores = (
        _scores_by_route(fitted, sources, columns, settings) if with_library else (fitted.scores, None)
    )
    calibration = Calibration.fit(wording_scores, settings.max_error, settings.fake_rate)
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
    )
    seen = np.unique(fingerprints([item.content for item in examples]))
    Model(card, fitted.scorer, fitted.guard, wording_scores, evidence_scores, seen).save(folder, force=force)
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
    for scorer, (learn, unseen) in rounds:
        profile = Profile.fit([item.content for item in learn])
        final = final or (scorer, profile)
        scored = scorer.score(unseen)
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


def _scores_by_route(
    fitted: _Fitted, sources: dict[Kind, Sequence[str | Path]], columns: Columns, settings: Settings
) -> tuple[HeldOut, HeldOut | None]:
    """Send held-out items through the library first, so that each route is calibrated on what reaches it."""
    from factsieve.library import Library
    from factsieve.methods.facts import Router

    rows = random_rows(len(fitted.held_out), _MOST_ROUTED, settings.seed)
    library = Library.temporary(settings=settings)
    for kind, paths in sources.items():
        if paths:
            library.add(paths, kind, columns)
    router = Router(library, settings)
    findings = []
    with progress.task("Checking held-out items against the library", len(rows)) as advance:
        for batch in np.array_split(rows, max(1, len(rows) // 32)):
            findings += router.judge([blinded(fitted.held_out[row]) for row in batch])
            advance(len(batch))

    wording = fitted.scores.subset(rows[[not finding.final for finding in findings]])
    strengths = {
        row: finding.score
        for row, finding in zip(rows, findings, strict=True)
        if finding.basis == "evidence" and finding.verdict != "unverified" and finding.score is not None
    }
    if len(strengths) < _FEWEST_EVIDENCE_VERDICTS:
        if sources["evidence"]:
            logger.warning(
                "Evidence decided only %d held-out items, too few to calibrate: its verdicts claim no error bound.",
                len(strengths),
            )
        return wording, None
    is_fake = fitted.scores.is_fake[list(strengths)]
    return wording, HeldOut(np.array([*strengths.values()]), is_fake, np.ones_like(is_fake), wording.fake_rate)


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
