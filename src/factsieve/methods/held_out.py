"""The scores of items that a model never saw, route by route: what its thresholds are fitted on."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.errors import InputError
from factsieve.evaluation.calibration import Calibration, HeldOut, fewest_verdicts
from factsieve.evaluation.guard import Guard
from factsieve.evaluation.metrics import measure
from factsieve.evaluation.profile import Profile
from factsieve.evaluation.report import Metrics
from factsieve.evaluation.splitting import val_is_harder
from factsieve.evaluation.trials import are_fake, blinded, random_rows
from factsieve.methods.blend import Trust
from factsieve.methods.resources import Resources
from factsieve.methods.rounds import Round, in_steps
from factsieve.methods.wording import Scorer
from factsieve.text.claims import has_claim
from factsieve.types import Item

logger = logging.getLogger(__name__)

_FEWEST_EVIDENCE_VERDICTS = 100


class Fitted(NamedTuple):
    scorer: Scorer
    guard: Guard
    held_out: list[Item]
    scores: HeldOut


def fit_rounds(rounds: Iterable[Round], val: Sequence[Item], *, needs_claim: bool) -> Fitted:
    """The first round gives the model; every round gives scores of items that its own scorer never saw.

    Those of `val` come first.
    """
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
    log_odds, is_fake = np.concatenate(scores), are_fake(held_out)
    if len(set(is_fake)) < 2:
        raise InputError("The held-out rows that the method can read are not of both labels. Add rows.")
    val_ids = set(map(id, val))
    in_val, wrong = sum(id(item) in val_ids for item in held_out), (log_odds > 0) != is_fake
    if val_is_harder(wrong[:in_val], wrong[in_val:]) and len(set(is_fake[:in_val])) == 2:
        logger.warning("The validation rows are harder than the training rows, so they alone set the thresholds.")
        held_out, log_odds, is_fake = held_out[:in_val], log_odds[:in_val], is_fake[:in_val]
    guard = Guard(profile, np.vstack(measures)[: len(held_out)], log_odds)
    answerable = guard.passed_held_out()
    if needs_claim:
        answerable &= np.array([has_claim(item.content) for item in held_out])
    return Fitted(scorer, guard, held_out, HeldOut(log_odds, is_fake, answerable, is_fake.mean()))


def route_held_out(fitted: Fitted, resources: Resources) -> tuple[NDArray[np.int64], HeldOut | None]:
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


def validate_llm(
    fitted: Fitted, left: NDArray[np.int64], calibration: Calibration, resources: Resources
) -> tuple[Trust | None, HeldOut | None]:
    if not resources.llm:
        return None, None
    from factsieve.methods.llm.validation import validate

    decided = (calibration.decide(fitted.scores.scores) != 0) & fitted.scores.answerable
    private = np.array([resources.keeps_back(item.private) for item in fitted.held_out])
    unsure = left[~(decided | private | fitted.guard.unfamiliar_held_out())[left]]
    scores = replace(fitted.scores.subset(unsure), answerable=np.full(len(unsure), True))
    return validate([fitted.held_out[row] for row in unsure], scores, resources)


def measure_held_out(calibration: Calibration, held_out: HeldOut) -> Metrics:
    def signs(is_fake: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.where(is_fake, 1, -1)

    p_fake = calibration.probability(held_out.scores)
    verdicts = calibration.decide(held_out.scores) * held_out.answerable
    return measure(signs(held_out.is_fake), signs(p_fake > 0.5), verdicts, p_fake)


def warn_of_missing_verdicts(calibration: Calibration, held_out: HeldOut) -> None:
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
