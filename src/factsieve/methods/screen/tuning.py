"""Screens whose nearest training items vote, where held-out items show a gain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from factsieve import progress
from factsieve.evaluation.splitting import Split
from factsieve.evaluation.trials import are_fake
from factsieve.methods.blend import fit_blend
from factsieve.methods.resources import Resources
from factsieve.methods.screen.fitting import fit_screen
from factsieve.methods.screen.neighbours import NO_NEIGHBOURS
from factsieve.methods.screen.scorer import Screen


class _Trial(NamedTuple):
    alone: np.ndarray
    votes: np.ndarray
    is_fake: np.ndarray


def fit_screens(splits: Sequence[Split], resources: Resources, penalty: float) -> list[Screen]:
    """One for each split. A fold's votes are weighed on the other folds, and the first split's on all of them."""
    settings, screens = resources.settings, []
    with progress.task("Training the screen", len(splits)) as advance:
        for split in splits:
            voting = 0.0 if settings.neighbours else None
            screens.append(fit_screen(resources.hardened(split.learn), settings.seed, penalty, vote_weight=voting))
            advance(1)
    trials = [_trial(screen, split) for screen, split in zip(screens[1:], splits[1:], strict=True)]
    if not (overall := _weight(trials)):
        return [replace(screen, neighbours=NO_NEIGHBOURS) for screen in screens]
    weights = [overall, *(_weight(trials[:at] + trials[at + 1 :] or trials) for at in range(len(trials)))]
    return [replace(screen, vote_weight=weight) for screen, weight in zip(screens, weights, strict=True)]


def _trial(screen: Screen, split: Split) -> _Trial:
    alone, with_votes = (replace(screen, vote_weight=weight).score(split.held_out).log_odds for weight in (0.0, 1.0))
    return _Trial(alone, with_votes - alone, are_fake(split.held_out))


def _weight(trials: Sequence[_Trial]) -> float:
    blend = fit_blend(*map(np.concatenate, zip(*trials, strict=True)))
    return blend.second / blend.first if blend and blend.first > 0 else 0.0
