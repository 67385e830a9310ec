"""One way to run any encoder: 8-bit ONNX on a CPU, torch on a GPU or at full precision."""

import shutil
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from factsieve.runtime.compiled import compiled_folder
from factsieve.runtime.session import Session
from factsieve.runtime.spec import DESCRIPTION_FILE, GRAPH_FILE, PER_TOKEN, TOKENIZER_FILE, Description, Precision, Task

Tokens = tuple[list[int], list[int]]
Floats = NDArray[np.float32]

_TORCH_BATCH = 32
# No token is this long, so the tokenizer need not read what truncation would drop.
_CHARACTERS_PER_TOKEN = 16
_encoding = threading.Lock()


def has_cuda() -> bool:
    # Importing torch takes seconds, so first look for a driver.
    if shutil.which("nvidia-smi") is None:
        return False
    import torch

    return torch.cuda.is_available()


def encode(tokenizer: Tokenizer, texts: Sequence[str | tuple[str, str]], max_tokens: int) -> list[Encoding]:
    reach = max_tokens * _CHARACTERS_PER_TOKEN
    cut = [text[:reach] if isinstance(text, str) else (text[0][:reach], text[1][:reach]) for text in texts]
    with _encoding:  # a tokenizer that another thread is using refuses to be set up
        tokenizer.enable_truncation(max_tokens)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text stays text
        encodings: list[Encoding] = tokenizer.encode_batch(cut)
    return encodings


def count_tokens(tokenizer: Tokenizer, texts: Sequence[str]) -> list[int]:
    """However long the texts are."""
    whole = Tokenizer.from_str(tokenizer.to_str())
    whole.no_truncation()
    return [len(encoding) for encoding in whole.encode_batch_fast(texts, add_special_tokens=False)]


class Network:
    tokenizer: Tokenizer
    description: Description

    def encode(self, texts: Sequence[str | tuple[str, str]]) -> list[Encoding]:
        return encode(self.tokenizer, texts, self.description.max_tokens)

    def run(self, encodings: Sequence[Encoding]) -> list[Floats]:
        return self._run([(encoding.ids, encoding.type_ids) for encoding in encodings])

    def _run(self, rows: list[Tokens]) -> list[Floats]:
        raise NotImplementedError


class _Quantised(Network):
    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self.description = Description.model_validate_json((folder / DESCRIPTION_FILE).read_bytes())
        self._session = Session(folder / GRAPH_FILE)
        self._cores = ThreadPoolExecutor(joblib.cpu_count())

    def _run(self, rows: list[Tokens]) -> list[Floats]:
        return list(self._cores.map(self._session.run, rows))


class _Full(Network):
    def __init__(self, name: str, task: Task) -> None:
        from factsieve.runtime.pretrained import Pretrained

        self._module = Pretrained(name, task).requires_grad_(False).to("cuda" if has_cuda() else "cpu")
        self.tokenizer, self.description = self._module.tokenizer, self._module.description

    def _run(self, rows: list[Tokens]) -> list[Floats]:
        by_length = sorted(range(len(rows)), key=lambda row: len(rows[row][0]))
        outputs: dict[int, Floats] = {}
        for start in range(0, len(rows), _TORCH_BATCH):
            batch = by_length[start : start + _TORCH_BATCH]
            results = self._module(*self._module.pad([rows[row] for row in batch])).cpu().numpy()
            for row, result in zip(batch, results, strict=True):
                outputs[row] = result[: len(rows[row][0])] if self._module.task in PER_TOKEN else result
        return [outputs[row] for row in range(len(rows))]


def open_network(name: str, task: Task, precision: Precision) -> Network:
    full = precision == "full" or (precision == "auto" and has_cuda())
    if full or not ((folder := compiled_folder(name, task)) / GRAPH_FILE).exists():
        return _Full(name, task)
    return _Quantised(folder)


shared_network = cached(LRUCache(8), condition=threading.Condition())(open_network)
