"""How probabilities compare with labels: bin by bin, and from the surest item down."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_BINS = 10


class Bins(NamedTuple):
    """Those of ten equal bins of `p_fake` that hold an item."""

    sizes: NDArray[np.int64]
    mean_p_fake: NDArray[np.float64]
    share_fake: NDArray[np.float64]


def calibration_bins(p_fake: NDArray[np.float64], is_fake: NDArray[np.bool_]) -> Bins:
    """Items whose `p_fake` is NaN are left out."""
    known = ~np.isnan(p_fake)
    p_fake, is_fake = p_fake[known], is_fake[known]
    numbers = np.minimum(p_fake * _BINS, _BINS - 1).astype(int)
    _, bins, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
    return Bins(sizes, np.bincount(bins, p_fake) / sizes, np.bincount(bins, is_fake) / sizes)


def error_by_coverage(
    p_fake: NDArray[np.float64], is_fake: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Coverage and error rate at each threshold of confidence. An item whose `p_fake` is NaN is never answered."""
    known = ~np.isnan(p_fake)
    # No threshold can part equally sure items, so they enter together.
    _, levels, sizes = np.unique(-np.abs(p_fake[known] - 0.5), return_inverse=True, return_counts=True)
    wrong = np.bincount(levels, ((p_fake > 0.5) != is_fake)[known])
    answered = np.cumsum(sizes)
    return answered / max(1, len(p_fake)), np.cumsum(wrong) / answered
