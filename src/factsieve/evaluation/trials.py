"""What training and evaluating both need in order to try a pipeline on labelled items."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from factsieve.types import Item


def random_rows(count: int, most: int, seed: int) -> NDArray[np.int64]:
    """Up to `most` positions, in order. They are random because files are often sorted by label."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def are_fake(items: Iterable[Item]) -> NDArray[np.bool_]:
    return np.array([item.label == "fake" for item in items], bool)


def blinded(item: Item) -> Item:
    return item.model_copy(update={"label": None, "rating": None})
