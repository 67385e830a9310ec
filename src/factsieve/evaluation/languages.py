"""How often words occur in each language at large. Only training reads this; a model keeps what it needs."""

from functools import cache
from typing import NamedTuple

import numpy as np
import wordfreq
from numpy.typing import NDArray

from factsieve.text.tokens import tokenize

# wordfreq lists words in bands one centibel apart, so 450 bands reach down to 3 in 100,000.
_COMMON_BANDS = 450


class Frequencies(NamedTuple):
    words: NDArray[np.uint64]
    """Token hashes, sorted."""
    shares: NDArray[np.float64]

    def of(self, words: NDArray[np.uint64]) -> NDArray[np.float64]:
        if not len(self.words):
            return np.zeros(len(words))
        places = np.searchsorted(self.words, words).clip(max=len(self.words) - 1)
        return np.where(self.words[places] == words, self.shares[places], 0.0)


def general_frequencies(sample: Frequencies) -> tuple[Frequencies, Frequencies]:
    """Word frequencies in the language most like `sample`, and each word's highest in any other language."""
    common = {name: _frequencies(name, _COMMON_BANDS) for name in sorted(wordfreq.available_languages("small"))}
    nearest = max(common, key=lambda name: np.sqrt(sample.of(common[name].words) * common[name].shares).sum())
    del common[nearest]
    words, places = np.unique(np.concatenate([other.words for other in common.values()]), return_inverse=True)
    highest = np.zeros(len(words))
    np.maximum.at(highest, places, np.concatenate([other.shares for other in common.values()]))
    return _frequencies(nearest, None), Frequencies(words, highest)


@cache
def _frequencies(language: str, bands: int | None) -> Frequencies:
    """wordfreq's words, cut into our own tokens."""
    listed = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])[:bands]
    tokens = tokenize([" ".join(band) for band in listed])
    shares = np.repeat(10.0 ** (-np.arange(len(listed)) / 100), np.diff(tokens.first_tokens))
    words, places = np.unique(tokens.hashes, return_inverse=True)
    return Frequencies(words, np.bincount(places, shares).astype(np.float64))
