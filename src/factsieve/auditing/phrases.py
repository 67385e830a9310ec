"""Phrases that many rows of one label hold, and almost none of the other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.auditing.findings import MOST_EXAMPLES, Finding
from factsieve.auditing.prediction import predict_from
from factsieve.text.printable import one_line
from factsieve.text.tokens import tokenize, tokenize_in_batches
from factsieve.types import Item

_MOST_TOKENS = 5
"""In a phrase. A token is a word, a symbol or a Chinese character."""
_LEAST_SHARE, _FEWEST_ROWS, _LEAST_RATIO = 0.05, 10, 20
# A phrase as common as that shows in a sample, so the cost stops growing with the files.
_MOST_ROWS_OF_A_LABEL = 3000
_CHARACTERS_AT_EACH_END = 2000
_MOST_CANDIDATES = 1000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]


class _Half(NamedTuple):
    texts: list[str]
    phrases: list[Hashes]
    is_fake: NDArray[np.bool_]
    is_public: NDArray[np.bool_]

    def holding(self, wanted: Hashes) -> NDArray[np.bool_]:
        """A row for each text, and a column for each wanted phrase."""
        return np.array([own[np.searchsorted(own, wanted) % len(own)] == wanted for own in self.phrases])


def find_telling_phrases(items: Sequence[Item], is_fake: NDArray[np.bool_]) -> Iterator[Finding]:
    """They are chosen on one half of the rows and measured on the other."""
    choosing, measuring = _halves(items, is_fake)
    examples, votes = [], np.zeros(len(measuring.texts), np.int64)
    for label, fake in (("fake", True), ("real", False)):
        chosen = _choose(choosing, choosing.is_fake == fake)
        held, own = measuring.holding(chosen), measuring.is_fake == fake
        votes = 2 * votes + held.any(axis=1)
        for phrase, rows in zip(chosen, held.T, strict=True):
            # The best of many is luckier where it was chosen, so half the ratio confirms it.
            if _is_one_sided(rows[own].sum(), rows[~own].sum(), own, _LEAST_RATIO / 2):
                public = np.flatnonzero(rows & measuring.is_public)
                shown = f"“{_written(phrase, measuring.texts[public[0]])}”" if len(public) else "(private)"
                examples.append(
                    f"{shown}: in {rows[own].mean():.1%} of {label} "
                    f"rows and {rows[~own].mean():.1%} of {'real' if fake else 'fake'} rows"
                )
    if examples:
        prediction = predict_from(votes, measuring.is_fake)
        summary = prediction.sentence("a few phrases")
        yield Finding(kind="phrase", summary=summary, figures=prediction._asdict(), examples=examples)


def phrases_too_rare_to_test(rows_of_the_rarer_label: int) -> Iterator[str]:
    least = 2 * _FEWEST_ROWS / rows_of_the_rarer_label
    if least > _LEAST_SHARE:
        yield f"With so few rows, a phrase is found only if about {least:.0%} of a label's rows hold it."


def _halves(items: Sequence[Item], is_fake: NDArray[np.bool_]) -> tuple[_Half, _Half]:
    shuffled = np.random.default_rng(0).permutation(len(items))
    fakes, reals = shuffled[is_fake[shuffled]], shuffled[~is_fake[shuffled]]
    # Choosing wants all it can get of a rare label. Measuring must keep the labels' proportions.
    choosing = np.concatenate([rows[::2][: _MOST_ROWS_OF_A_LABEL // 2] for rows in (fakes, reals)])
    step = 2 * max(1, min(len(fakes), len(reals)) // _MOST_ROWS_OF_A_LABEL)
    measuring = np.concatenate([rows[1::step] for rows in (fakes, reals)])

    def half(rows: NDArray[np.int64]) -> _Half:
        ends = [_ends(items[row].content) for row in rows]
        return _Half(ends, list(_phrases_of(ends)), is_fake[rows], np.array([not items[row].private for row in rows]))

    return half(choosing), half(measuring)


def _ends(text: str) -> str:
    """Where boilerplate sits."""
    most = _CHARACTERS_AT_EACH_END
    return text if len(text) <= 2 * most else f"{text[:most]} {text[-most:]}"


def _runs(tokens: Hashes) -> list[Hashes]:
    """By length, the hash of the run that starts at each token. Its lowest three bits are that length."""
    runs, state = [], np.zeros(len(tokens) + 1, np.uint64)
    for length in range(1, _MOST_TOKENS + 1):
        state = (state[:-1] ^ tokens[length - 1 :]) * _MULTIPLIER
        runs.append(state & ~np.uint64(7) | np.uint64(length))
    return runs


def _phrases_of(texts: Sequence[str]) -> Iterator[Hashes]:
    """Sorted, and opening with a zero so that none is empty."""
    for tokens in tokenize_in_batches(texts):
        for own in np.split(tokens.hashes, tokens.first_tokens[1:-1]):
            phrases = np.sort(np.concatenate([np.zeros(1, np.uint64), *_runs(own)]))
            yield phrases[np.append(True, phrases[1:] != phrases[:-1])]


def _is_one_sided(
    with_label: NDArray[np.int64], without: NDArray[np.int64], own: NDArray[np.bool_], ratio: float
) -> NDArray[np.bool_]:
    """Given how many of the rows `own` hold a phrase, and how many of the others."""
    share, other_share = with_label / own.sum(), (without + 0.5) / (~own).sum()
    return np.asarray((with_label >= _FEWEST_ROWS) & (share >= _LEAST_SHARE) & (share >= ratio * other_share))


def _choose(half: _Half, own: NDArray[np.bool_]) -> Hashes:
    """The one-sided phrases that between them cover most rows, so that no two are parts of one longer phrase."""
    ours, theirs = (np.concatenate([half.phrases[row] for row in np.flatnonzero(side)]) for side in (own, ~own))
    phrases, counts = np.unique(ours, return_counts=True)
    phrases, counts = phrases[counts >= _FEWEST_ROWS], counts[counts >= _FEWEST_ROWS]
    theirs.sort()
    others = np.subtract(np.searchsorted(theirs, phrases, "right"), np.searchsorted(theirs, phrases))
    telling = _is_one_sided(counts, others, own, _LEAST_RATIO)
    candidates = phrases[telling][np.argsort(-counts[telling], kind="stable")[:_MOST_CANDIDATES]]
    uncovered, chosen = half.holding(candidates)[own], list[int]()
    # Of phrases that cover about as much, the longest is the easiest to recognise.
    preference = 1 + 0.02 * (candidates & np.uint64(7))
    while len(candidates) and len(chosen) < MOST_EXAMPLES:
        best = int(np.argmax(uncovered.sum(axis=0) * preference))
        if uncovered[:, best].sum() < _LEAST_SHARE / 2 * own.sum():
            break
        chosen.append(best)
        uncovered = uncovered[~uncovered[:, best]]
    return np.asarray(candidates[chosen])


def _written(phrase: np.uint64, text: str) -> str:
    tokens, length = tokenize([text]), int(phrase) & 7
    first = int(np.argmax(_runs(tokens.hashes)[length - 1] == phrase))
    return one_line(text[tokens.starts[first] : tokens.ends[first + length - 1]], 60)
