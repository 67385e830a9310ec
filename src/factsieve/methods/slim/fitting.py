"""Fine-tuning an encoder on a view of labelled items."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from factsieve import progress
from factsieve.errors import InputError
from factsieve.methods.budget import Budget
from factsieve.methods.slim.defaults import affordable_layers, default_encoder
from factsieve.methods.slim.scorer import Slim
from factsieve.methods.slim.views import Extractor, View
from factsieve.runtime import training_loop
from factsieve.runtime.network import Tokens, encode
from factsieve.runtime.pretrained import Pretrained
from factsieve.settings import Settings
from factsieve.types import Item

logger = logging.getLogger(__name__)

# The paper's rate suits a base-sized encoder; narrower ones need more.
_PAPER_RATE, _PAPER_WIDTH = 5e-5, 768
_HIGHEST_RATE = 5e-4
# A new head, and a word that few batches hold, have to move further than the layers do.
_HEAD_RATE = 10
_WORD_RATE = 10


def fit_slim(learn: Sequence[Item], stop: Sequence[Item], settings: Settings, work: Path, budget: Budget) -> Slim:
    """Learn from `learn` and keep the epoch that does best on `stop`. A run that left state in `work` resumes."""
    view = View.from_settings(settings)
    extractor = Extractor(view, settings.precision)
    if problem := extractor.cannot_serve(learn):
        raise InputError(problem)
    (texts, labels), (stop_texts, stop_labels) = _read(extractor, learn), _read(extractor, stop)
    name = settings.encoder or default_encoder([item.content for item in learn])

    torch.manual_seed(settings.seed)
    module = Pretrained(name, "tagging", num_labels=1, ignore_mismatched_sizes=True)
    rows, stop_rows = (_tokens(module, each) for each in (texts, stop_texts))
    lengths = [len(ids) for ids, _ in rows]
    layers = settings.encoder_layers or (
        None if settings.encoder else affordable_layers(sum(lengths), settings.epochs, budget.scale)
    )
    module.keep_layers(layers)
    module.prepare_for_training()
    module.to(training_loop.device())
    logger.info(
        "Fine-tuning %s (%d layers) on %s tokens, for up to %d epochs on the %s.",
        *(name, module.depth, f"{sum(lengths):,}", settings.epochs, training_loop.device().type.upper()),
    )
    targets, stop_targets = (torch.tensor(each).to(training_loop.device()) for each in (labels, stop_labels))

    def validate() -> tuple[float, float]:
        order = sorted(range(len(stop_rows)), key=lambda at: len(stop_rows[at][0]))
        batches = [order[at : at + settings.batch_size] for at in range(0, len(order), settings.batch_size)]
        scores = torch.cat([_log_odds(module, stop_rows, batch) for batch in batches])
        truth = stop_targets[order]
        return ((scores > 0) == truth).float().mean().item(), -binary_cross_entropy_with_logits(scores, truth).item()

    job = training_loop.Job(
        module,
        _rates(module, settings.learning_rate),
        lengths,
        lambda batch: binary_cross_entropy_with_logits(_log_odds(module, rows, batch), targets[batch]),
        validate,
    )
    chosen = settings.model_dump(include={"seed", "epochs", "batch_size", "learning_rate", "time_budget"})
    run = hashlib.sha256(repr((name, layers, chosen, rows, labels, stop_rows)).encode()).hexdigest()[:16]
    training_loop.fit(
        job,
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        seed=settings.seed,
        checkpoint_file=work / run / "checkpoint.safetensors",
        deadline=budget.deadline(),
    )
    module.save(work / run / "encoder")
    return Slim(view, work / run / "encoder", settings.precision)


def _read(extractor: Extractor, items: Sequence[Item]) -> tuple[list[str], list[float]]:
    extracts = []
    with progress.task("Extracting the view", len(items)) as advance:
        for item in items:
            extracts.append(extractor.extract(item))
            advance(1)
    for part in extractor.view.parts:
        problems = Counter(extract.problems[part] for extract in extracts if part in extract.problems)
        if problems:
            logger.warning("%s (%d of %d items.)", problems.most_common(1)[0][0], problems.total(), len(items))
    kept = [(extract.text, item) for extract, item in zip(extracts, items, strict=True) if extract.text.strip()]
    if len({item.label for _, item in kept}) < 2:
        raise InputError("The view keeps no word of the fake items or of the real ones. Raise --keep.")
    return [text for text, _ in kept], [float(item.label == "fake") for _, item in kept]


def _tokens(module: Pretrained, texts: list[str]) -> list[Tokens]:
    return [(each.ids, each.type_ids) for each in encode(module.tokenizer, texts, module.description.max_tokens)]


def _log_odds(module: Pretrained, rows: list[Tokens], batch: list[int]) -> torch.Tensor:
    ids, types, mask = module.pad([rows[at] for at in batch])
    scores: torch.Tensor = module(ids, types, mask)[..., 0].float()
    return (scores * mask).sum(dim=1) / mask.sum(dim=1)


def _rates(module: Pretrained, given: float | None) -> list[tuple[list[torch.nn.Parameter], float]]:
    table = module.body.get_input_embeddings().weight
    rate = given or min(_PAPER_RATE * max(1, _PAPER_WIDTH / module.body.config.hidden_size) ** 2, _HIGHEST_RATE)
    layers = [parameter for parameter in module.body.base_model.parameters() if parameter is not table]
    known = {id(parameter) for parameter in (*layers, table)}
    head = [parameter for parameter in module.parameters() if id(parameter) not in known]
    return [(layers, rate), ([table], rate * _WORD_RATE), (head, rate * _HEAD_RATE)]
