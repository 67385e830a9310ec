"""Keywords: the words nearest to their document in meaning, picked by maximal marginal relevance."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy import sparse

from factsieve.runtime.compiled import word_table
from factsieve.runtime.encoders import embed
from factsieve.runtime.network import Floats
from factsieve.runtime.spec import Precision
from factsieve.text.words import Word, information

DIVERSITY = 0.5
_WORDS_REMEMBERED = 100_000
# Up to here every pair's similarity is computed at once; beyond, a row per pick keeps memory linear.
_MOST_PAIRED = 2000
_OPENING = 4000


def pick(document: Floats, words: Floats, count: int) -> list[int]:
    """Algorithm 1 of the paper, for unit vectors. Returns positions in `words`, in the order picked."""
    relevance = words @ document
    candidates = np.flatnonzero(relevance > 0)
    words, gain = words[candidates], DIVERSITY * relevance[candidates]
    pairs = words @ words.T if len(words) <= _MOST_PAIRED else None
    picked: list[int] = []
    redundancy = np.zeros_like(gain)
    for _ in range(min(count, len(candidates))):
        best = int((gain - (1 - DIVERSITY) * redundancy).argmax())
        similarity = words @ words[best] if pairs is None else pairs[best]
        redundancy = np.maximum(redundancy, similarity) if picked else similarity
        gain[best] = -np.inf
        picked.append(best)
    return [int(candidates[at]) for at in picked]


class Keywords:
    """`static` vectors come from the encoder's word table; `contextual` ones, as in the paper, from its output."""

    def __init__(self, encoder: str, vectors: Literal["static", "contextual"], precision: Precision) -> None:
        self._encoder, self._precision = encoder, precision
        self._static = vectors == "static"
        self._known: dict[str, Floats] = {}

    def choose(self, text: str, words: Sequence[Word], language: str, count: int) -> list[Word]:
        """Each keyword at its first place in the text. Function words are not candidates."""
        lowered = [word.text.lower() for word in words]
        first = dict(zip(reversed(lowered), reversed(words), strict=True))
        weights = {
            word: weight * uses for word, uses in Counter(lowered).items() if (weight := information(word, language))
        }
        if not weights or not count:
            return []
        candidates = list(weights)
        vectors = self.word_vectors(candidates)
        if self._static:
            document = _unit(np.fromiter(weights.values(), np.float32) @ vectors)
        else:
            document = embed(self._encoder, [text[:_OPENING]], self._precision)[0]
        return [first[candidates[at]] for at in pick(document, vectors, count)]

    def word_vectors(self, words: Sequence[str]) -> Floats:
        known = self._known
        if len(known) > _WORDS_REMEMBERED:
            known = self._known = {}
        if new := [word for word in words if word not in known]:
            vectors = _from_table(self._encoder, new) if self._static else embed(self._encoder, new, self._precision)
            known.update(zip(new, vectors, strict=True))
        return np.array([known[word] for word in words])


_word_table = lru_cache(maxsize=2)(word_table)


def _from_table(encoder: str, words: list[str]) -> Floats:
    tokenizer, table = _word_table(encoder)
    pieces = [encoding.ids for encoding in tokenizer.encode_batch_fast(words, add_special_tokens=False)]
    ids = [piece for word in pieces for piece in word]
    sums = sparse.csr_array(
        (np.ones(len(ids), np.float32), np.arange(len(ids)), np.cumsum([0, *map(len, pieces)])),
        (len(words), len(ids)),
    )
    return _unit(sums @ table[ids].astype(np.float32))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
