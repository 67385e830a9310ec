"""Deciding on held-out items whether an encoder helps where the screen is unsure."""

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.calibration import fit_sigmoid
from factsieve.methods.blend import Blend, Scores, fit_blend
from factsieve.methods.cascade import Handover

_WIDE_SHARE, _NARROW_SHARE = 0.25, 0.1
_GAIN_THAT_NARROW_KEEPS = 2 / 3


def unsure(screen: Scores) -> NDArray[np.bool_]:
    return np.abs(screen) < _bar(screen, _WIDE_SHARE)


def mistakes_to_mend(screen: Scores, is_fake: NDArray[np.bool_]) -> int:
    rows = unsure(screen)
    return int(np.sum((screen[rows] > 0) != is_fake[rows])) if len(set(is_fake[rows])) == 2 else 0


def fit_handover(screen: Scores, encoder: Scores, is_fake: NDArray[np.bool_]) -> Handover | None:
    """`encoder` is NaN but for the unsure items that it read. None unless it helps on them."""
    read = ~np.isnan(encoder)
    blend = fit_blend(screen[read], encoder[read], is_fake[read])
    slope, intercept = fit_sigmoid(screen, is_fake)
    if blend is None or not slope:
        return None
    rescaled = Blend(first=blend.first / slope, second=blend.second / slope, bias=(blend.bias - intercept) / slope)

    def right(scores: Scores) -> int:
        return int(np.sum((slope * scores + intercept > 0) == is_fake))

    wide, narrow = (Handover(unsure_below=_bar(screen, each), blend=rescaled) for each in (_WIDE_SHARE, _NARROW_SHARE))
    by_wide, by_narrow = (right(each.of(screen, encoder)) - right(screen) for each in (wide, narrow))
    return narrow if by_narrow >= _GAIN_THAT_NARROW_KEEPS * by_wide else wide


def _bar(screen: Scores, share: float) -> float:
    return float(np.quantile(np.abs(screen), share))
