"""The three jobs that pretrained encoders do for search and stance. Each loads its model on first use."""

import hashlib
import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from scipy.special import log_softmax

from factsieve.errors import InputError
from factsieve.runtime.network import Floats, shared_network
from factsieve.runtime.spec import Precision

Pair = tuple[str, str]

_recent: LRUCache[bytes, Floats] = LRUCache(20_000)
_recalling = threading.Lock()


def embed(model: str, texts: Sequence[str], precision: Precision) -> Floats:
    """One unit vector per text."""
    network = shared_network(model, "embedding", precision)
    vectors = np.stack(network.run(network.encode(texts)))
    unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit


def embed_once(model: str, texts: Sequence[str], precision: Precision) -> Floats:
    """The same, for texts that several stages will ask about."""
    keys = [hashlib.sha256(repr((model, precision, text)).encode()).digest() for text in texts]
    with _recalling:
        known = {key: _recent[key] for key in keys if key in _recent}
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        known |= zip(new, embed(model, list(new.values()), precision), strict=True)
        with _recalling:
            _recent.update({key: known[key].copy() for key in new})
    return np.stack([known[key] for key in keys])


def forget_vectors() -> None:
    with _recalling:
        _recent.clear()


def relevance(model: str, pairs: Sequence[Pair], precision: Precision) -> Floats:
    """Log-odds that each (query, passage) pair is a match."""
    network = shared_network(model, "classification", precision)
    return np.stack(network.run(network.encode(pairs)))[:, -1]


def entailment(model: str, pairs: Sequence[Pair], precision: Precision) -> Floats:
    """For each (premise, hypothesis) pair, the log-odds of entailment and of contradiction."""
    network = shared_network(model, "classification", precision)
    labels = [label.lower() for label in network.description.labels]
    if not {"entailment", "contradiction"} <= set(labels):
        raise InputError(f"{model} is not a three-way entailment model: its labels are {', '.join(labels)}.")
    logs = log_softmax(np.stack(network.run(network.encode(pairs))).astype(np.float64), axis=1)
    wanted = np.minimum(logs[:, [labels.index("entailment"), labels.index("contradiction")]], -1e-9)
    odds: Floats = (wanted - np.log(-np.expm1(wanted))).astype(np.float32)
    return odds
