"""Scoring texts, and sharing each score out among the tokens that earned it."""

import numpy as np
from numpy.typing import NDArray

from factsieve.methods.screen.neighbours import Neighbours, votes
from factsieve.methods.screen.ngrams import FAMILIES, FAMILY_BITS, Ngrams, find_ngrams
from factsieve.text.kernels import kernel
from factsieve.text.tokens import Tokens

RARITY, WEIGHT = range(2)
MOST_SPANS = 5
_SPANS_FOR_THE_LEANING = 3
_LONGEST_SPAN = 6
_NEIGHBOUR_SHARE = 0.4


@kernel
def score_texts(
    tokens: Tokens, table: NDArray[np.float32], bias: float, neighbours: Neighbours, vote_weight: float
) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.float64]]:
    """Each text's score, its strongest spans (start, end) and their weights (0 for unused places)."""
    count = len(tokens.text_starts) - 1
    scores = np.empty(count)
    spans = np.zeros((count, MOST_SPANS, 2), np.int64)
    weights = np.zeros((count, MOST_SPANS))
    for text in range(count):
        first, offset = tokens.first_tokens[text], tokens.text_starts[text]
        ngrams = find_ngrams(tokens, text)
        terms = _terms(ngrams.features, table)
        if vote_weight:
            terms += vote_weight * votes(ngrams.features, neighbours)
        shares = _token_shares(ngrams, terms, tokens.first_tokens[text + 1] - first)
        scores[text] = bias + shares.sum()
        for rank in range(MOST_SPANS if len(shares) else 0):
            leaning = np.sign(scores[text]) if rank < _SPANS_FOR_THE_LEANING else 0.0
            start, end = _strongest_span(shares, leaning)
            spans[text, rank, 0] = tokens.starts[first + start] - offset
            spans[text, rank, 1] = tokens.ends[first + end - 1] - offset
            weights[text, rank] = shares[start:end].sum()
            shares[start:end] = 0
    return scores, spans, weights


@kernel
def family_scales(features: NDArray[np.int32], rarities: NDArray[np.float32]) -> NDArray[np.float64]:
    """What brings each family's rarities to unit length, so that long and short texts score alike."""
    squares = np.full(FAMILIES, 1e-12)
    for position in range(len(features)):
        squares[features[position] >> FAMILY_BITS] += rarities[position] ** 2
    scales: NDArray[np.float64] = 1 / np.sqrt(squares)
    return scales


@kernel
def _terms(features: NDArray[np.int32], table: NDArray[np.float32]) -> NDArray[np.float64]:
    rarities = np.empty(len(features), np.float32)
    terms = np.empty(len(features))
    for position in range(len(features)):
        rarities[position] = table[features[position], RARITY]
        terms[position] = table[features[position], WEIGHT]
    scales = family_scales(features, rarities)
    for position in range(len(features)):
        terms[position] *= rarities[position] * scales[features[position] >> FAMILY_BITS]
    return terms


@kernel
def _token_shares(ngrams: Ngrams, terms: NDArray[np.float64], token_count: int) -> NDArray[np.float64]:
    """A feature's term is split evenly among its occurrences, and each among the tokens it covers."""
    _, counts, occurrences = ngrams
    terms /= counts
    steps = np.zeros(token_count + 1)
    for row in range(len(occurrences)):
        start, end = occurrences[row, 1], occurrences[row, 2]
        share = terms[occurrences[row, 0]] / (end - start)
        steps[start] += share
        steps[end] -= share
    return np.cumsum(steps[:-1])


@kernel
def _strongest_span(shares: NDArray[np.float64], leaning: float) -> tuple[int, int]:
    """The token that pushes most towards `leaning` (either way for 0), with neighbours that push with it."""
    peak, strongest = 0, 0.0
    for token in range(len(shares)):
        strength = shares[token] * leaning if leaning else abs(shares[token])
        if strength > strongest:
            peak, strongest = token, strength
    if not strongest and leaning:
        peak = int(np.argmax(np.abs(shares)))
    start, end = peak, peak + 1
    while shares[peak] and end - start < _LONGEST_SPAN:
        left = shares[start - 1] / shares[peak] if start else 0.0
        right = shares[end] / shares[peak] if end < len(shares) else 0.0
        if max(left, right) < _NEIGHBOUR_SHARE:
            break
        if left > right:
            start -= 1
        else:
            end += 1
    return start, end
