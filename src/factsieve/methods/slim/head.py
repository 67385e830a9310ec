"""A classifier over a frozen encoder's states: ridge regression on their mean and on its pairwise products."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from factsieve.runtime.network import Floats
from factsieve.storage.model_folder import read_arrays, write_arrays

_NAME = "head"
_SHARE_OF_PRODUCTS = 0.75
_RIDGE = 0.2
_TINY = 1e-6


@dataclass(frozen=True)
class Head:
    centre: Floats
    spread: Floats
    linear: Floats
    quadratic: Floats
    bias: Floats

    @classmethod
    def fit(cls, means: Floats, is_fake: NDArray[np.bool_]) -> Self:
        """Solved over the items, which are fewer than the products, and then summed so that none of them is kept."""
        from scipy.linalg import solve

        centre, spread = means.mean(axis=0), means.std(axis=0) + _TINY
        directions = (means - centre) / spread
        directions /= np.linalg.norm(directions, axis=1, keepdims=True) + _TINY
        kernel = directions @ directions.T
        kernel *= 1 - _SHARE_OF_PRODUCTS + _SHARE_OF_PRODUCTS * kernel
        kernel[np.diag_indices(len(kernel))] += _RIDGE
        signs = np.where(is_fake, 1, -1).astype(np.float32)
        bias = signs.mean(keepdims=True)
        weighted = directions.T * solve(kernel.T, signs - bias, assume_a="pos", overwrite_a=True)
        linear, quadratic = (1 - _SHARE_OF_PRODUCTS) * weighted.sum(axis=1), _SHARE_OF_PRODUCTS * weighted @ directions
        return cls(centre, spread, linear, quadratic, bias)

    def shares(self, states: Floats) -> Floats:
        """Each token's part of its text's score. The parts add up to what the mean state alone would get."""
        parts = (states - self.centre) / self.spread
        parts /= np.linalg.norm(parts.sum(axis=0)) + _TINY
        shares: Floats = parts @ (self.linear + self.quadratic @ parts.sum(axis=0)) + self.bias / len(states)
        return shares

    def save(self, folder: Path) -> None:
        write_arrays(folder, _NAME, **vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        return cls(**read_arrays(folder, _NAME)) if (folder / f"{_NAME}.safetensors").exists() else None
