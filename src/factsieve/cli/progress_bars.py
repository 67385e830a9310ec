"""Progress on standard error: bars on a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from factsieve import progress
from factsieve.text.printable import one_line

SECONDS_BEFORE_SHOWING = 0.7
SECONDS_BETWEEN_REDRAWS = 0.2
SECONDS_BETWEEN_LINES = 15.0


class _Bars(Progress):
    def get_renderables(self) -> Iterable[RenderableType]:
        """Short work never appears, so nothing flickers."""
        yield self.make_tasks_table(t for t in self.tasks if (t.elapsed or 0) >= SECONDS_BEFORE_SHOWING)


@contextmanager
def showing_progress(console: Console) -> Iterator[None]:
    bars = _Bars(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=1 / SECONDS_BETWEEN_REDRAWS,
    )
    token = progress.display.set(partial(_bar, bars) if console.is_interactive else partial(_lines, console))
    try:
        yield
    finally:
        progress.display.reset(token)
        if bars.live.is_started:
            bars.stop()


def task_beside_results(description: str) -> AbstractContextManager[progress.Advance]:
    """On a terminal the results show the progress, and a bar would be drawn through them."""
    return nullcontext(lambda steps: None) if sys.stdout.isatty() else progress.task(description)


@contextmanager
def _bar(bars: Progress, description: str, total: int | None) -> Iterator[progress.Advance]:
    task = bars.add_task(one_line(description), total=total, count="")
    bars.start()
    try:
        yield _throttled(
            SECONDS_BETWEEN_REDRAWS, lambda done: bars.update(task, completed=done, count=_count(done, total))
        )
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@contextmanager
def _lines(console: Console, description: str, total: int | None) -> Iterator[progress.Advance]:
    yield _throttled(
        SECONDS_BETWEEN_LINES, lambda done: console.print(f"{one_line(description)}: {_count(done, total)}")
    )


def _throttled(seconds: float, show: Callable[[int], None]) -> progress.Advance:
    done, due = 0, time.monotonic() + seconds

    def advance(steps: int) -> None:
        nonlocal done, due
        done += steps
        if (now := time.monotonic()) >= due:
            due = now + seconds
            show(done)

    return advance


def _count(done: int, total: int | None) -> str:
    return f"{done:,}" if total is None else f"{done:,} of {total:,}"
