"""Searching the library for a stream of queries."""

import datetime as dt
import logging
from collections.abc import Iterator
from itertools import batched

from factsieve.cli.progress_bars import task_beside_results
from factsieve.library import Library, Match
from factsieve.types import Item, Kind

logger = logging.getLogger(__name__)

QUERIES_AT_ONCE = 64


def search_results(
    library: Library, queries: Iterator[Item], *, top: int, kind: Kind | None, as_of: dt.date | None
) -> Iterator[tuple[Item, list[Match]]]:
    """One result for each query, in order. An unreadable row matches nothing."""
    errors = 0
    with task_beside_results("Searching") as advance:
        for batch in batched(queries, QUERIES_AT_ONCE, strict=False):
            texts = [query.content for query in batch if not query.error]
            found = iter(library.search_many(texts, top=top, kind=kind, as_of=as_of))
            yield from ((query, [] if query.error else next(found)) for query in batch)
            errors += len(batch) - len(texts)
            advance(len(batch))
    if errors:
        logger.warning(f"Errors: {errors:,}.")
