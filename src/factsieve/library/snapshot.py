"""Lexical and dense search over the index at one revision."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property, partial, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.library.block import Block
from factsieve.library.entry import closeness
from factsieve.library.segment import count_terms
from factsieve.runtime.encoders import embed_once
from factsieve.runtime.spec import Precision
from factsieve.text.language import ENGLISH, detect_language
from factsieve.text.sentences import Span
from factsieve.text.words import plain
from factsieve.types import Kind

_BM25_SATURATION = 1.2
_BM25_LENGTH_WEIGHT = 0.75
_SHORTLIST = 1000
_SPARE_ROWS = 8
_STRAY_SHARE, _STRAY_OVERLAP = 0.01, 0.15
# Shares of word weight that a possible match has: for a case, the geometric mean of the share of the text and that of
# the passage, or nearly all of either; for a document, the share of the text. They were chosen on English.
_CASE_SHARE, _NEARLY_ALL, _DOCUMENT_SHARE = 0.33, 0.8, 0.2
_OTHER_LANGUAGES = 0.5
# A small library says too little of how rare a word is. Mostly unknown words may be known ones, spaced otherwise.
_FEWEST_TO_SKIM, _MOST_UNKNOWN = 1000, 0.5

Floats = NDArray[np.floating]


class Query(NamedTuple):
    text: str
    as_of: dt.date | None = None
    to_decide: bool = False
    """Whether only passages that could settle a claim are wanted, and those have to share words with it."""


class Hit(NamedTuple):
    key: int
    span: Span
    english: bool
    similarity: float
    overlap: float
    encoder: str
    vector: np.ndarray


class Snapshot:
    """Scores depend on which entries there are, not on the blocks that they came in."""

    def __init__(self, blocks: Sequence[Block], precision: Precision) -> None:
        self._blocks, self._precision = blocks, precision
        self._size = sum(int(block.alive.sum()) for block in blocks)
        foreign = sum(int(block.alive.sum()) for block in blocks if not block.passages.english)
        self._has_strays = foreign < _STRAY_SHARE * self._size
        self._holders: NDArray[np.int32] = reduce(np.add, (block.holders() for block in blocks))
        words = sum(block.lengths[block.alive].sum(dtype=np.float64) for block in blocks)
        usual = float(max(words / max(self._size, 1), 1))
        self._damping = [_BM25_SATURATION * (1 - _BM25_LENGTH_WEIGHT * (1 - each.lengths / usual)) for each in blocks]

    def search(self, queries: Sequence[Query], kinds: Sequence[Kind | None], top: int) -> list[list[list[Hit]]]:
        """For each query and each kind, the best passages by words and meaning together."""
        texts = [plain(query.text) for query in queries]
        terms = _terms_of(texts, [detect_language(text) for text in texts])
        found = [[list[Hit]() for _ in kinds] for _ in queries]
        for block, damping in zip(self._blocks, self._damping, strict=True):
            overlap_of = partial(self._overlap, block, damping)
            rows = [
                row
                for row, query in enumerate(queries)
                if not (query.to_decide and self._is_stray(block, texts[row]))
                or overlap_of(terms[row]).max() >= _STRAY_OVERLAP
            ]
            if not rows:
                continue
            vectors = embed_once(block.passages.encoder, [texts[row] for row in rows], self._precision)
            for row, vector, similarity in zip(rows, vectors, block.rough_similarities(vectors), strict=True):
                overlap, current = overlap_of(terms[row]), block.current(queries[row].as_of)
                rough = closeness(similarity, overlap)
                for hits, kind in zip(found[row], kinds, strict=True):
                    allowed = current & (block.is_case == (kind == "case")) if kind else current
                    shortlist = _best(rough, allowed, top + (_SPARE_ROWS if block.signs is None else _SHORTLIST))
                    hits += _hits(block, shortlist, vector, overlap, top) if len(shortlist) else ()
        return [[sorted(hits, key=_rank)[:top] for hits in by_kind] for by_kind in found]

    def may_match(self, texts: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
        if self._size < _FEWEST_TO_SKIM:
            return set(texts)
        terms = _terms_of([plain(text) for text, _ in texts], [language for _, language in texts])
        return {
            (text, language)
            for (text, language), own in zip(texts, terms, strict=True)
            if np.count_nonzero(self._holders[own] == 0) > _MOST_UNKNOWN * len(own)
            or self._shares_words(own, 1 if language == ENGLISH else _OTHER_LANGUAGES)
        }

    def _shares_words(self, terms: NDArray[np.int32], scale: float) -> bool:
        rarity = self._rarity(terms)
        ours = float(rarity.sum())
        for block, weights in zip(self._blocks, self._weights, strict=True):
            holding, _, of_term = block.postings_of(terms)
            shared = np.bincount(holding, rarity[of_term], len(weights))
            rows = np.flatnonzero(block.alive & (shared > (_CASE_SHARE * scale) ** 2 * ours))
            theirs = weights[rows]
            for_case = np.minimum(_CASE_SHARE * scale * np.sqrt(ours * theirs), _NEARLY_ALL * np.minimum(ours, theirs))
            if (shared[rows] > np.where(block.is_case[rows], for_case, _DOCUMENT_SHARE * scale * ours)).any():
                return True
        return False

    @cached_property
    def _weights(self) -> list[Floats]:
        """Of each passage's distinct words."""
        rarity, known = np.zeros(len(self._holders), np.float32), np.flatnonzero(self._holders)
        rarity[known] = self._rarity(known)
        return [block.passages.terms.sign() @ rarity for block in self._blocks]

    def _is_stray(self, block: Block, text: str) -> bool:
        """A few foreign entries in an English library would make every English claim pay for a second encoder."""
        return self._has_strays and not block.passages.english and detect_language(text) == ENGLISH

    def _rarity(self, terms: NDArray[np.integer]) -> Floats:
        holders = self._holders[terms]
        rarity: Floats = np.log1p((self._size - holders + 0.5) / (holders + 0.5))
        return rarity

    def _overlap(self, block: Block, damping: Floats, terms: NDArray[np.int32]) -> Floats:
        rarity = self._rarity(terms)
        rows, counts, of_term = block.postings_of(terms)
        weights = (rarity * (_BM25_SATURATION + 1) / max(float(rarity.sum()), 1e-9))[of_term]
        return np.bincount(rows, weights * counts / (counts + damping[rows]), len(damping)).astype(np.float32)


