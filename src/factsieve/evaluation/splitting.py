"""Choosing the items to calibrate on, so that whatever scores one never saw it or a near-duplicate of it."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import fisher_exact

from factsieve.errors import InputError
from factsieve.evaluation.duplicates import duplicate_groups, fingerprints
from factsieve.types import Item

logger = logging.getLogger(__name__)

FOLDS = 5
_SIGNIFICANCE = 0.02
_ENOUGH_HELD_OUT = 10_000


class Split(NamedTuple):
    learn: Sequence[Item]
    held_out: Sequence[Item]


def plan_splits(train: Sequence[Item], val: Sequence[Item], seed: int) -> list[Split]:
    """First all of `train` against `val`; then folds of `train`, until enough is held out.

    Each group of near-duplicates is held out once, so that copies do not pass for independent trials.
    """
    items = [*train, *val]
    groups = _groups([item.content for item in items])
    random = np.random.default_rng(seed)
    # Training rows come first, so a validation row stands for its group only if training has none of it.
    order = np.concatenate([random.permutation(len(train)), len(train) + random.permutation(len(val))])
    chosen = order[np.sort(np.unique(groups[order], return_index=True)[1])]
    is_fake = np.array([item.label == "fake" for item in items])
    from_train, from_val = chosen[chosen < len(train)], chosen[chosen >= len(train)]

    fakes, reals = is_fake[from_train].sum(), (~is_fake[from_train]).sum()
    if min(fakes, reals) < FOLDS:
        raise InputError(
            f"Too few rows to train on: {fakes} distinct fake and {reals} distinct real. "
            f"It takes at least {FOLDS} of each, and hundreds to be useful."
        )
    if repeats := len(val) - len(from_val):
        logger.info("%d validation rows repeat other rows and are left out of calibration.", repeats)

    splits = [Split(train, [items[row] for row in from_val])]
    by_label = from_train[np.argsort(is_fake[from_train], kind="stable")]
    for fold in range(FOLDS):
        if fold and sum(len(split.held_out) for split in splits) >= _ENOUGH_HELD_OUT:
            break
        rows = by_label[fold::FOLDS]
        others = np.flatnonzero(~np.isin(groups[: len(train)], groups[rows])).tolist()
        splits.append(Split([train[row] for row in others], [train[row] for row in rows]))
    return splits


def val_is_harder(wrong_in_val: NDArray[np.bool_], wrong_in_folds: NDArray[np.bool_]) -> bool:
    """Whether `val` has clearly more mistakes, as later or differently sourced items often do."""
    table = [np.bincount(wrong, minlength=2) for wrong in (wrong_in_folds, wrong_in_val)]
    return bool(fisher_exact(table, alternative="greater").pvalue < _SIGNIFICANCE)


def _groups(texts: Sequence[str]) -> NDArray[np.integer]:
    near, exact = duplicate_groups(texts), np.unique(fingerprints(texts), return_inverse=True)[1]
    if near.max() >= exact.max() / 4:
        return near
    logger.warning(
        "Most rows are variations of a few texts. Only exact copies were kept together, "
        "so the scores and the error bound hold only for more such variations."
    )
    return exact
