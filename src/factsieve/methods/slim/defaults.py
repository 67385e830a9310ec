"""Which encoder to use when none is named: it depends on the data's language and on the machine."""

from collections import Counter
from collections.abc import Sequence

from factsieve.runtime.network import has_cuda
from factsieve.runtime.spec import MAX_TOKENS
from factsieve.text.language import CHINESE, ENGLISH, detect_language
from factsieve.types import Item

_BASE = {ENGLISH: "FacebookAI/roberta-base", CHINESE: "google-bert/bert-base-chinese"}
_MULTILINGUAL_BASE = "FacebookAI/xlm-roberta-base"
_SMALL = {ENGLISH: "sentence-transformers/all-MiniLM-L6-v2"}
_MULTILINGUAL_SMALL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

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


def base_encoder(texts: Sequence[str]) -> str:
    return _BASE.get(main_language(texts), _MULTILINGUAL_BASE)


def default_encoder(texts: Sequence[str]) -> str:
    """For fine-tuning."""
    return base_encoder(texts) if has_cuda() else _SMALL.get(main_language(texts), _MULTILINGUAL_SMALL)


def rough_tokens(items: Sequence[Item], most_each: int) -> int:
    return sum(min(len(item.text.encode()) // _BYTES_PER_TOKEN + 2, most_each) for item in items)


def layers_for_full_text(items: Sequence[Item], epochs: int) -> int | None:
    return affordable_layers(rough_tokens(items, MAX_TOKENS), epochs)


def affordable_layers(tokens: int, epochs: int, scale: float = 1.0) -> int | None:
    """How many of the default encoder's layers to keep; None for all."""
    return None if has_cuda() else max(_FEWEST_LAYERS, int(scale * _CPU_BUDGET) // (tokens * epochs))
