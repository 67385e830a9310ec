"""The one loop that trains every neural model."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from factsieve import progress
from factsieve.errors import FactsieveError
from factsieve.runtime import checkpoint

logger = logging.getLogger(__name__)

_BATCHES_PER_SORT = 16
_WARM_UP = 0.06
_PATIENCE = 2
_CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Job:
    module: torch.nn.Module
    rates: list[tuple[list[torch.nn.Parameter], float]]
    """Groups of parameters, each with its peak learning rate."""
    lengths: Sequence[int]
    """Of each training example, so that a batch holds examples of like length."""
    loss: Callable[[list[int]], torch.Tensor]
    """For the examples at these positions."""
    validate: Callable[[], tuple[float, float]]
    """A score and its tie-break; higher is better."""
    title: str = "Fine-tuning"
    log_level: int = logging.INFO
    """Of the line that each epoch writes."""


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision() -> torch.autocast:
    """bf16 where the hardware has it. Emulated, it is slower than fp32."""
    if torch.cuda.is_available():
        return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_bf16_supported(False))
    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.autocast("cpu", torch.bfloat16, enabled=native)


@contextmanager
def one_thread() -> Iterator[None]:
    """A small network's threads mostly wait for each other, and for far longer if another program holds a core."""
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def fit(
    job: Job, *, epochs: int, batch_size: int, seed: int, checkpoint_file: Path, deadline: float = math.inf
) -> None:
    """Train until validation stops improving, and leave the module at its best epoch.

    A run that is too slow for the `deadline`, on the monotonic clock, winds its learning rate down early and stops.
    """
    module, optimizers = job.module, _optimizers(job)
    standing, best = checkpoint.Standing(), checkpoint.Weights()
    if checkpoint_file.exists():
        standing, best = checkpoint.restore(checkpoint_file, module, optimizers)
        logger.info("Resuming an interrupted run at step %d.", standing.step)
    per_epoch = math.ceil(len(job.lengths) / batch_size)
    total, saved_at = epochs * per_epoch, time.monotonic()
    started = saved_at

    def time_used() -> float:
        return (time.monotonic() - started) / max(deadline - started, 1e-9)

    with progress.task(job.title, total) as advance:
        advance(standing.step)
        while standing.step < total and standing.epochs_since_best < _PATIENCE:
            epoch, done = divmod(standing.step, per_epoch)
            module.train()
            for batch in _batches(job.lengths, batch_size, np.random.default_rng([seed, epoch]))[done:]:
                # Seeding every step makes a resumed run end where an unbroken one would.
                torch.manual_seed(seed * total + standing.step)
                # Until half the time is gone the clock has no say, so a run that is on time always repeats.
                hurried = min(max(standing.step / total, 2 * time_used() - 1), 1 - 1 / total)
                _step(job, optimizers, batch, _schedule(hurried, 1 / total))
                standing.step += 1
                advance(1)
                if time_used() >= 1:
                    logger.warning("The time budget cut training short, after %d of %d steps.", standing.step, total)
                    standing.step = total
                    break
                if standing.step % per_epoch and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                    checkpoint.save(checkpoint_file, standing, module, optimizers, best)
                    saved_at = time.monotonic()
            module.eval()
            with torch.no_grad():
                score = job.validate()
            logger.log(job.log_level, "Epoch %d of %d: validation score %.3f.", epoch + 1, epochs, score[0])
            standing.epochs_since_best += 1
            if standing.best_score is None or score > standing.best_score:
                standing.best_score, standing.epochs_since_best = score, 0
                best = checkpoint.copy_of_weights(module)
            checkpoint.save(checkpoint_file, standing, module, optimizers, best)
            saved_at = time.monotonic()
    module.load_state_dict(best)
    module.eval()


def _optimizers(job: Job) -> list[torch.optim.Optimizer]:
    """A sparse word table has an optimizer of its own, which touches only the rows that a batch used."""
    tables = {id(part.weight) for part in job.module.modules() if getattr(part, "sparse", False)}

    def groups(*, sparse: bool) -> list[dict[str, object]]:
        chosen = (([p for p in group if (id(p) in tables) == sparse], rate) for group, rate in job.rates)
        return [{"params": group, "lr": rate, "peak": rate} for group, rate in chosen if group]

    dense = torch.optim.AdamW(groups(sparse=False), fused=True)
    return [dense, torch.optim.SparseAdam(groups(sparse=True))] if groups(sparse=True) else [dense]


def _step(job: Job, optimizers: list[torch.optim.Optimizer], batch: list[int], share_of_peak: float) -> None:
    with mixed_precision():
        loss = job.loss(batch)
    if not loss.isfinite():
        raise FactsieveError("Training diverged. Try a lower learning rate, such as --set learning_rate=2e-5.")
    loss.backward()
    torch.nn.utils.clip_grad_norm_([p for group in optimizers[0].param_groups for p in group["params"]], 1.0)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * share_of_peak
        optimizer.step()
        optimizer.zero_grad()


def _schedule(done: float, step: float) -> float:
    return min((done + step) / _WARM_UP, (1 - done) / (1 - _WARM_UP), 1.0)


def _batches(lengths: Sequence[int], size: int, random: np.random.Generator) -> list[list[int]]:
    """Sorted by length within shuffled pools, which wastes little on padding and keeps batches random."""
    shuffled, pool = random.permutation(len(lengths)).tolist(), size * _BATCHES_PER_SORT
    ordered = [
        row
        for start in range(0, len(shuffled), pool)
        for row in sorted(shuffled[start : start + pool], key=lengths.__getitem__)
    ]
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return [batches[at] for at in random.permutation(len(batches))]
