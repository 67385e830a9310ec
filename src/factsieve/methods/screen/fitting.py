"""Training the screen: a linear support vector machine over features weighted by naive Bayes."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from factsieve.errors import InputError
from factsieve.evaluation.trials import are_fake
from factsieve.methods.screen.attribution import RARITY, WEIGHT, family_scales
from factsieve.methods.screen.neighbours import index_neighbours, rarity
from factsieve.methods.screen.ngrams import FAMILY_BITS, FEATURES, find_ngrams
from factsieve.methods.screen.scorer import Screen
from factsieve.text.tokens import tokenize_in_batches
from factsieve.types import Item

_FEWEST_TEXTS_PER_FEATURE = 2
_FAMILY_EMPHASIS = np.array([1.0, 1.0, 0.5, 0.3])
PENALTY = 1.5
# Brings the machine's margins to about the scale of log-odds; calibration does the rest.
_LOG_ODDS_PER_MARGIN = 4.0


def fit_screen(
    items: Sequence[Item], seed: int = 0, penalty: float = PENALTY, *, vote_weight: float | None = None
) -> Screen:
    """Train on labelled items of both classes. With a `vote_weight`, those that are not private become neighbours."""
    is_fake = are_fake(items)
    rows = [
        find_ngrams(tokens, text).features.copy()
        for tokens in tokenize_in_batches([item.content for item in items])
        for text in range(len(tokens.text_starts) - 1)
    ]
    in_fake, in_real = np.zeros((2, FEATURES), np.int32)
    for row, fake in zip(rows, is_fake, strict=True):
        (in_fake if fake else in_real)[row] += 1
    kept = np.flatnonzero(in_fake + in_real >= _FEWEST_TEXTS_PER_FEATURE)
    if not len(kept):
        raise InputError("The training texts have no wording in common, so there is nothing to learn.")

    table = np.zeros((FEATURES, 2), np.float32)
    table[kept, RARITY] = rarity(in_fake[kept].astype(np.int64) + in_real[kept], len(items))
    emphasis = _FAMILY_EMPHASIS[kept >> FAMILY_BITS] * _one_sidedness(in_fake[kept], in_real[kept])
    matrix = _matrix(rows, table[:, RARITY].copy(), kept)
    matrix.data *= emphasis[matrix.indices]

    machine = LinearSVC(C=penalty, dual=True, tol=0.05, class_weight="balanced", random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine.fit(matrix, is_fake)
    table[kept, WEIGHT] = machine.coef_[0] * emphasis * _LOG_ODDS_PER_MARGIN
    bias = float(machine.intercept_[0]) * _LOG_ODDS_PER_MARGIN
    if vote_weight is None:
        return Screen(table, bias)
    voters = [at for at, item in enumerate(items) if not (item.private or item.synthetic)]
    return Screen(table, bias, index_neighbours([rows[at] for at in voters], is_fake[voters], seed), vote_weight)


def choose_penalty(learn: Sequence[Item], held_out: Sequence[Item], seed: int, lead: float = 0.0) -> float:
    """Labels that wording explains only in part, as those of bare claims, call for a softer margin.

    One is taken only if its AUC is ahead by `lead`.
    """
    is_fake = [item.label == "fake" for item in held_out]
    if len(set(is_fake)) < 2:
        return PENALTY

    def merit(penalty: float) -> float:
        scores = fit_screen(learn, seed, penalty).score(held_out).log_odds
        return float(roc_auc_score(is_fake, scores)) + lead * (penalty == PENALTY)

    return max((PENALTY, PENALTY / 5, PENALTY / 15), key=merit)


def _one_sidedness(in_fake: NDArray[np.int32], in_real: NDArray[np.int32]) -> NDArray[np.float64]:
    """A softened naive-Bayes log ratio: features that mostly one class uses are penalised less."""
    fake, real = in_fake + 1.0, in_real + 1.0
    softened: NDArray[np.float64] = np.sqrt(np.abs(np.log(fake / fake.sum() / (real / real.sum()))) + 0.25)
    return softened


def _matrix(rows: list[NDArray[np.int32]], rarity_of: NDArray[np.float32], kept: NDArray[np.int64]) -> csr_matrix:
    column = np.zeros(FEATURES, np.int32)
    column[kept] = np.arange(len(kept))
    values, columns = [], []
    for row in rows:
        known = row[rarity_of[row] > 0]
        rarities = rarity_of[known]
        values.append(rarities * family_scales(known, rarities)[known >> FAMILY_BITS])
        columns.append(column[known])
    row_starts = np.cumsum([0, *map(len, columns)])
    return csr_matrix((np.concatenate(values), np.concatenate(columns), row_starts), (len(rows), len(kept)))
