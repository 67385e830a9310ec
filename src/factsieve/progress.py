"""Progress of long work. Silent unless an interface installs a display, but for one estimate of the time left."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

logger = logging.getLogger(__name__)

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_SECONDS_BEFORE_ESTIMATING = 15
_SECONDS_WORTH_TELLING = 90


@contextmanager
def _silent(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda steps: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Advance]:
    """Open a task; call what it yields with the number of steps just finished."""
    with display.get()(description, total) as show:
        yield _estimating(description, total, show) if total else show


def _estimating(description: str, total: int, show: Advance) -> Advance:
    """The pace is taken from the first step on, since that may include loading a model, or a resumed run's steps."""
    done, first = 0, None

    def advance(steps: int) -> None:
        nonlocal done, first
        show(steps)
        done, now = done + steps, time.monotonic()
        started, done_before = first = first or (now, done)
        if now - started > _SECONDS_BEFORE_ESTIMATING and done > done_before:
            first = (math.inf, done)
            if (left := (now - started) * (total - done) / (done - done_before)) > _SECONDS_WORTH_TELLING:
                logger.info("%s should take about %d more minutes.", description, round(left / 60))

    return advance
