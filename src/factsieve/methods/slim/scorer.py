"""An encoder as a scorer: fine-tuned, or frozen under a head.

Either gives each token a share of the item's score, so every word's part in the result is known exactly and
explaining costs no second pass.
"""

import logging
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from tokenizers import Encoding

from factsieve.methods.slim.head import Head
from factsieve.methods.slim.views import Extract, Extractor, View
from factsieve.methods.wording import Scored
from factsieve.runtime.compiled import forget
from factsieve.runtime.network import Floats, Network, open_network
from factsieve.runtime.spec import Precision, Task
from factsieve.text.sentences import Span
from factsieve.text.words import split_words
from factsieve.types import Highlight, Item

logger = logging.getLogger(__name__)

_ENCODER_FOLDER = "encoder"
_VIEW_FILE = "view.json"
_MOST_HIGHLIGHTS = 8
_TEXTS_AT_ONCE = 128
"""A text's states take up to a megabyte."""


class Slim:
    name: ClassVar[str] = "slim"

    def __init__(self, view: View, encoder: Path, precision: Precision = "auto", head: Head | None = None) -> None:
        self.extractor = Extractor(view, precision)
        self.encoder = encoder
        self._precision, self._head = precision, head
        self._task: Task = "states" if head else "tagging"
        self._reported: set[str] = set()

    @cached_property
    def network(self) -> Network:
        return open_network(str(self.encoder), self._task, self._precision)

    def score(self, items: Sequence[Item]) -> Scored:
        extracts = [self.extractor.extract(item) for item in items]
        readable = [at for at, extract in enumerate(extracts) if extract.text.strip()]
        encodings = self.network.encode([extracts[at].text for at in readable])
        log_odds = np.zeros(len(items))
        highlights: list[list[Highlight]] = [[] for _ in items]
        for at, encoding, shares in zip(readable, encodings, self._shares(encodings), strict=True):
            log_odds[at], highlights[at] = shares.sum(), _highlights(extracts[at], encoding, shares)
            for problem in set(extracts[at].problems.values()) - self._reported:
                self._reported.add(problem)
                logger.warning("%s The rest of the view is used for such items.", problem)
        unread = {at: extracts[at].why_empty for at in set(range(len(items))) - set(readable)}
        return Scored(log_odds, highlights, [self.name] * len(items), unread)

    def _shares(self, encodings: Sequence[Encoding]) -> Iterator[Floats]:
        for start in range(0, len(encodings), _TEXTS_AT_ONCE):
            for outputs in self.network.run(encodings[start : start + _TEXTS_AT_ONCE]):
                yield self._head.shares(outputs) if self._head else outputs[:, 0] / np.float32(len(outputs))

    def forget(self) -> None:
        """Remove the quantised copy of an encoder that will not be used again."""
        forget(str(self.encoder), self._task)

    def save(self, folder: Path) -> None:
        shutil.copytree(self.encoder, folder / _ENCODER_FOLDER)
        (folder / _VIEW_FILE).write_text(self.extractor.view.model_dump_json(indent=2), encoding="utf-8")
        if self._head:
            self._head.save(folder)

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self:
        view = View.model_validate_json((folder / _VIEW_FILE).read_bytes())
        return cls(view, folder.resolve() / _ENCODER_FOLDER, precision, Head.load(folder))


def _highlights(extract: Extract, encoding: Encoding, shares: Floats) -> list[Highlight]:
    """The words with the largest shares, at their places in the item."""
    offsets = np.array(encoding.offsets)
    real = offsets[:, 1] > offsets[:, 0]
    words = list(split_words(extract.text[: offsets[:, 1].max()]))
    if not words:
        return []
    starts, ends = np.array([(word.start, word.end) for word in words]).T
    last_characters = offsets[real, 1] - 1
    owners = np.searchsorted(starts, last_characters, "right") - 1
    inside = (owners >= 0) & (last_characters < ends[owners])
    weights = np.bincount(owners[inside], shares[real][inside], len(words))
    found: dict[Span, float] = {}
    for at in np.argsort(-np.abs(weights), kind="stable").tolist():
        if len(found) == _MOST_HIGHLIGHTS or not weights[at]:
            break
        if span := extract.origin(Span(words[at].start, words[at].end)):
            found[span] = found.get(span, 0.0) + float(weights[at])
    return [Highlight(start=span.start, end=span.end, weight=round(weight, 4)) for span, weight in found.items()]
