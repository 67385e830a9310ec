"""Passages of one encoder, laid out for search. A block never changes; a mask says which of its rows still count."""

import datetime as dt
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from factsieve.library.segment import Segment
from factsieve.library.store import Catalogue

APPROXIMATE_FROM = 30_000
"""With fewer passages, reading every vector takes less time than embedding the query."""
_WORD_BITS = 64
_QUERIES_AT_ONCE = 32


@dataclass(frozen=True)
class Block:
    passages: Segment
    postings: sparse.csr_array
    """A row of counts for each term."""
    lengths: NDArray[np.float32]
    is_case: NDArray[np.bool_]
    first_day: NDArray[np.int32]
    last_day: NDArray[np.int32]
    signs: NDArray[np.uint64] | None
    """Of a large block's vectors, a bit for each dimension."""
    alive: NDArray[np.bool_]

    @classmethod
    def of(cls, passages: Segment, catalogue: Catalogue) -> Self:
        listed = [catalogue[key] for key in passages.keys.tolist()]
        return cls(
            passages,
            passages.terms.T.tocsr(),
            passages.terms.sum(axis=1),
            np.array([each.kind == "case" for each in listed]),
            np.array([(each.date or dt.date.min).toordinal() for each in listed], np.int32),
            np.array([(each.expires or dt.date.max).toordinal() for each in listed], np.int32),
            _signs(passages.vectors).T.copy() if len(listed) >= APPROXIMATE_FROM else None,
            np.full(len(listed), True),
        )

    def without(self, keys: Collection[int]) -> Self:
        if not len(keys):
            return self
        return replace(self, alive=self.alive & ~np.isin(self.passages.keys, np.fromiter(keys, np.int64)))

    def holders(self) -> NDArray[np.int32]:
        """For each term, how many of the rows that count hold it."""
        counts: NDArray[np.int32] = np.diff(self.postings.indptr)
        np.subtract.at(counts, self.passages.terms[np.flatnonzero(~self.alive)].indices, 1)
        return counts

    def current(self, as_of: dt.date | None) -> NDArray[np.bool_]:
        unexpired = self.alive & (self.last_day >= (as_of or dt.date.today()).toordinal())
        return unexpired & (self.first_day <= as_of.toordinal()) if as_of else unexpired

    def postings_of(self, terms: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.intp]]:
        """For each time that a row holds one of the terms: the row, the count, and which term it is."""
        # SciPy's own indexing spends longer on its checks than this takes.
        starts, ends = self.postings.indptr[terms], self.postings.indptr[terms + 1]
        of_term = np.repeat(np.arange(len(terms)), ends - starts)
        places = np.arange(len(of_term)) + (ends - np.cumsum(ends - starts))[of_term]
        return self.postings.indices[places], self.postings.data[places], of_term

    def rough_similarities(self, vectors: NDArray[np.float32]) -> Iterator[NDArray[np.float32]]:
        """One pass over the block's vectors serves several queries."""
        for start in range(0, len(vectors), _QUERIES_AT_ONCE):
            some = vectors[start : start + _QUERIES_AT_ONCE]
            yield from some @ self.passages.vectors.T if self.signs is None else map(self._by_signs, some)

    def _by_signs(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """The share of signs in which two vectors differ estimates the angle between them."""
        assert self.signs is not None
        differing = np.zeros(len(self.alive), np.uint16)
        for theirs, ours in zip(self.signs, _signs(vector[None])[0], strict=True):
            differing += np.bitwise_count(theirs ^ ours)
        cosines: NDArray[np.float32] = np.cos(np.linspace(0, np.pi, len(vector) + 1, dtype=np.float32))[differing]
        return cosines


def blocks_of(segments: Sequence[Segment], catalogue: Catalogue) -> list[Block]:
    """One for each encoder, holding each catalogued entry once."""
    blocks, wanted = [], np.fromiter(catalogue, np.int64)
    for english in (True, False):
        if group := [segment for segment in segments if segment.english == english]:
            joined = Segment.join(group)
            _, rows = np.unique(np.column_stack([joined.keys, joined.spans]), axis=0, return_index=True)
            rows = np.sort(rows[np.isin(joined.keys[rows], wanted)])
            if len(rows):
                blocks.append(Block.of(joined if len(rows) == len(joined.keys) else joined.select(rows), catalogue))
    return blocks


def _signs(vectors: NDArray[np.float32]) -> NDArray[np.uint64]:
    return np.packbits(np.pad(vectors > 0, [(0, 0), (0, -vectors.shape[1] % _WORD_BITS)]), axis=1).view(np.uint64)
