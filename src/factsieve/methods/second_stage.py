"""Giving a screen an encoder for the items that it is unsure of."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from factsieve import progress
from factsieve.errors import InputError, ModelUnavailableError
from factsieve.evaluation.splitting import Split, set_aside
from factsieve.evaluation.trials import are_fake
from factsieve.methods.blend import Scores
from factsieve.methods.cascade import Cascade, Handover
from factsieve.methods.handover import NARROW_SHARE, WIDE_SHARE, fit_handover, mistakes_to_mend, unsure
from factsieve.methods.resources import Resources
from factsieve.methods.rounds import Round
from factsieve.methods.screen import Screen
from factsieve.methods.screen.fitting import fit_screen
from factsieve.methods.wording import Scored
from factsieve.types import Item

logger = logging.getLogger(__name__)

_TUNE_SHARE = 0.2
# With fewer mistakes to mend, no gain could be told from chance, and the work would be wasted.
_FEWEST_MISTAKES_IN_FOLDS, _FEWEST_MISTAKES_SET_ASIDE = 50, 20

_TOO_FEW_MISTAKES = "The screen makes too few held-out mistakes to test an encoder on, so it works alone."
_TRYING = "Trying an encoder beside the screen. To skip this, use --set second_stage=false."
_NO_ROOM = "An encoder could not read enough of the rows to be tested, so the screen works alone."
_NO_HELP = "The encoder did not help on held-out items, so the screen works alone."
_HELPS = "The encoder helps on held-out items, so it is kept."


class Paired(NamedTuple):
    cascade: Cascade
    log_odds: list[Scores]
    """Of each fold's held-out items."""


def fine_tunes(resources: Resources) -> bool:
    """A frozen encoder would learn from the rows as they are, and so undo any hardening."""
    return bool(resources.hardener or resources.settings.model_fields_set & {"epochs", "learning_rate", "batch_size"})


def with_frozen_encoder(screens: list[Round], resources: Resources, work: Path) -> list[Round] | None:
    (final, whole, _), folds = screens[0], screens[1:]
    scores = [fold.scorer.score(fold.split.held_out).log_odds for fold in folds]
    paired = pair_with_frozen(cast(Screen, final), [each.split for each in screens], scores, resources, work)
    if not paired:
        return None
    return [
        Round(paired.cascade, whole),
        *(fold._replace(scored=Scored(each, [], [])) for fold, each in zip(folds, paired.log_odds, strict=True)),
    ]


def pair_with_frozen(
    final: Screen,
    splits: Sequence[Split],
    scores: Sequence[Scores],
    resources: Resources,
    work: Path,
    shares: Sequence[float] = (NARROW_SHARE, WIDE_SHARE),
) -> Paired | None:
    """`final` learned from the first split. The others are folds, and `scores` their own screens' scores.

    Each fold gets a head of its own, and a blend that was fitted on the other folds.
    """
    train, folds = splits[0].learn, splits[1:]
    held_out = [item for fold in folds for item in fold.held_out]
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.held_out) for fold in folds])
    screen, is_fake = np.concatenate(scores), are_fake(held_out)
    if mistakes_to_mend(screen, is_fake) < _FEWEST_MISTAKES_IN_FOLDS:
        logger.info(_TOO_FEW_MISTAKES)
        return None
    from factsieve.methods.slim.frozen import Frozen, affordable_rows

    room = affordable_rows(train, resources.budget)
    # If not all rows fit, half of the room is for rows at random, or some fold's head would have none to learn from.
    most = min(room / max(len(splits[0].held_out), 1), 1 if len(train) <= room else room / 2 / len(held_out))
    shares = [min(share, most) for share in shares]
    if shares[-1] < NARROW_SHARE or not resources.budget.has_room_for("an encoder"):
        logger.info(_NO_ROOM)
        return None
    logger.info(_TRYING)
    handed = np.flatnonzero(unsure(screen, shares[-1]))
    rows = _first_then_shuffled([held_out[at] for at in handed], train, resources.settings.seed)
    try:
        frozen = Frozen(rows[:room], resources.settings, work, resources.budget.deadline())
    except ModelUnavailableError as error:
        if resources.settings.encoder:
            raise
        logger.warning("%s The screen works alone.", error)
        return None
    if frozen.reached < len(handed):
        logger.info(_NO_ROOM)
        return None
    encoder = np.full(len(held_out), np.nan)
    with progress.task("Fitting the encoder's heads", len(folds)) as advance:
        for number, fold in enumerate(folds):
            if len(inside := handed[fold_of[handed] == number]) and (head := frozen.fit_head(fold.learn)):
                encoder[inside] = frozen.score(head, [held_out[at] for at in inside])
            advance(1)
    if not (overall := fit_handover(screen, encoder, is_fake, shares)) or not (head := frozen.fit_head(train)):
        logger.info(_NO_HELP)
        return None
    logger.info(_HELPS)

    def out_of_fold(own: NDArray[np.bool_]) -> Scores:
        fitted = overall if own.all() else fit_handover(screen[~own], encoder[~own], is_fake[~own], shares)
        if not fitted:
            return screen[own]
        return Handover(unsure_below=overall.unsure_below, blend=fitted.blend).of(screen[own], encoder[own])

    cascade = Cascade(final, frozen.scorer(head), overall)
    return Paired(cascade, [out_of_fold(fold_of == number) for number in range(len(folds))])


def with_tuned_encoder(
    screens: list[Round], penalty: float, train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path
) -> list[Round] | None:
    settings, vote_weight = resources.settings, cast(Screen, screens[0].scorer).vote_weight or None
    try:
        learn, tune, held_out = set_aside(train, val, _TUNE_SHARE, settings.seed, settings.split_by)
    except InputError:
        logger.info("Too few rows can be set aside to test an encoder on, so the screen works alone.")
        return None
    screen = fit_screen(resources.hardened(learn), settings.seed, penalty, vote_weight=vote_weight).score(tune).log_odds
    if mistakes_to_mend(screen, are_fake(tune)) < _FEWEST_MISTAKES_SET_ASIDE:
        logger.info(_TOO_FEW_MISTAKES)
        return None
    from factsieve.methods.slim.fitting import fit_slim

    if not resources.budget.has_room_for("an encoder"):
        return None
    logger.info(_TRYING)
    slim = fit_slim(resources.hardened(learn), tune, settings, work, resources.budget)
    handed, encoder = np.flatnonzero(unsure(screen)), np.full(len(tune), np.nan)
    second = slim.score([tune[at] for at in handed])
    encoder[handed] = second.log_odds
    encoder[handed[list(second.unread)]] = np.nan
    if not (handover := fit_handover(screen, encoder, are_fake(tune))):
        logger.info(_NO_HELP)
        slim.forget()
        return None
    logger.info(_HELPS)
    # The encoder has seen most folds, so there the screen alone, the weaker judge, stands in for the pair.
    unseen = set(map(id, held_out))
    return [
        Round(Cascade(cast(Screen, scorer), slim, handover), split)
        if unseen.issuperset(map(id, split.held_out)) or split.learn is train
        else Round(scorer, split)
        for scorer, split, _ in screens
    ]


def _first_then_shuffled(first: list[Item], items: Sequence[Item], seed: int) -> list[Item]:
    taken = set(map(id, first))
    shuffled = (items[at] for at in np.random.default_rng(seed).permutation(len(items)))
    return [*first, *(item for item in shuffled if id(item) not in taken)]
