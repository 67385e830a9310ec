"""The screen's features, the same for training and checking: which hashed n-grams a text holds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.text.kernels import kernel
from factsieve.text.tokens import NEWLINE, SYMBOL, UNSPACED, Tokens, mix

CHARACTERS, WORDS, SHAPES, OUTLINE = range(4)
FAMILIES = 4
FAMILY_BITS = 20
FEATURES = FAMILIES << FAMILY_BITS

LONGEST_CHARACTERS = 4
LONGEST_WORDS = 2
LONGEST_SHAPES = 4
_OUTLINE_FEATURES = 7


class Ngrams(NamedTuple):
    """The n-grams of one text. Token positions count from its first token."""

    features: NDArray[np.int32]
    """Each feature once."""
    counts: NDArray[np.int32]
    occurrences: NDArray[np.int32]
    """A row for each: position in `features`, first token covered, one past the last token covered."""


@kernel
def find_ngrams(tokens: Tokens, text: int) -> Ngrams:
    first, last = tokens.first_tokens[text], tokens.first_tokens[text + 1]
    length = tokens.text_starts[text + 1] - tokens.text_starts[text]
    most = length * LONGEST_CHARACTERS + (last - first) * (LONGEST_WORDS + LONGEST_SHAPES)
    found = np.empty((most + _OUTLINE_FEATURES, 3), np.int32)
    count = _add_character_ngrams(tokens, text, found)
    count += _add_token_ngrams(tokens.hashes[first:last], WORDS, LONGEST_WORDS, found[count:])
    count += _add_token_ngrams(_shapes(tokens, text), SHAPES, LONGEST_SHAPES, found[count:])
    if last > first:
        count += _add_outline(tokens.hashes[first:last], found[count:])
    ngrams: Ngrams = _group(found[:count])
    return ngrams


@kernel
def _feature(family: int, state: np.uint64) -> int:
    return (family << FAMILY_BITS) + int(state >> np.uint64(64 - FAMILY_BITS))


@kernel
def _add_character_ngrams(tokens: Tokens, text: int, found: NDArray[np.int32]) -> int:
    first, last = tokens.first_tokens[text], tokens.first_tokens[text + 1]
    # The tokens' characters, with one space for any gap. Columns: code point, width, token span.
    line = np.empty((tokens.text_starts[text + 1] - tokens.text_starts[text], 4), np.int32)
    length = 0
    for token in range(last - first):
        start = tokens.starts[first + token]
        if token and start > tokens.ends[first + token - 1]:
            line[length, 0], line[length, 1], line[length, 2], line[length, 3] = ord(" "), 1, token, token
            length += 1
        # An ideograph says as much as several letters.
        width = 2 if tokens.kinds[start] == UNSPACED else 1
        for position in range(start, tokens.ends[first + token]):
            line[length, 0], line[length, 1] = tokens.characters[position], width
            line[length, 2], line[length, 3] = token, token + 1
            length += 1

    count = 0
    for start in range(length):
        state, width = np.uint64(1 << 41), 0
        for end in range(start, min(length, start + LONGEST_CHARACTERS)):
            width += line[end, 1]
            state = mix(state, line[end, 0])
            found[count, 0] = _feature(CHARACTERS, state)
            found[count, 1], found[count, 2] = line[start, 2], line[end, 3]
            count += width <= LONGEST_CHARACTERS and line[end, 3] > line[start, 2]
    return count


@kernel
def _add_token_ngrams(hashes: NDArray[np.uint64], family: int, longest: int, found: NDArray[np.int32]) -> int:
    count = 0
    for start in range(len(hashes)):
        state = np.uint64(1 << 42)
        for end in range(start, min(len(hashes), start + longest)):
            state = mix(state, hashes[end])
            found[count, 0], found[count, 1], found[count, 2] = _feature(family, state), start, end + 1
            count += 1
    return count


@kernel
def _add_outline(hashes: NDArray[np.uint64], found: NDArray[np.int32]) -> int:
    """The first and last one or two tokens, and the text's length at three resolutions."""
    length = len(hashes)
    for row, (start, end) in enumerate(
        ((0, 1), (0, min(2, length)), (length - 1, length), (max(0, length - 2), length))
    ):
        state = np.uint64(row + 1)
        for value in hashes[start:end]:
            state = mix(state, value)
        found[row, 0], found[row, 1], found[row, 2] = _feature(OUTLINE, state), start, end
    for row, steps in enumerate((1, 2, 4), 4):
        state = mix(np.uint64(row << 32), np.uint64(np.log2(length) * steps))
        found[row, 0], found[row, 1], found[row, 2] = _feature(OUTLINE, state), 0, length
    return _OUTLINE_FEATURES


@kernel
def _shapes(tokens: Tokens, text: int) -> NDArray[np.uint64]:
    """How each token is written: its case or symbol, and what follows (nothing, space, line, the end)."""
    first, last = tokens.first_tokens[text], tokens.first_tokens[text + 1]
    shapes = np.empty(last - first, np.uint64)
    for token in range(first, last):
        opening, end = tokens.kinds[tokens.starts[token]], tokens.ends[token]
        shape = tokens.hashes[token] if opening == SYMBOL else np.uint64(opening * 8 + tokens.kinds[end - 1])
        gap = NEWLINE + 1 if token == last - 1 else tokens.kinds[end] * (tokens.kinds[end] <= NEWLINE)
        shapes[token - first] = mix(shape, np.uint64(gap << 32))
    return shapes


@kernel
def _group(found: NDArray[np.int32]) -> Ngrams:
    """Number the distinct features with an open-addressed table, small enough to stay in cache."""
    size = 16
    while size < 4 * min(len(found), FEATURES):
        size *= 2
    table = np.full(size, -1, np.int32)
    features = np.empty(len(found), np.int32)
    counts = np.zeros(len(found), np.int32)
    distinct = 0
    for row in range(len(found)):
        feature = found[row, 0]
        slot = feature & (size - 1)
        while table[slot] >= 0 and features[table[slot]] != feature:
            slot = (slot + 1) & (size - 1)
        if table[slot] < 0:
            table[slot], features[distinct] = distinct, feature
            distinct += 1
        found[row, 0] = table[slot]
        counts[table[slot]] += 1
    return Ngrams(features[:distinct], counts[:distinct], found)
