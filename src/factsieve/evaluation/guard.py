"""The guard: withholds a wording verdict on input unlike the training data, whatever scored it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.profile import (
    EVERYDAY_WORDS,
    FOREIGN_WORDS,
    NEW_PAIRS,
    NO_KEYWORDS,
    SHAPE,
    UNSPACED_SCRIPT,
    Profile,
)
from factsieve.storage.model_folder import read_arrays, write_arrays

_FAMILIAR_SHARE = 0.87
_NOT_ALIEN_SHARE = 0.995


class Emphasis(NamedTuple):
    shape: float
    everyday_words: float
    no_keywords: float
    new_pairs: float
    score_near_zero: float


_FOR_WORDS = Emphasis(1, 1, 4, 1, 2)
_FOR_CHARACTERS = Emphasis(2, 0, 1, 1, 3)
"""In a script without spaces the tokens are characters, whose frequencies say little about the topic."""
_MOSTLY_UNSPACED = 0.5**0.5  # the measure is the root of a share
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
        self,
        profile: Profile,
        measures: NDArray[np.float64],
        log_odds: NDArray[np.float64],
        emphasis: Sequence[float] = (),
    ) -> None:
        """`measures` and `log_odds` are of held-out items, from a profile and scorer that never saw them."""
        unspaced = np.median(measures[:, UNSPACED_SCRIPT]) > _MOSTLY_UNSPACED
        self._emphasis = np.array(emphasis or (_FOR_CHARACTERS if unspaced else _FOR_WORDS), np.float64)
        self._profile, self._measures, self._log_odds = profile, measures, log_odds
        shapes = measures[:, SHAPE]
        self._centre = shapes.mean(axis=0)
        covariance = np.cov(shapes, rowvar=False, bias=True) + _SMALLEST_SPREAD**2 * np.eye(shapes.shape[1])
        self._precision = np.linalg.inv(covariance)
        signs = self._signs(measures, log_odds)
        self._usual = np.sort(signs, axis=1)
        self._foreign_above = max(0.0, np.quantile(measures[:, FOREIGN_WORDS], _NOT_ALIEN_SHARE))
        self._misshapen_above = np.quantile(signs[0], _NOT_ALIEN_SHARE)
        self.limit = float(np.quantile(self._surprises(signs).sum(axis=0), _FAMILIAR_SHARE))

    def assess(self, texts: Sequence[str], log_odds: NDArray[np.float64]) -> Assessment:
        return self._assess(self._profile.measure(texts), log_odds)

    def passed_held_out(self) -> NDArray[np.bool_]:
        return self._assess(self._measures, self._log_odds).strangeness <= self.limit

    def unfamiliar_held_out(self) -> NDArray[np.bool_]:
        return self._assess(self._measures, self._log_odds).unfamiliar

    def save(self, folder: Path) -> None:
        profile = vars(self._profile)
        write_arrays(
            folder, "guard", measures=self._measures, log_odds=self._log_odds, emphasis=self._emphasis, **profile
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = read_arrays(folder, "guard")
        measures, log_odds = arrays.pop("measures"), arrays.pop("log_odds")
        emphasis = Emphasis(*arrays.pop("emphasis", _FOR_WORDS))  # before format 4 it was the same for every script
        return cls(Profile(**arrays), measures, log_odds, emphasis)

    def _assess(self, measures: NDArray[np.float64], log_odds: NDArray[np.float64]) -> Assessment:
        signs = self._signs(measures, log_odds)
        surprises = self._surprises(signs)
        # Another language, or a post among articles, is unfamiliar however usual it is in other ways.
        alien = (measures[:, FOREIGN_WORDS] > self._foreign_above) | (signs[0] > self._misshapen_above)
        strangeness = surprises.sum(axis=0) + alien * (self.limit + 1)
        from_text = surprises[:-1].sum(axis=0) > surprises[-1]
        return Assessment(strangeness, alien | (from_text & (strangeness > self.limit)))

    def _signs(self, measures: NDArray[np.float64], log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
        """A row for each field of `Emphasis`; higher is stranger."""
        offsets = measures[:, SHAPE] - self._centre
        distance = np.einsum("ij,jk,ik->i", offsets, self._precision, offsets)
        vocabulary = measures[:, [EVERYDAY_WORDS, NO_KEYWORDS, NEW_PAIRS]].T
        return np.array([distance, *vocabulary, -np.abs(log_odds)])

    def _surprises(self, signs: NDArray[np.float64]) -> NDArray[np.float64]:
        milder = np.array([np.searchsorted(*pair) for pair in zip(self._usual, signs, strict=True)])
        return np.asarray(-self._emphasis[:, None] * np.log1p(-milder / (self._usual.shape[1] + 1)))
