"""A batch of texts as flat arrays of characters and hashed tokens, for compiled code to read.

A token is a run of letters and digits, one character of a script written without spaces, or one symbol.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.text.kernels import kernel

SPACE, NEWLINE, SYMBOL, UNSPACED, DIGIT, LOWER, UPPER = range(1, 8)
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_BATCH_CHARACTERS = 200_000

# Filled as characters turn up: classifying all of Unicode would slow every start.
_KINDS = np.zeros(0x110000, np.uint8)
_LOWERED = np.zeros(0x110000, np.uint32)


class Tokens(NamedTuple):
    characters: NDArray[np.uint32]
    """The lower-cased code points of all texts, end to end."""
    kinds: NDArray[np.uint8]
    text_starts: NDArray[np.int64]
    """Where each text begins in `characters`, then where the last one ends."""
    hashes: NDArray[np.uint64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    first_tokens: NDArray[np.int64]
    """The position of each text's first token, then the number of tokens."""


def tokenize(texts: Sequence[str]) -> Tokens:
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _KINDS.take(codes)
    if not kinds.all():
        for code in np.unique(codes[kinds == 0]).tolist():
            _LOWERED[code] = ord(chr(code).lower()[0])
            _KINDS[code] = _kind(chr(code))
        kinds = _KINDS.take(codes)
    characters = _LOWERED.take(codes)
    text_starts = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    return Tokens(characters, kinds, text_starts, *_split(characters, kinds, text_starts))


def tokenize_in_batches(texts: Sequence[str]) -> Iterator[Tokens]:
    """Yield at least one batch. Small ones bound memory and stay in the processor's cache."""
    start = size = 0
    for position, text in enumerate(texts):
        if size >= _BATCH_CHARACTERS:
            yield tokenize(texts[start:position])
            start, size = position, 0
        size += len(text)
    yield tokenize(texts[start:])


@kernel
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    """Extend a hash by one value. Model folders hold these hashes: a change needs a new format version."""
    state = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in "\n\u2028\u2029":
        return NEWLINE
    if character.isspace() or category == "Cc":
        return SPACE
    if category[0] == "N":
        return DIGIT
    name = unicodedata.name(character, "")
    if category[0] not in "LM" or name.startswith("VARIATION"):
        return SYMBOL
    if name.startswith(_UNSPACED_SCRIPTS):
        return UNSPACED
    return UPPER if character.isupper() else LOWER


@kernel
def _split(
    characters: NDArray[np.uint32], kinds: NDArray[np.uint8], text_starts: NDArray[np.int64]
) -> tuple[NDArray[np.uint64], NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    hashes = np.empty(len(characters), np.uint64)
    starts = np.empty(len(characters), np.int64)
    ends = np.empty(len(characters), np.int64)
    first_tokens = np.zeros(len(text_starts), np.int64)
    count = 0
    for text in range(len(text_starts) - 1):
        position, limit = text_starts[text], text_starts[text + 1]
        while position < limit:
            start = position
            position += 1
            if kinds[start] <= NEWLINE:
                continue
            state = mix(np.uint64(1 << 40), characters[start])
            while kinds[start] >= DIGIT and position < limit and kinds[position] >= DIGIT:
                state = mix(state, characters[position])
                position += 1
            hashes[count], starts[count], ends[count] = state, start, position
            count += 1
        first_tokens[text + 1] = count
    return hashes[:count], starts[:count], ends[:count], first_tokens
