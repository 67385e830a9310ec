"""The guard: withholds a wording verdict on input unlike the training data, whatever scored it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.profile import FOREIGNNESS, SHAPE, VOCABULARY, Profile
from factsieve.storage.model_folder import read_arrays, write_arrays

_FAMILIAR_SHARE = 0.88
_SAME_LANGUAGE_SHARE = 0.99
# Keeps a statistic that never varied in training from making the slightest change look extreme.
_SMALLEST_SPREAD = 0.05


class Assessment(NamedTuple):
    strangeness: NDArray[np.float64]
    """Above `Guard.limit`, the item gets no verdict from wording."""
    unfamiliar: NDArray[np.bool_]
    """Above the limit mainly because of the text itself, rather than a score near zero."""


class Guard:
    """Turns each sign of strangeness into a tail probability among held-out items; sums the negative logs."""

    def __init__(
        self, profile: Profile, measures: NDArray[np.float64], log_odds: NDArray[np.float64]
    ) -> None:
        """`measures` and `log_odds` are of held-out items, from a profile and scorer that never saw them."""
        self._profile, self._measures, self._log_odds = profile, measures, log_odds
        shapes = measures[:, SHAPE]
        self._centre = shapes.mean(axis=0)
        covariance = np.cov(shapes, rowvar=False, bias=True) + _SMALLEST_SPREAD**2 * np.eye(shapes.shape[1])
        self._precision = np.linalg.inv(covariance)
        self._usual = np.sort(self._signs(measures, log_odds), axis=1)
        self._foreign_above = max(0.0, np.quantile(measures[:, FOREIGNNESS], _SAME_LANGUAGE_SHARE))
        self.limit = float(np.quantile(self._surprises(measures, log_odds).sum(axis=0), _FAMILIAR_SHARE))

    def assess(self, texts: Sequence[str], log_odds: NDArray[np.float64]) -> Assessment:
        return self._assess(self._profile.measure(texts), log_odds)

    def passed_held_out(self) -> NDArray[np.bool_]:
        return self._assess(self._measures, self._log_odds).strangeness <= self.limit

    def save(self, folder: Path) -> None:
        profile = vars(self._profile)
        write_arrays(folder, "guard", measures=self._measures, log_odds=self._log_odds, **profile)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = read_arrays(folder, "guard")
        measures, log_odds = arrays.pop("measures"), arrays.pop("log_odds")
        return cls(Profile(**arrays), measures, log_odds)

    def _assess(self, measures: NDArray[np.float64], log_odds: NDArray[np.float64]) -> Assessment:
        surprises = self._surprises(measures, log_odds)
        foreign = measures[:, FOREIGNNESS] > self._foreign_above
        strangeness = surprises.sum(axis=0) + foreign * (self.limit + 1)
        from_text = surprises[:-1].sum(axis=0) > surprises[-1]
        return Assessment(strangeness, foreign | (from_text & (strangeness > self.limit)))

    def _signs(self, measures: NDArray[np.float64], log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
        """Unusual shape, everyday rather than the training texts' vocabulary, and last a score near zero."""
        offsets = measures[:, SHAPE] - self._centre
        distance = np.einsum("ij,jk,ik->i", offsets, self._precision, offsets)
        return np.array([distance, measures[:, VOCABULARY], -np.abs(log_odds)])

    def _surprises(self, measures: NDArray[np.float64], log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
        signs = self._signs(measures, log_odds)
        milder = np.array([np.searchsorted(*pair) for pair in zip(self._usual, signs, strict=True)])
        surprises: NDArray[np.float64] = -np.log1p(-milder / (self._usual.shape[1] + 1))
        return surprises
