"""An encoder left as it was pretrained. It reads each item once, and any number of heads learn from that."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from factsieve.errors import InputError
from factsieve.evaluation.trials import are_fake
from factsieve.methods.budget import Budget
from factsieve.methods.rounds import in_steps
from factsieve.methods.slim.defaults import base_encoder, rough_tokens
from factsieve.methods.slim.head import Head
from factsieve.methods.slim.scorer import Slim
from factsieve.methods.slim.views import Extractor, View
from factsieve.runtime.network import Floats, open_network
from factsieve.runtime.pretrained import Pretrained
from factsieve.settings import Settings
from factsieve.types import Item

logger = logging.getLogger(__name__)

_MOST_TOKENS = 256
_MOST_ROWS = 8_000
"""Fitting a head takes memory by the square of this."""
_USUAL_READING = 1_500_000
"""Tokens that two slow cores read in about ten minutes."""


def affordable_rows(items: Sequence[Item], budget: Budget) -> int:
    if not budget.minutes:
        return _MOST_ROWS
    return min(_MOST_ROWS, int(budget.scale * _USUAL_READING * len(items) / rough_tokens(items, _MOST_TOKENS)))


class Frozen:
    """An encoder that has read `items`, from the first on, for as long as the deadline allowed."""

    def __init__(self, items: Sequence[Item], settings: Settings, work: Path, deadline: float) -> None:
        if "view" not in settings.model_fields_set and not any(item.text.strip() for item in items):
            settings = settings.model_copy(update={"view": "title"})
        self._view, self._precision = View.from_settings(settings), settings.precision
        extractor = Extractor(self._view, self._precision)
        if problem := extractor.cannot_serve(items):
            raise InputError(problem)
        self._folder = work / "frozen" / "encoder"
        name = settings.encoder or base_encoder([item.content for item in items])
        _save_lower_layers(name, settings.encoder_layers, self._folder)
        network = open_network(str(self._folder), "states", self._precision)

        def read(some: Sequence[Item]) -> list[Floats | None]:
            texts = [extractor.extract(item).text for item in some]
            states = network.run(network.encode(texts))
            return [each.mean(axis=0) if text.strip() else None for text, each in zip(texts, states, strict=True)]

        means = in_steps("Reading with the encoder", items, read, deadline=deadline)
        self.reached = len(means)
        if self.reached < len(items):
            logger.warning("The time budget let the encoder read %d of %d items.", self.reached, len(items))
        self._means = {id(item): mean for item, mean in zip(items, means, strict=False) if mean is not None}

    def fit_head(self, items: Sequence[Item]) -> Head | None:
        """On those of `items` that were read, if any were."""
        if not (read := [item for item in items if id(item) in self._means]):
            return None
        means = np.stack([self._means[id(item)] for item in read])
        return Head.fit(means, are_fake(read))

    def score(self, head: Head, items: Sequence[Item]) -> list[float]:
        """NaN for one that was not read."""
        means = (self._means.get(id(item)) for item in items)
        return [np.nan if mean is None else float(head.shares(mean[None])[0]) for mean in means]

    def scorer(self, head: Head) -> Slim:
        return Slim(self._view, self._folder, self._precision, head)


def _save_lower_layers(name: str, layers: int | None, folder: Path) -> None:
    """By default half of them: the upper ones serve the task that the encoder was pretrained on."""
    torch.manual_seed(0)  # equal folders then share one quantised copy
    module = Pretrained(name, "states")
    module.keep_layers(layers or module.depth // 2)
    module.hub_tokenizer.model_max_length = min(module.description.max_tokens, _MOST_TOKENS)
    shutil.rmtree(folder, ignore_errors=True)  # an interrupted run may have left another encoder's files
    module.save(folder)
    logger.info("The encoder is %s, with %d layers.", name, module.depth)
