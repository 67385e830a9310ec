"""Hub models and model folders as torch modules that all take the same inputs."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import huggingface_hub
import torch
import transformers
from tokenizers import Tokenizer

from factsieve.errors import ModelUnavailableError
from factsieve.runtime.spec import MAX_TOKENS, PER_TOKEN, Description, Task

logger = logging.getLogger(__name__)

_LISTED_BY_LAYER = ("layer_types", "mlp_layer_types", "attention_window")


class Pretrained(torch.nn.Module):
    """Gives one vector per text (embedding, classification) or one per token (tagging, or the last layer's states)."""

    def __init__(self, name: str, task: Task, **config: Any) -> None:
        super().__init__()
        self.task = task
        self.body: Any
        labels: dict[int, str]
        with loading(name):
            if task == "embedding":
                from sentence_transformers import SentenceTransformer

                self.body = SentenceTransformer(name, device="cpu").float()
                self.hub_tokenizer, labels, limit = self.body.tokenizer, {}, self.body.max_seq_length
            else:
                head = (
                    transformers.AutoModelForTokenClassification
                    if task in PER_TOKEN
                    else transformers.AutoModelForSequenceClassification
                )
                self.body = head.from_pretrained(name, dtype=torch.float32, trust_remote_code=False, **config)
                self.hub_tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
                labels, limit = self.body.config.id2label, self.hub_tokenizer.model_max_length
        self.description = Description(
            labels=[labels[position] for position in sorted(labels)],
            max_tokens=min(limit or MAX_TOKENS, MAX_TOKENS),
        )
        self.eval()

    @property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self.hub_tokenizer.backend_tokenizer.to_str())
        tokenizer.no_padding()
        return tokenizer

    def forward(
        self, input_ids: torch.Tensor, type_ids: torch.Tensor, mask: torch.Tensor | None = None
    ) -> torch.Tensor:
        inputs = {
            "input_ids": input_ids,
            "attention_mask": torch.ones_like(input_ids) if mask is None else mask,
        }
        if "token_type_ids" in self.hub_tokenizer.model_input_names:
            inputs["token_type_ids"] = type_ids
        if self.task == "embedding":
            output = self.body(inputs)["sentence_embedding"]
        elif self.task == "states":
            output = self.body.base_model(**inputs).last_hidden_state
        else:
            output = self.body(**inputs).logits
        return cast(torch.Tensor, output)

    @property
    def depth(self) -> int:
        return int(self.body.config.num_hidden_layers)

    def keep_layers(self, count: int | None) -> None:
        """Drop the layers above the first `count`."""
        if count and count < self.depth:
            for part in list(self.body.modules()):
                if isinstance(part, torch.nn.ModuleList) and len(part) == self.depth:
                    del part[count:]
            for name in _LISTED_BY_LAYER:
                if isinstance(values := getattr(self.body.config, name, None), list):
                    setattr(self.body.config, name, values[:count])
            self.body.config.num_hidden_layers = count

    def prepare_for_training(self) -> None:
        self.body.get_input_embeddings().sparse = True
        # Dropout on attention weights rules out a CPU's fused kernel, and doubles the cost of long texts.
        if not torch.cuda.is_available():
            for name, part in self.body.named_modules():
                if name.endswith("attention.self.dropout"):
                    part.p = 0.0

    def save(self, folder: Path) -> None:
        """At half precision, which halves the folder and is finer than the 8 bits that a CPU will run."""
        self.body.half().save_pretrained(folder)
        self.hub_tokenizer.save_pretrained(folder)

    def pad(self, rows: list[tuple[list[int], list[int]]]) -> tuple[torch.Tensor, ...]:
        """Token ids and type ids of several texts as the three tensors that `forward` takes."""
        device = next(self.parameters()).device
        columns = (
            ([ids for ids, _ in rows], self.hub_tokenizer.pad_token_id or 0),
            ([types for _, types in rows], 0),
            ([[1] * len(ids) for ids, _ in rows], 0),
        )
        return tuple(
            torch.nn.utils.rnn.pad_sequence(
                [torch.tensor(row) for row in column], batch_first=True, padding_value=filler
            ).to(device)
            for column, filler in columns
        )


@contextmanager
def loading(name: str) -> Iterator[None]:
    # For a model without safetensors, transformers would otherwise ask a web service to convert it.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity_error()
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # the hub, its HTTP client and each file format raise their own kinds
        logger.debug("Loading %s failed", name, exc_info=True)
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailableError(
            f"Cannot load the model {name}. Check its name, and the network if this is its first use. ({cause})"
        ) from error
