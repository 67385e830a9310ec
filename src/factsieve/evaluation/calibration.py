"""From any method's held-out scores to probabilities, and to thresholds that keep an error budget."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr, expit, logit

from factsieve.storage.model_folder import read_arrays, write_arrays

CONFIDENCE = 0.9
_THRESHOLD_SPACING = 1.02


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores (positive leans fake) of labelled items that no other choice was made on."""

    scores: NDArray[np.float64]
    is_fake: NDArray[np.bool_]
    answerable: NDArray[np.bool_]
    """False where something else, such as the guard, withholds the verdict whatever the score."""
    fake_rate: float
    """The share of fakes in the whole sample, of which these may be the part that took one route."""

    def subset(self, rows: NDArray[np.int64]) -> Self:
        return replace(self, scores=self.scores[rows], is_fake=self.is_fake[rows], answerable=self.answerable[rows])

    def save(self, folder: Path, route: str) -> None:
        write_arrays(folder, f"held_out_{route}", **{key: np.asarray(value) for key, value in vars(self).items()})

    @classmethod
    def load(cls, folder: Path, route: str) -> Self:
        arrays = read_arrays(folder, f"held_out_{route}")
        return cls(arrays["scores"], arrays["is_fake"], arrays["answerable"], arrays["fake_rate"].item())


@dataclass(frozen=True)
class Calibration:
    slope: float
    intercept: float
    fake_threshold: float | None
    """The lowest score that is called fake, or None when the data supports no such verdict."""
    real_threshold: float | None
    """The highest score that is called real, or None."""
    max_error: float
    fake_rate: float

    @classmethod
    def fit(
        cls, held_out: HeldOut, max_error: float, fake_rate: float | None = None, *, keep_sign: bool = False
    ) -> Self:
        """Bound the error among fake verdicts, and among real verdicts, in a stream with `fake_rate` fakes.

        With `keep_sign`, only a positive score can be called fake and only a negative one real.
        """
        shift = 0.0 if fake_rate is None else float(logit(fake_rate) - logit(held_out.fake_rate))
        slope, intercept = fit_sigmoid(held_out.scores, held_out.is_fake)
        intercept += shift

        scores, is_fake = held_out.scores[held_out.answerable], held_out.is_fake[held_out.answerable]
        leans_fake = expit(slope * scores + intercept) > 0.5
        fake_side = leans_fake & (scores > 0) if keep_sign else leans_fake
        real_side = ~leans_fake & (scores < 0) if keep_sign else ~leans_fake
        # Another fake rate multiplies the odds of error by a constant, so the budget is moved instead of the
        # items being weighted, and the binomial test stays exact.
        fake = _lowest_safe_score(scores[fake_side], ~is_fake[fake_side], expit(logit(max_error) + shift))
        real = _lowest_safe_score(-scores[real_side], is_fake[real_side], expit(logit(max_error) - shift))
        assumed_rate = held_out.fake_rate if fake_rate is None else fake_rate
        return cls(slope, intercept, fake, None if real is None else -real, max_error, assumed_rate)

    def probability(self, scores: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(expit(self.slope * np.asarray(scores, np.float64) + self.intercept))

    def decide(self, scores: ArrayLike) -> NDArray[np.int8]:
        """+1 for fake, -1 for real, 0 to abstain."""
        values = np.asarray(scores, np.float64)
        decisions = np.zeros(values.shape, np.int8)
        if self.fake_threshold is not None:
            decisions[values >= self.fake_threshold] = 1
        if self.real_threshold is not None:
            decisions[values <= self.real_threshold] = -1
        return decisions


def fewest_verdicts(max_error: float) -> int:
    """How many held-out verdicts of one kind, none of them wrong, it takes to prove the bound."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log1p(-min(max_error, CONFIDENCE)))


def _lowest_safe_score(scores: NDArray[np.float64], wrong: NDArray[np.bool_], limit: float) -> float | None:
    """Lower the threshold for as long as an exact binomial test shows that the error is within `limit`.

    This is the fallback procedure (Wiens 2003), a fixed-sequence test with several starts. Each start brings
    its share of the risk, a passed test hands its risk on and a failed one loses it. So one confident mistake
    does not end the sequence, and the chance that any bad threshold passes is at most 1 - CONFIDENCE.
    """
    if not len(scores):
        return None
    order = np.argsort(-scores, kind="stable")
    ranked, mistakes = scores[order], np.cumsum(wrong[order])
    earliest = min(len(ranked), 2 * fewest_verdicts(limit))
    halvings = (len(ranked) >> power for power in range(len(ranked).bit_length()))
    starts = {size for size in halvings if size >= earliest}
    steps = math.ceil(math.log(len(ranked) / min(starts), _THRESHOLD_SPACING)) + 1
    sizes = starts | set(np.geomspace(min(starts), len(ranked), steps).round().astype(int).tolist())

    threshold, risk = None, 0.0
    for size in sorted(sizes):
        if size in starts:
            risk += (1 - CONFIDENCE) / len(starts)
        answered = int(np.count_nonzero(ranked >= ranked[size - 1]))
        if risk and bdtr(mistakes[answered - 1], answered, limit) <= risk:
            threshold = float(ranked[size - 1])
        else:
            risk = 0.0
    return threshold


def fit_sigmoid(scores: NDArray[np.float64], is_fake: NDArray[np.bool_]) -> tuple[float, float]:
    """Platt scaling by Newton's method: checking refits it, and must not wait for scikit-learn to load."""
    fakes, reals = is_fake.sum(), (~is_fake).sum()
    targets = np.where(is_fake, (fakes + 1) / (fakes + 2), 1 / (reals + 2))
    inputs = np.column_stack([scores, np.ones(len(scores))])
    base_rate = np.array([0.0, math.log((fakes + 1) / (reals + 1))])

    def loss(line: NDArray[np.float64]) -> float:
        return float(np.sum(np.logaddexp(0, inputs @ line) - targets * (inputs @ line)))

    line = base_rate
    for _ in range(100):
        predicted = expit(inputs @ line)
        curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + 1e-6 * np.eye(2)
        step = np.linalg.solve(curvature, inputs.T @ (predicted - targets))
        while np.abs(step).max() > 1e-9 and loss(line - step) >= loss(line):
            step /= 2
        if np.abs(step).max() <= 1e-9:
            break
        line = line - step
    # A score that points the wrong way on held-out data is noise, not a signal to invert.
    slope, intercept = line if line[0] > 0 else base_rate
    return float(slope), float(intercept)
