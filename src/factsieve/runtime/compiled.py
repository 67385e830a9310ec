"""The cache of quantised networks. Each is built on first use and then opens without torch or the network."""

import hashlib
import logging
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import platformdirs
from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from factsieve.errors import FactsieveError
from factsieve.runtime.session import Session
from factsieve.runtime.spec import (
    DESCRIPTION_FILE,
    GRAPH_FILE,
    NOT_EXPORTABLE,
    SAMPLES,
    SAMPLES_FILE,
    TOKENIZER_FILE,
    Task,
)
from factsieve.storage.model_folder import checksums

logger = logging.getLogger(__name__)

_RECIPE = 1
"""Raise this when a change makes cached networks stale."""
_MAX_DRIFT = 0.25
"""The largest error, relative to the size of the original's outputs, at which the 8-bit graph is used."""


def compiled_folder(name: str, task: Task) -> Path:
    """Empty if the model has no ONNX form."""
    folder = _place(name, task)
    cache = folder.parent
    if not folder.exists():
        with FileLock(cache / f"{folder.name}.lock"):
            if not folder.exists():
                shown = "an encoder" if Path(name).is_absolute() else name
                logger.info("Preparing %s for this machine. This happens once and takes up to a minute or two.", shown)
                with tempfile.TemporaryDirectory(dir=cache) as scratch:
                    _build(name, task, Path(scratch)).rename(folder)
    return folder


def forget(name: str, task: Task) -> None:
    folder = _place(name, task)
    shutil.rmtree(folder, ignore_errors=True)
    folder.with_name(f"{folder.name}.lock").unlink(missing_ok=True)


def word_table(name: str) -> tuple[Tokenizer, NDArray[np.float16]]:
    """A sentence encoder's tokenizer and its vector for each token, before any layer has seen it."""
    import onnx

    folder = compiled_folder(name, "embedding")
    tensors = onnx.load(folder / GRAPH_FILE, load_external_data=False).graph.initializer
    table = next(t for t in tensors if t.data_type == onnx.TensorProto.FLOAT16 and len(t.dims) == 2)
    return Tokenizer.from_file(str(folder / TOKENIZER_FILE)), onnx.numpy_helper.to_array(table, str(folder))


def _place(name: str, task: Task) -> Path:
    cache = platformdirs.user_cache_path("factsieve", ensure_exists=True)
    return cache / f"{Path(name).name}-{_identify(name, task)}"


def _identify(name: str, task: Task) -> str:
    """A hub model is known by its name, a folder by what it holds, wherever it is moved."""
    state = checksums(Path(name))
    return hashlib.sha256(repr((_RECIPE, task, state or name)).encode()).hexdigest()[:16]


def _build(name: str, task: Task, scratch: Path) -> Path:
    from factsieve.runtime import quantise

    command = [sys.executable, "-P", "-m", "factsieve.runtime.export", name, task, str(scratch)]
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    built = scratch / "built"
    built.mkdir()
    if run.returncode == NOT_EXPORTABLE:
        logger.info("%s cannot be quantised, so it will run at full precision.", name)
        return built
    if run.returncode:
        raise FactsieveError(run.stdout.strip() or f"Preparing the model {name} was cut short. Is memory full?")

    graph = quantise.fold_constants(scratch / GRAPH_FILE)
    quantise.quantise(graph)
    quantise.save(graph, built / GRAPH_FILE)
    del graph
    if _drift(built / GRAPH_FILE, scratch) > _MAX_DRIFT:
        logger.info("%s loses too much at 8 bits, so it will run at full precision.", name)
        shutil.rmtree(built)
        built.mkdir()
        quantise.save(quantise.fold_constants(scratch / GRAPH_FILE), built / GRAPH_FILE)
    for file in (TOKENIZER_FILE, DESCRIPTION_FILE):
        (scratch / file).rename(built / file)
    return built


def _drift(graph: Path, exported: Path) -> float:
    session, originals = Session(graph), load_file(exported / SAMPLES_FILE)
    samples = Tokenizer.from_file(str(exported / TOKENIZER_FILE)).encode_batch(SAMPLES)
    ours = np.concatenate([session.run((sample.ids, sample.type_ids)).ravel() for sample in samples])
    theirs = np.concatenate([originals[str(n)].ravel() for n in range(len(samples))])
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))
