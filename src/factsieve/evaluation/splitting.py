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


class _Distinct(NamedTuple):
    groups: NDArray[np.integer]
    """Of near-duplicates, for each training row."""
    from_train: NDArray[np.int64]
    """One row of each group, shuffled and then sorted by label, so that every nth row is a fair sample."""
    from_val: list[Item]

    def without(self, train: Sequence[Item], rows: NDArray[np.int64]) -> list[Item]:
        return [train[row] for row in np.flatnonzero(~np.isin(self.groups, self.groups[rows])).tolist()]


def plan_splits(train: Sequence[Item], val: Sequence[Item], seed: int, *, every_fold: bool = False) -> list[Split]:
    """First all of `train` against `val`; then folds of `train`, until enough is held out.

    Each group of near-duplicates is held out once, so that copies do not pass for independent trials.
    """
    distinct = _distinct(train, val, seed)
    if repeats := len(val) - len(distinct.from_val):
        logger.info("%d validation rows repeat other rows and are left out of calibration.", repeats)
    splits = [Split(train, distinct.from_val)]
    for fold in range(FOLDS):
        if fold and not every_fold and sum(len(split.held_out) for split in splits) >= _ENOUGH_HELD_OUT:
            break
        rows = distinct.from_train[fold::FOLDS]
        splits.append(Split(distinct.without(train, rows), [train[row] for row in rows]))
    return splits


def set_aside(
    train: Sequence[Item], val: Sequence[Item], share: float, seed: int
) -> tuple[list[Item], list[Item], list[Item]]:
    """For a model too costly to train once per fold: items to learn from, to make choices on, and to calibrate on.

    The second are a `share` of `train`. The third are `val`, or failing that a fold of `train`.
    """
    distinct = _distinct(train, val, seed)
    rows, held_out = distinct.from_train, distinct.from_val
    calibrating = rows[:0] if _has_both_labels(held_out) else rows[::FOLDS]
    rest = rows[~np.isin(rows, calibrating)]
    tuning = rest[np.linspace(0, len(rest) - 1, max(2, round(share * len(rows)))).astype(int)]
    learn = distinct.without(train, np.concatenate([calibrating, tuning]))
    return learn, [train[row] for row in tuning], [train[row] for row in calibrating] or held_out


def _has_both_labels(items: Sequence[Item]) -> bool:
    return len({item.label for item in items}) == 2


def _distinct(train: Sequence[Item], val: Sequence[Item], seed: int) -> _Distinct:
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
    by_label = from_train[np.argsort(is_fake[from_train], kind="stable")]
    return _Distinct(groups[: len(train)], by_label, [items[row] for row in from_val])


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
