"""Finding texts that repeat one another, exactly or nearly."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from factsieve.text.kernels import kernel
from factsieve.text.tokens import SYMBOL, Tokens, mix, tokenize_in_batches

_SHINGLE = 3
_BANDS, _HASHES_PER_BAND = 16, 4
_LEAST_SHARED = 0.7


def fingerprints(texts: Sequence[str]) -> NDArray[np.uint64]:
    """One hash per text, blind to case, spacing and punctuation."""
    return np.concatenate([_fingerprints(tokens) for tokens in tokenize_in_batches(texts)])


def duplicate_groups(texts: Sequence[str]) -> NDArray[np.int32]:
    """A group number per text, shared by near-duplicates (MinHash over runs of three words)."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    signatures = np.concatenate([_signatures(tokens) for tokens in tokenize_in_batches(texts)])
    pairs = []
    for band in np.hsplit(signatures, _BANDS):
        _, first_holders, keys = np.unique(band.sum(axis=1), return_index=True, return_inverse=True)
        candidates = first_holders[keys]
        alike = np.flatnonzero((signatures == signatures[candidates]).mean(axis=1) >= _LEAST_SHARED)
        pairs.append(np.array([alike, candidates[alike]]))
    ends = np.hstack(pairs)
    links = coo_matrix((np.ones(ends.shape[1]), tuple(ends)), shape=(len(texts), len(texts)))
    groups: NDArray[np.int32] = connected_components(links, directed=False)[1]
    return groups


@kernel
def _words(tokens: Tokens, text: int) -> NDArray[np.uint64]:
    first, last = tokens.first_tokens[text], tokens.first_tokens[text + 1]
    is_word: NDArray[np.bool_] = tokens.kinds[tokens.starts[first:last]] != SYMBOL
    return tokens.hashes[first:last][is_word]


@kernel
def _hash_of(values: NDArray[np.uint64]) -> np.uint64:
    state = np.uint64(1)
    for value in values:
        state = mix(state, value)
    return state


@kernel
def _fingerprints(tokens: Tokens) -> NDArray[np.uint64]:
    hashes = np.empty(len(tokens.text_starts) - 1, np.uint64)
    for text in range(len(hashes)):
        hashes[text] = _hash_of(_words(tokens, text))
    return hashes


@kernel
def _signatures(tokens: Tokens) -> NDArray[np.uint64]:
    lowest = np.full((len(tokens.text_starts) - 1, _BANDS * _HASHES_PER_BAND), ~np.uint64(0))
    for text in range(len(lowest)):
        words = _words(tokens, text)
        for start in range(max(1, len(words) - _SHINGLE + 1)):
            state = _hash_of(words[start : start + _SHINGLE])
            for position in range(lowest.shape[1]):
                state = mix(state, np.uint64(position))
                lowest[text, position] = min(lowest[text, position], state)
    return lowest
