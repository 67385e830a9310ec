"""A language model's matrix products at 8 bits, on ONNX Runtime's kernel."""

import ctypes
import math
import mmap
import platform
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import torch
from scipy.linalg import hadamard

from factsieve.runtime import quantise

_BLOCK = 64
_MOST_CORES = 16
_PAGE_OUT = 21  # MADV_PAGEOUT, which loses no data


class Int8Linear(torch.nn.Module):
    """A few of a language model's channels are thousands of times the rest, which would round to zero.

    Rotating inputs and weights alike, block by block, spreads those channels out and leaves the product the same.
    """

    weight = None  # T5 looks at it for the type to compute in

    def __init__(self, linear: torch.nn.Linear, cores: ThreadPoolExecutor, parts: int) -> None:
        super().__init__()
        block = math.gcd(linear.in_features, _BLOCK)
        self._rotation = (hadamard(block) / math.sqrt(block)).astype(np.float32)
        self._bias = None if linear.bias is None else linear.bias.detach().float()
        self._cores = cores
        self._sessions = list(cores.map(self._compile, linear.weight.detach().chunk(parts)))

    def _compile(self, weights: torch.Tensor) -> quantise.Product:
        return quantise.product(self._rotate(weights.float()).T)

    def _rotate(self, rows: torch.Tensor) -> np.ndarray:
        rotated = rows.reshape(-1, len(self._rotation)) @ torch.from_numpy(self._rotation)
        return rotated.reshape(-1, rows.shape[-1]).numpy()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        tokens = self._rotate(inputs)
        columns = list(self._cores.map(lambda product: product(tokens), self._sessions))
        outputs = torch.from_numpy(np.concatenate(columns, axis=1)).reshape(*inputs.shape[:-1], -1)
        return outputs if self._bias is None else outputs + self._bias


def to_int8(model: torch.nn.Module) -> None:
    """One layer at a time, so that the weights are never all in memory at full precision."""
    parts = min(joblib.cpu_count(), _MOST_CORES)
    cores = ThreadPoolExecutor(parts)
    for parent in [module for module in model.modules() if any(module.children())]:
        for name in [name for name, child in parent.named_children() if type(child) is torch.nn.Linear]:
            linear = getattr(parent, name)
            setattr(parent, name, Int8Linear(linear, cores, parts))
            _let_go(linear.weight)
    model.float()


def _let_go(weights: torch.Tensor) -> None:
    """Linux would keep the pages of the mapped file, and glibc the scratch memory: twice the model's size in all."""
    if platform.libc_ver()[0] == "glibc":
        libc, start = ctypes.CDLL(None), weights.data_ptr()
        libc.madvise(ctypes.c_void_p(start - start % mmap.PAGESIZE), ctypes.c_size_t(weights.nbytes), _PAGE_OUT)
        libc.malloc_trim(0)
