"""What the training texts look like, and measures of any text against that. No labels are involved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from factsieve.text.kernels import kernel
from factsieve.text.tokens import (
    DIGIT,
    LOWER,
    NEWLINE,
    SYMBOL,
    UNSPACED,
    UPPER,
    Tokens,
    mix,
    tokenize_in_batches,
)

# The columns of `Profile.measure`. In the first four, higher is stranger.
FOREIGN_WORDS, EVERYDAY_WORDS, NO_KEYWORDS, NEW_PAIRS = range(4)
SHAPE = slice(4, None)
UNSPACED_SCRIPT = -1

# The lowest frequencies believed, so that one stray use of a word does not look significant.
_RAREST = 1e-6
_RAREST_ELSEWHERE = 3e-6
_RAREST_KEYWORD = 1e-5
_BITS_PER_PAIR = 16


@dataclass(frozen=True, eq=False)
class Profile:
    words: NDArray[np.uint64]
    """An open-addressed table of token hashes; 0 marks a free place."""
    oddness: NDArray[np.float32]
    """What the word at each place adds to the first three measures. Free places serve unknown words."""
    pairs: NDArray[np.uint8]
    """A bit set of the hashed pairs of neighbouring tokens in the training texts."""

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        from factsieve.evaluation.languages import Frequencies, general_frequencies

        batches = [(tokens.hashes[_is_word(tokens)], _pairs(tokens)) for tokens in tokenize_in_batches(texts)]
        found, pairs = map(np.concatenate, zip(*batches, strict=True))
        seen, counts = np.unique(found, return_counts=True)
        training = Frequencies(seen, counts / max(len(found), 1))
        general, elsewhere = general_frequencies(training)

        # The first entry, 0, stands for every unknown word.
        words = np.unique(np.concatenate([np.zeros(1, np.uint64), seen, general.words, elsewhere.words]))
        oddness = _oddness(training.of(words), general.of(words), elsewhere.of(words))
        table = np.zeros(1 << (len(words) * 3 // 2).bit_length(), np.uint64)
        placed = np.tile(oddness[0], (len(table), 1))
        placed[_insert(table, words[1:])] = oddness[1:]

        bits = np.zeros(_BITS_PER_PAIR << len(np.unique(pairs)).bit_length(), np.bool_)
        bits[pairs % np.uint64(len(bits))] = True
        return cls(table, placed, np.packbits(bits, bitorder="little"))

    def measure(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """A row for each text."""
        return np.vstack(
            [
                np.hstack([_vocabulary(tokens, self.words, self.oddness, self.pairs), _shape(tokens)])
                for tokens in tokenize_in_batches(texts)
            ]
        )


def _oddness(
    ours: NDArray[np.float64], at_large: NDArray[np.float64], elsewhere: NDArray[np.float64]
) -> NDArray[np.float32]:
    """From each word's frequency in training, in their language at large, and in any other language."""
    foreign = np.log((elsewhere + _RAREST_ELSEWHERE) / (np.maximum(ours, at_large) + _RAREST))
    everyday = np.log((at_large + _RAREST) / (ours + _RAREST))
    # The high power lets a text's most telling words outweigh all the rest.
    keyword = np.log((ours + _RAREST_KEYWORD) / (at_large + _RAREST_KEYWORD)).clip(min=0) ** 4
    return np.column_stack([foreign, everyday, -keyword]).astype(np.float32)


@kernel
def _place(table: NDArray[np.uint64], word: np.uint64) -> int:
    place = int(word >> np.uint64(32)) & (len(table) - 1)
    while table[place] and table[place] != word:
        place = (place + 1) & (len(table) - 1)
    return place


@kernel
def _insert(table: NDArray[np.uint64], words: NDArray[np.uint64]) -> NDArray[np.int64]:
    places = np.empty(len(words), np.int64)
    for position, word in enumerate(words):
        places[position] = _place(table, word)
        table[places[position]] = word
    return places


@kernel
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


@kernel
def _pairs(tokens: Tokens) -> NDArray[np.uint64]:
    """Each token hashed with the one before it in its text."""
    pairs = np.empty(len(tokens.hashes), np.uint64)
    for text in range(len(tokens.first_tokens) - 1):
        previous = np.uint64(0)
        for token in range(tokens.first_tokens[text], tokens.first_tokens[text + 1]):
            pairs[token] = mix(mix(np.uint64(1), previous), tokens.hashes[token])
            previous = tokens.hashes[token]
    return pairs


@kernel
def _vocabulary(
    tokens: Tokens, table: NDArray[np.uint64], oddness: NDArray[np.float32], known_pairs: NDArray[np.uint8]
) -> NDArray[np.float64]:
    is_word, pairs = _is_word(tokens), _pairs(tokens)
    measures = np.zeros((len(tokens.first_tokens) - 1, 4))
    for text in range(len(measures)):
        count = 0
        for token in range(tokens.first_tokens[text], tokens.first_tokens[text + 1]):
            if is_word[token]:
                place = _place(table, tokens.hashes[token])
                for column in (FOREIGN_WORDS, EVERYDAY_WORDS, NO_KEYWORDS):
                    measures[text, column] += oddness[place, column]
                bit = int(pairs[token] & np.uint64(8 * len(known_pairs) - 1))
                measures[text, NEW_PAIRS] += 1 - (known_pairs[bit >> 3] >> (bit & 7) & 1)
                count += 1
        for column in (FOREIGN_WORDS, EVERYDAY_WORDS, NEW_PAIRS):
            measures[text, column] /= max(count, 1)
    return measures


@kernel
def _shape(tokens: Tokens) -> NDArray[np.float64]:
    """Length, token length, line breaks, and the shares of capitals, digits, symbols and unspaced script."""
    shapes = np.zeros((len(tokens.first_tokens) - 1, 7))
    for text in range(len(shapes)):
        kinds = np.zeros(UPPER + 1, np.int64)
        for kind in tokens.kinds[tokens.text_starts[text] : tokens.text_starts[text + 1]]:
            kinds[kind] += 1
        length = kinds[SYMBOL:].sum() + 1
        shapes[text, 0] = np.log(length)
        shapes[text, 1] = np.log(length / (tokens.first_tokens[text + 1] - tokens.first_tokens[text] + 1))
        shapes[text, 2] = np.log1p(kinds[NEWLINE])
        for column, kind in enumerate((UPPER, DIGIT, SYMBOL, UNSPACED), 3):
            shapes[text, column] = np.sqrt(kinds[kind] / length)
    return shapes
