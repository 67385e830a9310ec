"""Lexical and dense search over the index at one revision."""

import datetime as dt
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.library.block import Block
from factsieve.library.entry import closeness
from factsieve.library.segment import count_terms
from factsieve.runtime.encoders import embed_once
from factsieve.runtime.spec import Precision
from factsieve.text.language import detect_language
from factsieve.text.sentences import Span
from factsieve.text.words import plain
from factsieve.types import Kind

_BM25_SATURATION = 1.2
_BM25_LENGTH_WEIGHT = 0.75
_SHORTLIST = 1000
_SPARE_ROWS = 8

Floats = NDArray[np.floating]


class Query(NamedTuple):
    text: str
    as_of: dt.date | None = None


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
        self._holders: NDArray[np.int32] = reduce(np.add, (block.holders() for block in blocks))
        words = sum(block.lengths[block.alive].sum(dtype=np.float64) for block in blocks)
        usual = float(max(words / max(self._size, 1), 1))
        self._damping = [_BM25_SATURATION * (1 - _BM25_LENGTH_WEIGHT * (1 - each.lengths / usual)) for each in blocks]

    def search(self, queries: Sequence[Query], kinds: Sequence[Kind | None], top: int) -> list[list[list[Hit]]]:
        """For each query and each kind, the best passages by words and meaning together."""
        texts = [plain(query.text) for query in queries]
        vectors = [embed_once(block.passages.encoder, texts, self._precision) for block in self._blocks]
        results = []
        for row, (query, terms) in enumerate(zip(queries, _terms_of(texts), strict=True)):
            found: list[list[Hit]] = [[] for _ in kinds]
            for block, overlap, embedded in zip(self._blocks, self._overlaps(terms), vectors, strict=True):
                rough, current = closeness(block.rough_similarity(embedded[row]), overlap), block.current(query.as_of)
                for hits, kind in zip(found, kinds, strict=True):
                    allowed = current & (block.is_case == (kind == "case")) if kind else current
                    shortlist = _best(rough, allowed, top + (_SPARE_ROWS if block.signs is None else _SHORTLIST))
                    hits += _hits(block, shortlist, embedded[row], overlap, top)
            results.append([sorted(hits, key=_rank)[:top] for hits in found])
        return results

    def _rarity(self, terms: NDArray[np.int32]) -> Floats:
        holders = self._holders[terms]
        rarity: Floats = np.log1p((self._size - holders + 0.5) / (holders + 0.5))
        return rarity

    def _overlaps(self, terms: NDArray[np.int32]) -> list[Floats]:
        rarity, overlaps = self._rarity(terms), []
        weights = (rarity * (_BM25_SATURATION + 1) / max(rarity.sum(), 1e-9)).astype(np.float32)
        for block, damping in zip(self._blocks, self._damping, strict=True):
            postings = block.postings[terms]
            postings.data /= postings.data + damping[postings.indices]
            overlaps.append(weights @ postings)
        return overlaps


def _terms_of(texts: Sequence[str]) -> list[NDArray[np.int32]]:
    counts = count_terms(texts, [detect_language(text) for text in texts])
    return np.split(counts.indices, counts.indptr[1:-1])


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
