"""Choosing the items to calibrate on, so that whatever scores one never saw it or a near-duplicate of it."""

import logging
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import fisher_exact

from factsieve.errors import InputError
from factsieve.evaluation.duplicates import duplicate_groups, fingerprints
from factsieve.evaluation.separation import UNKNOWN, Separation, SplitBy, separate
from factsieve.evaluation.trials import are_fake
from factsieve.types import Item

logger = logging.getLogger(__name__)

FOLDS = 5
_SIGNIFICANCE = 0.02
_FEWEST_TO_CALIBRATE, _ENOUGH_HELD_OUT = 100, 10_000
# A fold that learns from less than this share of the rows says little about the model that learns from all.
_LEAST_SHARE_LEARNED = 0.3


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

    def only_in(self, train: Sequence[Item], part: NDArray[np.bool_]) -> list[Item]:
        """One row of each group that has no row outside `part`."""
        rows = self.from_train
        return [train[row] for row in rows[~np.isin(self.groups[rows], self.groups[~part])].tolist()]


def plan_splits(
    train: Sequence[Item], val: Sequence[Item], seed: int, by: SplitBy | None = None, *, every_fold: bool = False
) -> list[Split]:
    """First all of `train` against `val`; then folds of `train`, until enough is held out.

    Each group of near-duplicates is held out once, so that copies do not pass for independent trials.
    With `every_fold`, each training row is kept from exactly one fold, even if it cannot be held out there.
    """
    separation = separate(train, val, by) if by else None
    val = separation.val if separation else val
    distinct = _distinct(train, val, seed)
    if repeats := len(val) - len(distinct.from_val):
        logger.info("%d validation rows repeat other rows and are left out of calibration.", repeats)
    splits = [Split(train, distinct.from_val)]
    for fold in _folds_apart(train, distinct, separation, seed, every_fold) if separation else _folds(train, distinct):
        splits.append(fold)
        if not every_fold and sum(len(split.held_out) for split in splits) >= _ENOUGH_HELD_OUT:
            break
    return splits


def set_aside(
    train: Sequence[Item], val: Sequence[Item], share: float, seed: int, by: SplitBy | None = None
) -> tuple[list[Item], list[Item], list[Item]]:
    """For a model too costly to train once per fold: items to learn from, to make choices on, and to calibrate on.

    The second are a `share` of `train`. The third are `val` and, if that is small, the first fold of `train`.
    """
    if by:
        return _set_apart(train, separate(train, val, by), share, seed)
    distinct = _distinct(train, val, seed)
    rows, held_out = distinct.from_train, distinct.from_val
    calibrating = rows[:0] if _is_enough(held_out) else rows[::FOLDS]
    rest = rows[~np.isin(rows, calibrating)]
    tuning = rest[np.linspace(0, len(rest) - 1, max(2, round(share * len(rows)))).astype(int)]
    learn = distinct.without(train, np.concatenate([calibrating, tuning]))
    return learn, [train[row] for row in tuning], [*held_out, *(train[row] for row in calibrating)]


def _folds(train: Sequence[Item], distinct: _Distinct) -> Iterator[Split]:
    for fold in range(FOLDS):
        rows = distinct.from_train[fold::FOLDS]
        yield Split(distinct.without(train, rows), [train[row] for row in rows])


def _folds_apart(
    train: Sequence[Item], distinct: _Distinct, separation: Separation, seed: int, every_fold: bool
) -> Iterator[Split]:
    parts = separation.parts(np.full(len(train), True), FOLDS, seed)
    by_date = separation.by == "date"
    for part in range(parts.max() + 1):
        inside = parts == part
        learned = parts > part if by_date and not every_fold else ~inside
        split = Split(_chosen(train, learned | (parts == UNKNOWN)), distinct.only_in(train, inside))
        if not part:
            _require_both_labels(separation, *split)
        elif by_date and every_fold:
            split = Split(split.learn, [])  # it learned from later rows
        elif by_date and np.mean(parts[parts != UNKNOWN] > part) < _LEAST_SHARE_LEARNED:
            return
        if _has_both_labels(split.learn):
            yield split
    if every_fold and separation.unknown:
        yield Split(_chosen(train, parts != UNKNOWN), [])


def _set_apart(
    train: Sequence[Item], separation: Separation, share: float, seed: int
) -> tuple[list[Item], list[Item], list[Item]]:
    distinct = _distinct(train, separation.val, seed)
    held_out, rest = distinct.from_val, np.full(len(train), True)
    if not _is_enough(held_out):
        rest = separation.parts(rest, FOLDS, seed) != 0
        held_out = [*held_out, *distinct.only_in(train, ~rest)]
    tuning = separation.parts(rest, max(2, round(rest.mean() / share)), seed) == 0
    learn, tune = _chosen(train, rest & ~tuning), distinct.only_in(train, tuning)
    _require_both_labels(separation, learn, tune, held_out)
    return learn, tune, held_out


def _chosen(train: Sequence[Item], wanted: NDArray[np.bool_]) -> list[Item]:
    return list(compress(train, wanted))


def _require_both_labels(separation: Separation, *sides: Sequence[Item]) -> None:
    if not all(map(_has_both_labels, sides)):
        raise separation.refusal(
            f"one side would lack fake or real rows. Add distinct rows of both labels across {separation.by}s"
        )


def _has_both_labels(items: Sequence[Item]) -> bool:
    return len({item.label for item in items}) == 2


def _is_enough(held_out: Sequence[Item]) -> bool:
    return len(held_out) >= _FEWEST_TO_CALIBRATE and _has_both_labels(held_out)


def _distinct(train: Sequence[Item], val: Sequence[Item], seed: int) -> _Distinct:
    items = [*train, *val]
    groups = _groups([item.content for item in items])
    random = np.random.default_rng(seed)
    # Training rows come first, so a validation row stands for its group only if training has none of it.
    order = np.concatenate([random.permutation(len(train)), len(train) + random.permutation(len(val))])
    chosen = order[np.sort(np.unique(groups[order], return_index=True)[1])]
    is_fake = are_fake(items)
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
