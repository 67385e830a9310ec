"""Which cache files a piece of work used, so that deleting its results can delete them too."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from factsieve.settings import home_folder

LLM_CACHE, WEB_CACHE = "llm-cache", "web-cache"

_used: ContextVar[set[str] | None] = ContextVar("used", default=None)


def cache_file(cache: Path, name: str) -> Path:
    if (used := _used.get()) is not None:
        used.add(f"{cache.name}/{name}")
    return cache / name


@contextmanager
def noting_cache_files() -> Iterator[set[str]]:
    used: set[str] = set()
    token = _used.set(used)
    try:
        yield used
    finally:
        _used.reset(token)


def forget(names: Iterable[str]) -> None:
    for name in names:
        # The names come from a database, which may have been someone else's.
        if name.startswith((f"{LLM_CACHE}/", f"{WEB_CACHE}/")) and ".." not in name:
            (home_folder() / name).unlink(missing_ok=True)
