"""Deciding on held-out items whether an encoder helps where the screen is unsure."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from factsieve.methods.cascade import Handover

Scores = NDArray[np.float64]

UNSURE_SHARE = 0.25
_FEWEST_MISTAKES = 20
_SIGNIFICANCE = 0.01


def unsure(screen: Scores) -> NDArray[np.bool_]:
    return np.abs(screen) < _bar(screen)


def has_room_to_help(screen: Scores, is_fake: NDArray[np.bool_]) -> bool:
    """With fewer mistakes to mend, no gain could be told from chance, and the training would be wasted."""
    rows = unsure(screen)
    return int(np.sum((screen[rows] > 0) != is_fake[rows])) >= _FEWEST_MISTAKES and len(set(is_fake[rows])) == 2


def fit_handover(screen: Scores, encoder: Scores, is_fake: NDArray[np.bool_]) -> Handover | None:
    """`encoder` scores the unsure items only. None unless adding it fits clearly better and errs less."""
    rows = unsure(screen)
    truth, alone, both = is_fake[rows], screen[rows, None], np.column_stack([screen[rows], encoder])
    before, after = (LogisticRegression(C=100).fit(scores, truth) for scores in (alone, both))
    gain = 2 * len(truth) * (log_loss(truth, before.predict_proba(alone)) - log_loss(truth, after.predict_proba(both)))
    errs_less = after.score(both, truth) > before.score(alone, truth)
    if chi2.sf(gain, 1) >= _SIGNIFICANCE or after.coef_[0, 1] <= 0 or not errs_less:
        return None
    overall = LogisticRegression(C=100).fit(screen[:, None], is_fake)
    slope = overall.coef_[0, 0]
    if slope <= 0:
        return None
    return Handover(
        unsure_below=_bar(screen),
        screen_weight=after.coef_[0, 0] / slope,
        encoder_weight=after.coef_[0, 1] / slope,
        bias=(after.intercept_[0] - overall.intercept_[0]) / slope,
    )


def _bar(screen: Scores) -> float:
    return float(np.quantile(np.abs(screen), UNSURE_SHARE))
