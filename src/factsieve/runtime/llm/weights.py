"""Loading a language model once for the process, in the form that suits its kind and the machine."""

import logging
import threading

import torch
import transformers
from cachetools import LRUCache, cached

from factsieve.runtime.llm.text_to_text import TextToText
from factsieve.runtime.llm.writer import Writer
from factsieve.runtime.pretrained import loading
from factsieve.runtime.spec import Precision

logger = logging.getLogger(__name__)


@cached(LRUCache(2), condition=threading.Condition())
def shared_writer(name: str, precision: Precision) -> Writer | TextToText:
    on_gpu = precision != "int8" and torch.cuda.is_available()
    dtype = torch.float32 if precision == "full" and not on_gpu else "auto"
    logger.info("Loading %s.", name)
    with loading(name):
        two_part = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False).is_encoder_decoder
        kind = transformers.AutoModelForSeq2SeqLM if two_part else transformers.AutoModelForCausalLM
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = kind.from_pretrained(name, dtype=dtype, trust_remote_code=False)
    if on_gpu:
        model.to("cuda")
    writer = TextToText(model, tokenizer) if two_part else Writer(name, model, tokenizer)
    if not on_gpu and precision != "full":
        from factsieve.runtime.llm.int8 import to_int8

        to_int8(model)
    return writer
