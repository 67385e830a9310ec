"""The rows of all audited files, end to end."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.duplicates import duplicate_groups, fingerprints
from factsieve.evaluation.metrics import SIGNS
from factsieve.methods.wording import has_wording
from factsieve.text.printable import one_line
from factsieve.types import Item


class Rows:
    def __init__(self, names: Sequence[str], files: Sequence[Sequence[Item]]) -> None:
        self.names, self.files = names, files
        self.items = [item for items in files for item in items]
        self.file_of = np.repeat(np.arange(len(files)), [len(items) for items in files])
        self.labels = np.array([SIGNS[item.label] for item in self.items])
        texts = [item.content for item in self.items]
        # Texts of symbols alone all hash alike, yet are not copies of one another.
        worded, itself = np.array([has_wording(text) for text in texts]), np.arange(len(texts))
        self.first_exact = np.where(worded, first_alike(fingerprints(texts)), itself)
        """For each row, the first that equals it up to case, spacing and punctuation: itself, if none is earlier."""
        self.first_near = np.where(worded, first_alike(duplicate_groups(texts)), itself)

    def distinct_labelled(self) -> NDArray[np.int64]:
        """One row of each group of near-duplicates, so that copies do not pass for a pattern."""
        labelled = np.flatnonzero(self.labels)
        return labelled[np.sort(np.unique(self.first_near[labelled], return_index=True)[1])]

    def place(self, row: int) -> str:
        file, given_id = self.file_of[row], self.items[row].id
        where = f"id {one_line(given_id, 60)}" if given_id else f"row {row - np.searchsorted(self.file_of, file) + 1}"
        return f"{where} in {self.names[file]}" if len(self.names) > 1 else where


def first_alike(keys: NDArray[np.integer]) -> NDArray[np.int64]:
    """For each key, the position where it first occurs."""
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(firsts[groups])
