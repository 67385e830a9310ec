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
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from factsieve.errors import FactsieveError
from factsieve.runtime.session import Session
from factsieve.runtime.spec import DESCRIPTION_FILE, GRAPH_FILE, SAMPLES, SAMPLES_FILE, TOKENIZER_FILE, Task

logger = logging.getLogger(__name__)

_RECIPE = 1
"""Raise this when a change makes cached networks stale."""
_MAX_DRIFT = 0.25
"""The largest error, relative to the size of the original's outputs, at which the 8-bit graph is used."""


def compiled_folder(name: str, task: Task) -> Path:
    cache = platformdirs.user_cache_path("factsieve", ensure_exists=True)
    folder = cache / f"{Path(name).name}-{_identify(name, task)}"
    if not folder.exists():
        with FileLock(cache / "building.lock"):
            if not folder.exists():
                logger.info("Preparing %s. This happens once and takes about a minute.", name)
                with tempfile.TemporaryDirectory(dir=cache) as scratch:
                    _build(name, task, Path(scratch)).rename(folder)
    return folder


def _identify(name: str, task: Task) -> str:
    """A hub model is known by its name, a folder by its files."""
    files = sorted(path for path in Path(name).rglob("*") if path.is_file())
    state = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr((_RECIPE, task, state or name)).encode()).hexdigest()[:16]


def _build(name: str, task: Task, scratch: Path) -> Path:
    from factsieve.runtime import quantise

    command = [sys.executable, "-P", "-m", "factsieve.runtime.export", name, task, str(scratch)]
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode:
        raise FactsieveError(
            run.stdout.strip() or f"Preparing the model {name} was cut short. Is memory full?"
        )

    built = scratch / "built"
    built.mkdir()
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
