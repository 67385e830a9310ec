"""A piece of the search index: passages of some entries, as one encoder saw them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy import sparse

from factsieve.storage.atomic import staged_file
from factsieve.text.words import STEMMERS, search_terms

_FORMAT = f"1, {STEMMERS}"
_TERM_SLOTS = 2**22


class Contents(NamedTuple):
    encoder: str
    english: bool
    keys: NDArray[np.int64]

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """None if the file is gone, damaged or of another format: its entries are then indexed again."""
        try:
            with safetensors.safe_open(path, "numpy") as file:
                about = file.metadata()
                if about["format"] != _FORMAT:
                    return None
                return cls(about["encoder"], about["english"] == "True", file.get_tensor("keys"))
        except FileNotFoundError, safetensors.SafetensorError:
            return None


@dataclass(frozen=True)
class Segment:
    encoder: str
    english: bool
    keys: NDArray[np.int64]
    """For each passage, the key of its entry. An entry's passages are all in one segment."""
    spans: NDArray[np.int64]
    vectors: NDArray[np.float32]
    terms: sparse.csr_array

    @property
    def contents(self) -> Contents:
        return Contents(self.encoder, self.english, self.keys)

    def select(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> Segment:
        return Segment(
            self.encoder,
            self.english,
            self.keys[rows],
            self.spans[rows],
            self.vectors[rows],
            self.terms[rows],
        )

    @classmethod
    def join(cls, segments: Sequence[Self]) -> Self:
        return cls(
            segments[0].encoder,
            segments[0].english,
            np.concatenate([segment.keys for segment in segments]),
            np.concatenate([segment.spans for segment in segments]),
            np.concatenate([segment.vectors for segment in segments]),
            sparse.vstack([segment.terms for segment in segments], format="csr"),
        )

    def save(self, path: Path) -> None:
        arrays: dict[str, np.ndarray] = {"keys": self.keys, "spans": self.spans, "vectors": self.vectors}
        arrays |= {"counts": self.terms.data, "terms": self.terms.indices, "rows": self.terms.indptr}
        about = {"format": _FORMAT, "encoder": self.encoder, "english": str(self.english)}
        with staged_file(path) as staged:
            save_file(arrays, staged, about)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        if not (contents := Contents.load(path)):
            return None
        try:
            arrays = load_file(path)
        except OSError:  # another process has just merged it
            return None
        terms = sparse.csr_array((arrays["counts"], arrays["terms"], arrays["rows"]), (len(contents.keys), _TERM_SLOTS))
        return cls(*contents, arrays["spans"], arrays["vectors"], terms)


def count_terms(texts: Sequence[str], languages: Sequence[str]) -> sparse.csr_array:
    """Hashed term counts, a row per text. Hashing lets segments be joined without a shared vocabulary."""
    rows = [
        [zlib.crc32(term.encode()) % _TERM_SLOTS for term in search_terms(text, language)]
        for text, language in zip(texts, languages, strict=True)
    ]
    slots = np.array([slot for row in rows for slot in row], dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    counts = sparse.csr_array((np.ones(len(slots), np.float32), slots, starts), (len(rows), _TERM_SLOTS))
    counts.sum_duplicates()
    return counts
