"""Progress of long work. Silent unless an interface installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def _silent(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda steps: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Open a task; call what it yields with the number of steps just finished."""
    return display.get()(description, total)
