"""Slow work beside the event loop, with its progress and its readers' remarks."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context

from factsieve.newsroom.intake import without_paths

# Apart from the threads that serve pages, which a few large files would otherwise use up.
_READERS = ThreadPoolExecutor(4)
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (notes := _notes.get()) is not None:
            notes.append(without_paths(record.getMessage()))


NOTES = _Notes()


@contextmanager
def taking_notes() -> Iterator[list[str]]:
    """What the command line would print about a file, such as rows that were left out."""
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


async def aside[Result](work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(_READERS.submit(copy_context().run, work))