def _terms_of(texts: Sequence[str], languages: Sequence[str]) -> list[NDArray[np.int32]]:
    counts = count_terms(texts, languages)
    return [counts.indices[start:end] for start, end in pairwise(counts.indptr)]


def _best(scores: Floats, allowed: NDArray[np.bool_], top: int) -> NDArray[np.intp]:
    rows = np.flatnonzero(allowed)
    return rows[np.argpartition(scores[rows], -top)[-top:]] if len(rows) > top else rows


def _hits(block: Block, rows: NDArray[np.intp], vector: np.ndarray, overlap: Floats, top: int) -> list[Hit]:
    passages = block.passages
    # Row by row: a matrix product would round a passage's score by its position.
    similarity = (passages.vectors[rows] * vector).sum(axis=1)
    best = np.lexsort((passages.keys[rows], -closeness(similarity, overlap[rows])))[:top]
    return [
        Hit(
            int(passages.keys[row]),
            Span(*passages.spans[row].tolist()),
            passages.english,
            float(cosine),
            float(overlap[row]),
            passages.encoder,
            passages.vectors[row],
        )
        for row, cosine in zip(rows[best], similarity[best], strict=True)
    ]


def _rank(hit: Hit) -> tuple[float, int, Span]:
    return -closeness(hit.similarity, hit.overlap), hit.key, hit.span
