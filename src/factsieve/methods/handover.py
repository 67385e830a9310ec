"""Deciding on held-out items whether an encoder helps where the screen is unsure."""

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.calibration import fit_sigmoid
from factsieve.methods.blend import Blend, Scores, fit_blend
from factsieve.methods.cascade import Handover

UNSURE_SHARE = 0.25
_FEWEST_MISTAKES = 20


def unsure(screen: Scores) -> NDArray[np.bool_]:
    return np.abs(screen) < _bar(screen)


def has_room_to_help(screen: Scores, is_fake: NDArray[np.bool_]) -> bool:
    """With fewer mistakes to mend, no gain could be told from chance, and the training would be wasted."""
    rows = unsure(screen)
    return int(np.sum((screen[rows] > 0) != is_fake[rows])) >= _FEWEST_MISTAKES and len(set(is_fake[rows])) == 2


def fit_handover(screen: Scores, encoder: Scores, is_fake: NDArray[np.bool_]) -> Handover | None:
    """`encoder` scores the unsure items only. None unless it helps on them."""
    rows = unsure(screen)
    blend = fit_blend(screen[rows], encoder, is_fake[rows])
    slope, intercept = fit_sigmoid(screen, is_fake)
    if blend is None or not slope:
        return None
    rescaled = Blend(first=blend.first / slope, second=blend.second / slope, bias=(blend.bias - intercept) / slope)
    return Handover(unsure_below=_bar(screen), blend=rescaled)


def _bar(screen: Scores) -> float:
    return float(np.quantile(np.abs(screen), UNSURE_SHARE))
