"""A trained screen."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import batched, chain
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from factsieve.methods.screen.attribution import RARITY, score_texts
from factsieve.methods.screen.neighbours import NO_NEIGHBOURS, Neighbours
from factsieve.methods.screen.ngrams import FEATURES
from factsieve.methods.wording import Scored
from factsieve.runtime.spec import Precision
from factsieve.storage.model_folder import read_arrays, write_arrays
from factsieve.text.tokens import tokenize_in_batches
from factsieve.types import Highlight, Item

_DECIMALS = 4
_MOST_THREADS, _FEWEST_TEXTS_FOR_A_THREAD = 4, 64
_NEIGHBOURS = "neighbours"
_validate_all = TypeAdapter(list[Highlight]).validator.validate_python  # far quicker than Highlight(…) for each


@dataclass(frozen=True, eq=False)
class Screen:
    name: ClassVar[str] = "screen"

    table: NDArray[np.float32]
    """Each feature's rarity and weight, side by side so that one memory access fetches both."""
    bias: float
    neighbours: Neighbours = NO_NEIGHBOURS
    vote_weight: float = 0.0

    def score(self, items: Sequence[Item]) -> Scored:
        texts = [item.content for item in items]
        if (threads := _threads_for(len(texts))) > 1:
            with ThreadPoolExecutor(threads) as pool:  # the kernel releases the GIL
                parts = list(pool.map(self._score, batched(texts, -(-len(texts) // threads), strict=False)))
        else:
            parts = [self._score(texts)]
        log_odds, highlights = zip(*parts, strict=True)
        return Scored(np.concatenate(log_odds), [*chain(*highlights)], [self.name] * len(items))

    def _score(self, texts: Sequence[str]) -> tuple[NDArray[np.float64], list[list[Highlight]]]:
        log_odds, highlights = [], []
        for tokens in tokenize_in_batches(texts):
            scores, spans, weights = score_texts(tokens, self.table, self.bias, self.neighbours, self.vote_weight)
            log_odds.append(scores)
            highlights += _highlights(spans, weights.round(_DECIMALS))
        return np.concatenate(log_odds), highlights

    def save(self, folder: Path) -> None:
        features = np.flatnonzero(self.table[:, RARITY]).astype(np.int32)
        write_arrays(folder, self.name, features=features, rows=self.table[features], bias=np.array([self.bias]))
        if self.vote_weight:
            write_arrays(folder, _NEIGHBOURS, weight=np.array([self.vote_weight]), **self.neighbours._asdict())

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self:
        arrays = read_arrays(folder, cls.name)
        table = np.zeros((FEATURES, 2), np.float32)
        table[arrays["features"]] = arrays["rows"]
        if not (folder / f"{_NEIGHBOURS}.safetensors").exists():
            return cls(table, arrays["bias"].item())
        index = read_arrays(folder, _NEIGHBOURS)
        weight = index.pop("weight").item()
        return cls(table, arrays["bias"].item(), Neighbours(**index).checked(), weight)


def _threads_for(texts: int) -> int:
    if (wanted := min(texts // _FEWEST_TEXTS_FOR_A_THREAD, _MOST_THREADS)) < 2:
        return 1
    import joblib  # it knows a container's or a replica's limit, and one check need not wait for it

    return min(wanted, int(joblib.cpu_count()))


def _highlights(spans: NDArray[np.int64], weights: NDArray[np.float64]) -> list[list[Highlight]]:
    """Each text's highlights, the strongest first."""
    order = np.argsort(-np.abs(weights), axis=1, kind="stable")
    columns = (np.take_along_axis(part, order, 1).tolist() for part in (spans[..., 0], spans[..., 1], weights))
    return [
        _validate_all(
            [{"start": start, "end": end, "weight": weight} for start, end, weight in zip(*row, strict=True) if weight]
        )
        for row in zip(*columns, strict=True)
    ]
