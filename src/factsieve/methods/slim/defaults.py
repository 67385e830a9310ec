"""Which encoder to fine-tune when none is named: it depends on the data's language and on the machine."""

from collections import Counter
from collections.abc import Sequence

from factsieve.runtime.network import has_cuda
from factsieve.runtime.spec import MAX_TOKENS
from factsieve.text.language import CHINESE, ENGLISH, detect_language
from factsieve.types import Item

_ON_A_GPU = {ENGLISH: "FacebookAI/roberta-base", CHINESE: "google-bert/bert-base-chinese"}
_MULTILINGUAL_ON_A_GPU = "FacebookAI/xlm-roberta-base"
_ON_A_CPU = {ENGLISH: "sentence-transformers/all-MiniLM-L6-v2"}
_MULTILINGUAL_ON_A_CPU = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_SAMPLE = 200
_MAIN_LANGUAGE = 0.9
# Tokens times layers times epochs that two cores get through in about ten minutes. It is counted, not timed,
# so that the same command gives the same model on a busy machine.
_CPU_BUDGET = 4_500_000
_FEWEST_LAYERS = 2
_BYTES_PER_TOKEN = 4


def main_language(texts: Sequence[str]) -> str:
    sample = texts[:: max(1, len(texts) // _SAMPLE)]
    language, count = Counter(map(detect_language, sample)).most_common(1)[0]
    return language if count >= _MAIN_LANGUAGE * len(sample) else "several"


def default_encoder(texts: Sequence[str]) -> str:
    language = main_language(texts)
    if has_cuda():
        return _ON_A_GPU.get(language, _MULTILINGUAL_ON_A_GPU)
    return _ON_A_CPU.get(language, _MULTILINGUAL_ON_A_CPU)


def layers_for_full_text(items: Sequence[Item], epochs: int) -> int | None:
    tokens = sum(min(len(item.text.encode()) // _BYTES_PER_TOKEN + 2, MAX_TOKENS) for item in items)
    return affordable_layers(tokens, epochs)


def affordable_layers(tokens: int, epochs: int, scale: float = 1.0) -> int | None:
    """How many of the default encoder's layers to keep; None for all."""
    return None if has_cuda() else max(_FEWEST_LAYERS, int(scale * _CPU_BUDGET) // (tokens * epochs))
