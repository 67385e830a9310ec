"""What the training texts look like, and measures of any text against that. No labels are involved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from factsieve.evaluation.tokens import (
    DIGIT,
    LOWER,
    NEWLINE,
    SYMBOL,
    UNSPACED,
    UPPER,
    Tokens,
    tokenize_in_batches,
)

# The columns of `Profile.measure`. Higher is stranger in all of them.
FOREIGNNESS, VOCABULARY = range(2)
SHAPE = slice(2, None)

_SHAPE_STATISTICS = 8
_RAREST = 1e-6
_RAREST_ELSEWHERE = 3e-6


@dataclass(frozen=True, eq=False)
class Profile:
    words: NDArray[np.uint64]
    """An open-addressed table of token hashes; 0 marks a free place."""
    oddness: NDArray[np.float32]
    """For each place, how much likelier the word is in another language, and in the language at large, than
    in the training texts (log ratios). Free places hold the values for an unknown word."""

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        from factsieve.evaluation.languages import Frequencies, general_frequencies

        found = np.concatenate([tokens.hashes[_is_word(tokens)] for tokens in tokenize_in_batches(texts)])
        seen, counts = np.unique(found, return_counts=True)
        training = Frequencies(seen, counts / max(len(found), 1))
        general, elsewhere = general_frequencies(training)

        # The first entry, 0, stands for every unknown word.
        words = np.unique(np.concatenate([np.zeros(1, np.uint64), seen, general.words, elsewhere.words]))
        ours, at_large = training.of(words) + _RAREST, general.of(words) + _RAREST
        foreignness = np.log((elsewhere.of(words) + _RAREST_ELSEWHERE) / np.maximum(ours, at_large))
        oddness = np.column_stack([foreignness, np.log(at_large / ours)]).astype(np.float32)

        table = np.zeros(2 << len(words).bit_length(), np.uint64)
        placed = np.tile(oddness[0], (len(table), 1))
        placed[_insert(table, words[1:])] = oddness[1:]
        return cls(table, placed)

    def measure(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """A row for each text: FOREIGNNESS, VOCABULARY, then its SHAPE statistics."""
        return np.vstack(
            [
                np.hstack([_mean_oddness(tokens, self.words, self.oddness), _shape(tokens)])
                for tokens in tokenize_in_batches(texts)
            ]
        )


@njit(cache=True, nogil=True, inline="always")
def _place(table: NDArray[np.uint64], word: np.uint64) -> int:
    place = int(word >> np.uint64(32)) & (len(table) - 1)
    while table[place] and table[place] != word:
        place = (place + 1) & (len(table) - 1)
    return place


@njit(cache=True, nogil=True)
def _insert(table: NDArray[np.uint64], words: NDArray[np.uint64]) -> NDArray[np.int64]:
    places = np.empty(len(words), np.int64)
    for position, word in enumerate(words):
        places[position] = _place(table, word)
        table[places[position]] = word
    return places


@njit(cache=True, nogil=True)
def _is_word(tokens: Tokens) -> NDArray[np.bool_]:
    """Tokens that belong to a language: not numbers, symbols, or the later parts of a link, tag or handle."""
    is_word = np.zeros(len(tokens.hashes), np.bool_)
    for text in range(len(tokens.first_tokens) - 1):
        in_address, previous_end = False, -1
        for token in range(tokens.first_tokens[text], tokens.first_tokens[text + 1]):
            start = tokens.starts[token]
            kind, character = tokens.kinds[start], tokens.characters[start]
            in_address = in_address and start == previous_end and kind != UNSPACED
            in_address |= character == ord("/") or character == ord("@") or character == ord("#")
            is_word[token] = kind == UNSPACED or (kind >= LOWER and not in_address)
            previous_end = tokens.ends[token]
    return is_word


@njit(cache=True, nogil=True)
def _mean_oddness(
    tokens: Tokens, table: NDArray[np.uint64], oddness: NDArray[np.float32]
) -> NDArray[np.float64]:
    is_word = _is_word(tokens)
    means = np.zeros((len(tokens.first_tokens) - 1, 2))
    for text in range(len(means)):
        count = 0
        for token in range(tokens.first_tokens[text], tokens.first_tokens[text + 1]):
            if is_word[token]:
                place = _place(table, tokens.hashes[token])
                means[text, FOREIGNNESS] += oddness[place, FOREIGNNESS]
                means[text, VOCABULARY] += oddness[place, VOCABULARY]
                count += 1
        means[text] /= max(count, 1)
    return means


@njit(cache=True, nogil=True)
def _shape(tokens: Tokens) -> NDArray[np.float64]:
    """Length, token length, line length, and the shares of capitals, digits and symbols."""
    shapes = np.zeros((len(tokens.first_tokens) - 1, _SHAPE_STATISTICS))
    for text in range(len(shapes)):
        kinds = np.zeros(UPPER + 1)
        for kind in tokens.kinds[tokens.text_starts[text] : tokens.text_starts[text + 1]]:
            kinds[kind] += 1
        length = kinds[SYMBOL:].sum() + 1
        shapes[text, 0] = np.log(length)
        shapes[text, 1] = np.log(length / (tokens.first_tokens[text + 1] - tokens.first_tokens[text] + 1))
        shapes[text, 2] = np.log1p(kinds[NEWLINE])
        shapes[text, 3] = np.sqrt(kinds[UPPER] / length)
        shapes[text, 4] = np.sqrt(kinds[DIGIT] / length)
        shapes[text, 5] = np.sqrt(kinds[SYMBOL] / length)
        shapes[text, 6] = np.sqrt(kinds[UNSPACED] / length)
    return shapes
