"""Choosing the items to calibrate on, so that whatever scores one never saw it or a near-duplicate of it."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.errors import InputError
from factsieve.evaluation.duplicates import duplicate_groups, fingerprints
from factsieve.types import Item

logger = logging.getLogger(__name__)

FOLDS = 5
_ENOUGH_OF_EACH_LABEL_IN_VAL = 400
_MOST_OUT_OF_FOLD = 10_000


class Split(NamedTuple):
    learn: Sequence[Item]
    held_out: Sequence[Item]


def plan_splits(train: Sequence[Item], val: Sequence[Item], seed: int) -> list[Split]:
    """First all of `train` against `val`; then, unless `val` is large enough alone, folds of `train`.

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

    fakes, reals = _count_labels(is_fake[from_train])
    if min(fakes, reals) < FOLDS:
        raise InputError(
            f"Too few rows to train on: {fakes} distinct fake and {reals} distinct real. "
            f"It takes at least {FOLDS} of each, and hundreds to be useful."
        )
    if repeats := len(val) - len(from_val):
        logger.info("%d validation rows repeat other rows and are left out of calibration.", repeats)

    splits = [Split(train, [items[row] for row in from_val])]
    if min(_count_labels(is_fake[from_val])) >= _ENOUGH_OF_EACH_LABEL_IN_VAL:
        return splits
    by_label = from_train[np.argsort(is_fake[from_train], kind="stable")]
    for fold in range(FOLDS):
        rows = by_label[fold::FOLDS]
        others = np.flatnonzero(~np.isin(groups[: len(train)], groups[rows]))
        splits.append(Split([train[row] for row in others], [train[row] for row in rows]))
        if sum(len(split.held_out) for split in splits) >= _MOST_OUT_OF_FOLD:
            break
    return splits


def _count_labels(is_fake: NDArray[np.bool_]) -> tuple[int, int]:
    return int(is_fake.sum()), int((~is_fake).sum())


def _groups(texts: Sequence[str]) -> NDArray[np.integer]:
    near, exact = duplicate_groups(texts), np.unique(fingerprints(texts), return_inverse=True)[1]
    if near.max() >= exact.max() / 4:
        return near
    logger.warning(
        "Most rows are variations of a few texts. Only exact copies were kept together, "
        "so the scores and the error bound hold only for more such variations."
    )
    return exact
