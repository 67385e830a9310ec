"""The metrics of a report, with their 95% intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest, norm, rankdata

from factsieve.evaluation.curves import calibration_bins
from factsieve.evaluation.report import Metrics
from factsieve.types import Label, Verdict

SIGNS: dict[str | None, int] = {"fake": 1, "real": -1, "unverified": 0, None: 0}
_RESAMPLES = 2000


class _Estimate(NamedTuple):
    value: float | None = None
    interval: tuple[float, float] | None = None


def measure(
    labels: NDArray[np.integer],
    leanings: NDArray[np.integer],
    verdicts: NDArray[np.integer],
    p_fake: NDArray[np.float64],
) -> Metrics:
    """The first three hold `SIGNS`; `p_fake` is NaN where there is none."""
    labelled = labels != 0
    answered_unverifiable = _share(verdicts[~labelled] != 0)
    labels, leanings, verdicts, p_fake = (part[labelled] for part in (labels, leanings, verdicts, p_fake))
    is_fake, wrong = labels > 0, verdicts != labels
    leans_fake = np.where(leanings == 0, ~is_fake, leanings > 0)
    has_probability = ~np.isnan(p_fake)

    estimates = {
        "accuracy": _share(leans_fake == is_fake),
        **_f1_scores(is_fake, leans_fake),
        "auc": _auc(is_fake, np.where(has_probability, p_fake, leans_fake)),
        "coverage": _share(verdicts != 0),
        "error_rate": _share(wrong[verdicts != 0]),
        "error_rate_fake": _share(wrong[verdicts > 0]),
        "error_rate_real": _share(wrong[verdicts < 0]),
        "real_called_fake": _share(verdicts[~is_fake] > 0),
        "answered_unverifiable": answered_unverifiable,
    }
    return Metrics(
        n=len(labels),
        n_unverifiable=len(labelled) - len(labels),
        ece=_calibration_error(is_fake, p_fake),
        intervals={name: estimate.interval for name, estimate in estimates.items() if estimate.interval},
        **{name: estimate.value for name, estimate in estimates.items()},
    )


def measure_verdicts(labels: Sequence[Label | None], verdicts: Sequence[Verdict]) -> Metrics:
    signs = (labels, [each.leaning for each in verdicts], [each.verdict for each in verdicts])
    truth, leanings, outcomes = (np.array([SIGNS[word] for word in words]) for words in signs)
    return measure(truth, leanings, outcomes, np.array([each.p_fake for each in verdicts], np.float64))


def _share(hits: NDArray[np.bool_]) -> _Estimate:
    """With the Clopper-Pearson interval."""
    if not len(hits):
        return _Estimate()
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci()
    return _Estimate(float(hits.mean()), (low, high))


def _f1_scores(is_fake: NDArray[np.bool_], leans_fake: NDArray[np.bool_]) -> dict[str, _Estimate]:
    """With bootstrap intervals. Resampling items is drawing from the cells of the confusion table."""
    names = ("f1_real", "f1_fake", "macro_f1")
    if not len(is_fake):
        return dict.fromkeys(names, _Estimate())
    cells = np.bincount(np.where(is_fake == leans_fake, is_fake, 2), minlength=3)
    resampled = np.random.default_rng(0).multinomial(len(is_fake), cells / len(is_fake), _RESAMPLES)
    right_real, right_fake, wrong = np.vstack([cells, resampled]).T
    with np.errstate(invalid="ignore"):
        real, fake = (2 * right / (2 * right + wrong) for right in (right_real, right_fake))

    def estimate(values: NDArray[np.float64]) -> _Estimate:
        if np.isnan(values[0]):
            return _Estimate()
        low, high = np.nanquantile(values, [0.025, 0.975])
        return _Estimate(float(values[0]), (low, high))

    return dict(zip(names, map(estimate, (real, fake, (real + fake) / 2)), strict=True))


def _auc(is_fake: NDArray[np.bool_], scores: NDArray[np.float64]) -> _Estimate:
    """With DeLong's interval."""
    if is_fake.all() or not is_fake.any():
        return _Estimate()
    ranks = rankdata(scores)
    # For each item, the share of the other class that scores below it.
    fakes, reals = ((ranks[side] - rankdata(scores[side])) / (~side).sum() for side in (is_fake, ~is_fake))
    auc = float(fakes.mean())
    if min(len(fakes), len(reals)) < 2:
        return _Estimate(auc)
    margin = norm.ppf(0.975) * np.sqrt(fakes.var(ddof=1) / len(fakes) + reals.var(ddof=1) / len(reals))
    return _Estimate(auc, (max(0.0, auc - margin), min(1.0, auc + margin)))


def _calibration_error(is_fake: NDArray[np.bool_], p_fake: NDArray[np.float64]) -> float | None:
    bins = calibration_bins(p_fake, is_fake)
    gaps = np.abs(bins.mean_p_fake - bins.share_fake)
    return float(np.average(gaps, weights=bins.sizes)) if len(gaps) else None
