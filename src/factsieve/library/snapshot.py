"""The index at one revision, laid out for lexical and dense search."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from factsieve.library.entry import closeness
from factsieve.library.segment import Segment, count_terms
from factsieve.library.store import Catalogue
from factsieve.runtime.encoders import embed_once
from factsieve.runtime.spec import Precision
from factsieve.text.language import detect_language
from factsieve.text.sentences import Span
from factsieve.text.words import plain
from factsieve.types import Kind

_BM25_SATURATION = 1.2
_BM25_LENGTH_WEIGHT = 0.75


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
    def __init__(self, segments: Sequence[Segment], catalogue: Catalogue, precision: Precision) -> None:
        self._precision = precision
        self._parts = _live_parts(segments, catalogue)
        self._keys = np.concatenate([part.keys for part in self._parts])
        self._spans = np.concatenate([part.spans for part in self._parts])
        self._english = np.concatenate([np.full(len(part.keys), part.english) for part in self._parts])
        listed = [catalogue[key] for key in self._keys.tolist()]
        self._kinds = np.array([kind for kind, _ in listed])
        self._days = np.array([date.toordinal() if date else 0 for _, date in listed])
        self._weigh(sparse.vstack([part.terms for part in self._parts], format="csr"))

    def _weigh(self, counts: sparse.csr_array) -> None:
        lengths = counts.sum(axis=1)
        damping = _BM25_SATURATION * (1 - _BM25_LENGTH_WEIGHT * (1 - lengths / max(lengths.mean(), 1)))
        counts.data *= (_BM25_SATURATION + 1) / (counts.data + np.repeat(damping, np.diff(counts.indptr)))
        self._postings = counts.T.tocsr()

    def search(self, queries: Sequence[Query], kinds: Sequence[Kind | None], top: int) -> list[list[list[Hit]]]:
        """For each query and each kind, the best passages by words and meaning together."""
        texts = [plain(query.text) for query in queries]
        terms = count_terms(texts, [detect_language(text) for text in texts])
        vectors = [embed_once(part.encoder, texts, self._precision) for part in self._parts]
        of_kind = [self._kinds == kind if kind else np.full(len(self._keys), True) for kind in kinds]
        results = []
        for row, query in enumerate(queries):
            overlap = self._overlap(terms.indices[terms.indptr[row] : terms.indptr[row + 1]])
            similarity = np.concatenate([part.vectors @ v[row] for part, v in zip(self._parts, vectors, strict=True)])
            fused = closeness(similarity, overlap)
            known = self._days <= (query.as_of or dt.date.max).toordinal()
            results.append(
                [
                    [
                        Hit(
                            int(self._keys[at]),
                            Span(*self._spans[at].tolist()),
                            bool(self._english[at]),
                            float(similarity[at]),
                            float(overlap[at]),
                            *self._vector(at),
                        )
                        for at in _best(fused, np.flatnonzero(known & allowed), top)
                    ]
                    for allowed in of_kind
                ]
            )
        return results

    def _vector(self, at: int) -> tuple[str, np.ndarray]:
        first = self._parts[0]
        part, row = (first, at) if at < len(first.keys) else (self._parts[1], at - len(first.keys))
        return part.encoder, part.vectors[row]

    def _overlap(self, terms: np.ndarray) -> np.ndarray:
        postings = self._postings[terms]
        holders = np.diff(postings.indptr)
        rarity = np.log1p((len(self._keys) - holders + 0.5) / (holders + 0.5))
        overlap: np.ndarray = (rarity @ postings) / max(rarity.sum(), 1e-9)
        return overlap


def _best(scores: np.ndarray, allowed: np.ndarray, top: int) -> np.ndarray:
    if len(allowed) > top:
        allowed = allowed[np.argpartition(-scores[allowed], top)[:top]]
    best: np.ndarray = allowed[np.argsort(-scores[allowed], kind="stable")]
    return best


def _live_parts(segments: Sequence[Segment], catalogue: Catalogue) -> list[Segment]:
    """One segment per encoder, holding each catalogued entry once, in an order that depends on content alone."""
    parts = []
    for english in (True, False):
        if group := [segment for segment in segments if segment.english == english]:
            joined = Segment.join(group)
            _, rows = np.unique(np.column_stack([joined.keys, joined.spans]), axis=0, return_index=True)
            rows = rows[np.isin(joined.keys[rows], np.fromiter(catalogue, np.int64))]
            if len(rows):
                parts.append(joined.select(rows))
    return parts
