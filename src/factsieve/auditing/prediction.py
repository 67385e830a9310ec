"""How well one thing about a row, alone, predicts its label."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.splitting import FOLDS

_TELLING_BALANCED_ACCURACY = 0.6
# Many fields are tried, and folds share rows, so chance needs a wide berth.
_STANDARD_ERRORS = 4


class Prediction(NamedTuple):
    rows: int
    accuracy: float
    baseline: float
    """The accuracy of always naming the commoner label."""
    balanced_accuracy: float
    """The mean over both labels, so that it shows a leak even where one label is rare."""

    @property
    def is_telling(self) -> bool:
        chance_error = 0.25 / math.sqrt(self.rows * self.baseline * (1 - self.baseline))
        return self.balanced_accuracy >= max(_TELLING_BALANCED_ACCURACY, 0.5 + _STANDARD_ERRORS * chance_error)

    def sentence(self, subject: str) -> str:
        return (
            f"From {subject} alone, {self.accuracy:.1%} of held-out rows get the right label, against "
            f"{self.baseline:.1%} from the commoner label (balanced: {self.balanced_accuracy:.1%} against 50%)."
        )


def predict_from(values: NDArray[np.integer], is_fake: NDArray[np.bool_]) -> Prediction:
    """Cross-validated: a row gets the label that its value, a small number, goes with in the other folds."""
    shuffled = np.random.default_rng(0).permutation(len(values))
    folds = np.empty(len(values), np.int64)
    folds[shuffled[np.argsort(is_fake[shuffled], kind="stable")]] = np.arange(len(values)) % FOLDS
    counts = np.zeros((FOLDS, int(values.max()) + 1, 2))
    np.add.at(counts, (folds, values, is_fake.astype(int)), 1)
    reals, fakes = (counts.sum(axis=0) - counts)[folds, values].T
    rate = float(is_fake.mean())
    # One imagined row at the overall rate settles ties and values never seen.
    likelier_fake = fakes + rate > reals + 1 - rate
    unusually_fake = fakes * (1 - rate) > reals * rate
    balanced = (unusually_fake[is_fake].mean() + 1 - unusually_fake[~is_fake].mean()) / 2
    return Prediction(len(values), float(np.mean(likelier_fake == is_fake)), max(rate, 1 - rate), float(balanced))
