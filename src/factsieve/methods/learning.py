"""How each method learns its scorer, and which unseen items it offers for calibration."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from factsieve import progress
from factsieve.errors import ModelUnavailableError
from factsieve.evaluation.splitting import Split, plan_splits, set_aside
from factsieve.methods.screen import Screen
from factsieve.methods.screen.fitting import fit_screen
from factsieve.methods.wording import Scorer
from factsieve.settings import Settings
from factsieve.types import Item

logger = logging.getLogger(__name__)

_STOP_SHARE = 0.1
_TUNE_SHARE = 0.2


class Round(NamedTuple):
    """A scorer that never saw the split's held-out items. A method's first round gives the model."""

    scorer: Scorer
    split: Split


Learner = Callable[[Sequence[Item], Sequence[Item], Settings, Path], Iterator[Round]]


def _screen(train: Sequence[Item], val: Sequence[Item], settings: Settings, work: Path) -> Iterator[Round]:
    splits = plan_splits(train, val, settings.seed)
    with progress.task("Training", len(splits)) as advance:
        for split in splits:
            yield Round(fit_screen(split.learn, settings.seed), split)
            advance(1)


def _slim(train: Sequence[Item], val: Sequence[Item], settings: Settings, work: Path) -> Iterator[Round]:
    from factsieve.methods.slim.fitting import fit_slim

    learn, tune, held_out = set_aside(train, val, _STOP_SHARE, settings.seed)
    yield Round(fit_slim(learn, tune, settings, work), Split([*learn, *tune], held_out))


def _auto(train: Sequence[Item], val: Sequence[Item], settings: Settings, work: Path) -> Iterator[Round]:
    rounds = None
    try:
        rounds = _with_second_stage(train, val, settings, work) if settings.second_stage else None
    except ModelUnavailableError as error:
        if settings.encoder:
            raise
        logger.warning("%s Training the screen alone.", error)
    yield from rounds or _screen(train, val, settings, work)


def _with_second_stage(
    train: Sequence[Item], val: Sequence[Item], settings: Settings, work: Path
) -> list[Round] | None:
    from factsieve.methods import handover
    from factsieve.methods.cascade import Cascade

    learn, tune, held_out = set_aside(train, val, _TUNE_SHARE, settings.seed)
    screen_scores = fit_screen(learn, settings.seed).score(tune).log_odds
    is_fake = np.array([item.label == "fake" for item in tune])
    if not handover.has_room_to_help(screen_scores, is_fake):
        logger.info("The screen makes too few held-out mistakes to test an encoder on, so it works alone.")
        return None
    from factsieve.methods.slim.fitting import fit_slim

    logger.info("Trying an encoder on what the screen is unsure of. To skip this, use --method screen.")
    slim = fit_slim(learn, tune, settings, work)
    unsure = [tune[at] for at in np.flatnonzero(handover.unsure(screen_scores))]
    blend = handover.fit_handover(screen_scores, slim.score(unsure).log_odds, is_fake)
    if blend is None:
        logger.info("The encoder did not help on held-out items, so the screen works alone.")
        slim.forget()
        return None
    logger.info("The encoder helps, so it will read the items that the screen is least sure of.")
    # The encoder has seen most folds, so there the screen alone, the weaker judge, stands in for the pair.
    unseen = set(map(id, held_out))
    return [
        Round(Cascade(cast(Screen, screen), slim, blend), split)
        if unseen.issuperset(map(id, split.held_out)) or split.learn is train
        else Round(screen, split)
        for screen, split in _screen(train, val, settings, work)
    ]


LEARNERS: dict[str, Learner] = {"auto": _auto, "screen": _screen, "slim": _slim}
