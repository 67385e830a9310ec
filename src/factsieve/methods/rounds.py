"""What every method's training yields, and the steps that it takes over held-out items."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from factsieve import progress
from factsieve.errors import FactsieveError
from factsieve.evaluation.splitting import Split
from factsieve.evaluation.trials import blinded, random_rows
from factsieve.methods.wording import Scored, Scorer
from factsieve.settings import Settings

_STEP = 32
_MOST_FAILED = 0.2
_FEWEST_BY_A_DEADLINE = 480


class Round(NamedTuple):
    """A scorer that never saw the split's held-out items. A method's first round gives the model."""

    scorer: Scorer
    split: Split
    scored: Scored | None = None
    """Their scores, where training has them already."""


def in_steps[Given, Result](
    title: str,
    given: Sequence[Given],
    work: Callable[[Sequence[Given]], Sequence[Result]],
    error_of: Callable[[Result], str | None] = lambda _: None,
    deadline: float = math.inf,
) -> list[Result]:
    """Slow work with a progress bar. It fails if an LLM fails on many items, and leaves off at a `deadline`."""
    results: list[Result] = []
    errors: list[str] = []
    if not given:
        return results
    with progress.task(title, len(given)) as advance:
        for start in range(0, len(given), _STEP):
            done = work(given[start : start + _STEP])
            results += done
            errors += filter(None, map(error_of, done))
            if len(errors) > _MOST_FAILED * len(results):
                raise FactsieveError(f"{title} stopped: {len(errors):,} of {len(results):,} items failed. {errors[0]}")
            advance(len(done))
            if time.monotonic() > deadline and len(results) >= _FEWEST_BY_A_DEADLINE:
                break
    return results


def round_of_calls(scorer: Scorer, split: Split, settings: Settings) -> Round:
    """For a scorer that calls an LLM: a sample of the held-out items."""
    sample = [split.held_out[row] for row in random_rows(len(split.held_out), settings.llm_sample, settings.seed)]
    accounts = in_steps(
        "Calibrating", [*map(blinded, sample)], lambda some: scorer.score(some).accounts, lambda each: each.error
    )
    return Round(scorer, Split(split.learn, sample), Scored.of(accounts, []))
