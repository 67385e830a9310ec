"""The nearest fake and the nearest real training item, by the rare n-grams that they share with a text.

A linear model adds up n-grams one by one. This notices that many of them come from the same story.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from factsieve.methods.screen.ngrams import FAMILY_BITS, FEATURES, SHAPES
from factsieve.text.kernels import kernel

_COMMONEST = 1 / 30
_MOST_ITEMS, _MOST_POSTINGS = 50_000, 30_000_000


class Neighbours(NamedTuple):
    """Holds no n-gram that only one row has, and no common one, so an item's own names and its joints are missing."""

    features: NDArray[np.int32]
    starts: NDArray[np.int64]
    """Where each feature's holders begin, then where the last one's end."""
    holders: NDArray[np.int32]
    scales: NDArray[np.float32]
    """What brings each item to unit length; negative for a real one."""

    def checked(self) -> Neighbours:
        """Compiled code checks no index, and a model may be a stranger's."""
        alike = all(np.ndim(ours) == 1 for ours in self) and _types(self) == _types(NO_NEIGHBOURS)
        inside = alike and len(self.scales) and ((self.holders >= 0) & (self.holders < len(self.scales))).all()
        if not inside or len(self.starts) != len(self.features) + 1:
            raise ValueError("not an index of neighbours")
        return self


def _types(index: Neighbours) -> list[object]:
    return [np.asarray(each).dtype for each in index]


NO_NEIGHBOURS = Neighbours(np.zeros(0, np.int32), np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))


def index_neighbours(rows: Sequence[NDArray[np.int32]], is_fake: NDArray[np.bool_], seed: int) -> Neighbours:
    order = np.random.default_rng(seed).permutation(len(rows))[:_MOST_ITEMS]
    order = order[np.cumsum([len(rows[at]) for at in order]) <= _MOST_POSTINGS]
    if not len(order):
        return NO_NEIGHBOURS
    features, starts = np.concatenate([rows[at] for at in order]), np.cumsum([0, *(len(rows[at]) for at in order)])
    counts = np.bincount(features, minlength=FEATURES)[: SHAPES << FAMILY_BITS]
    kept = np.flatnonzero((counts >= 2) & (counts < _COMMONEST * len(order)))
    held = csr_array((np.ones(len(features), np.float32), features, starts), (len(order), FEATURES))[:, kept]
    lengths = np.sqrt(held @ rarity(counts[kept], len(order)) ** 2)
    postings, scales = held.tocsc(), np.where(is_fake[order], 1, -1) / np.maximum(lengths, 1)
    return Neighbours(
        kept.astype(np.int32),
        postings.indptr.astype(np.int64),
        postings.indices.astype(np.int32),
        scales.astype(np.float32),
    )


@kernel
def rarity(holders: NDArray[np.int64], items: int) -> NDArray[np.float64]:
    rarities: NDArray[np.float64] = 1 + np.log((items + 1) / (holders + 1))
    return rarities


@kernel
def votes(features: NDArray[np.int32], index: Neighbours) -> NDArray[np.float64]:
    """Each feature's part in the cosine to the nearest fake item, less its part in that to the nearest real one."""
    parts = np.zeros(len(features))
    if not len(index.features):
        return parts
    places = np.minimum(np.searchsorted(index.features, features), len(index.features) - 1)
    known = np.flatnonzero(index.features[places] == features)
    starts, ends = index.starts[places[known]], index.starts[places[known] + 1]
    squares = rarity(ends - starts, len(index.scales)) ** 2
    shared = np.zeros(len(index.scales), np.float32)
    for at in range(len(known)):
        for holder in index.holders[starts[at] : ends[at]]:
            shared[holder] += squares[at]
    shared *= index.scales
    length = np.sqrt(squares.sum())
    for nearest, side in ((np.argmax(shared), 1), (np.argmin(shared), -1)):
        for at in range(len(known) if side * shared[nearest] > 0 else 0):
            if nearest in index.holders[starts[at] : ends[at]]:
                parts[known[at]] += squares[at] * index.scales[nearest] / length
    return parts
