"""Deciding on held-out items whether an encoder helps where the screen is unsure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.calibration import fit_sigmoid
from factsieve.methods.blend import Blend, Scores, fit_blend
from factsieve.methods.cascade import Handover

WIDE_SHARE, NARROW_SHARE = 0.25, 0.1
_GAIN_TO_KEEP = 2 / 3


def unsure(screen: Scores, share: float = WIDE_SHARE) -> NDArray[np.bool_]:
    return np.abs(screen) < _bar(screen, share)


def mistakes_to_mend(screen: Scores, is_fake: NDArray[np.bool_]) -> int:
    rows = unsure(screen)
    return int(np.sum((screen[rows] > 0) != is_fake[rows])) if len(set(is_fake[rows])) == 2 else 0


def fit_handover(
    screen: Scores, encoder: Scores, is_fake: NDArray[np.bool_], shares: Sequence[float] = (NARROW_SHARE, WIDE_SHARE)
) -> Handover | None:
    """None unless the encoder helps on the items that it read; for the others `encoder` is NaN.

    It is handed the first of the rising `shares` that keeps most of the last one's gain.
    """
    read = ~np.isnan(encoder)
    blend = fit_blend(screen[read], encoder[read], is_fake[read])
    slope, intercept = fit_sigmoid(screen, is_fake)
    if blend is None or not slope:
        return None
    rescaled = Blend(first=blend.first / slope, second=blend.second / slope, bias=(blend.bias - intercept) / slope)

    def right(scores: Scores) -> int:
        return int(np.sum((slope * scores + intercept > 0) == is_fake))

    choices = [Handover(unsure_below=_bar(screen, share), blend=rescaled) for share in shares]
    gains = [right(each.of(screen, encoder)) - right(screen) for each in choices]
    return next((each for each, gain in zip(choices, gains, strict=True) if gain >= _GAIN_TO_KEEP * gains[-1]), None)


def _bar(screen: Scores, share: float) -> float:
    return float(np.quantile(np.abs(screen), share))
