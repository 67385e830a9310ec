"""Pages that cost the same however long the table is."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from factsieve.newsroom.records import Page
from factsieve.storage.database import Database

_EXPORT_PAGE = 500


def newest_first(
    database: Database, query: sa.Select[Any], order: sa.ColumnElement[int], cursor: int | None, size: int
) -> tuple[Sequence[Any], int | None]:
    """Rows below the cursor, and the next cursor. The rows must have a column `number`."""
    if cursor is not None:
        query = query.where(order < cursor)
    rows = database.read(query.order_by(order.desc()).limit(size + 1))
    return rows[:size], rows[size - 1].number if len(rows) > size else None


def every[Row](page_at: Callable[[int | None, int], Page[Row]]) -> Iterator[Row]:
    page = page_at(None, _EXPORT_PAGE)
    yield from page.results
    while page.next is not None:
        page = page_at(page.next, _EXPORT_PAGE)
        yield from page.results
