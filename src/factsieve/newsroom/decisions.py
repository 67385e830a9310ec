"""Reading the newsroom's reviews. One stands for as long as its case is in the library and has not expired."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from factsieve.errors import NotFoundError
from factsieve.newsroom.paging import every, newest_first
from factsieve.newsroom.records import PAGE_SIZE, Page, Review
from factsieve.storage.database import Database
from factsieve.storage.tables import entries, reviews

_HAS_CASE = sa.exists().where(entries.c.key == reviews.c.case_key, entries.c.id == reviews.c.id)
_REVIEWS = sa.select(reviews, _HAS_CASE.label("has_case"))


def standing_reviews(database: Database, claim_keys: Sequence[int]) -> dict[int, Review]:
    """For each item, the review that settles it: the newest, unless an earlier one found a false claim in it."""
    settling = _REVIEWS.where(reviews.c.claim_key.in_(claim_keys), reviews.c.settles_item)
    rows = sorted(database.read(settling), key=lambda row: (row.label == "fake", row.number))
    return {row.claim_key: review for row in rows if (review := _review(row)).status == "active"}


def reviews_of_parts(database: Database, claim_key: int) -> list[Review]:
    """Those that stand for some claim of an item, without settling it."""
    rows = database.read(_REVIEWS.where(reviews.c.claim_key == claim_key, ~reviews.c.settles_item))
    return [review for review in map(_review, rows) if review.status == "active"]


def reviews_by_id(database: Database, ids: Iterable[str]) -> dict[str, Review]:
    wanted = [name for name in ids if "\0" not in name]
    return {row.id: _review(row) for row in database.read(_REVIEWS.where(reviews.c.id.in_(wanted)))}


def get_review(database: Database, review_id: str) -> Review:
    if found := reviews_by_id(database, [review_id]):
        return found[review_id]
    raise NotFoundError("There is no such review.")


def list_reviews(database: Database, cursor: int | None = None, size: int = PAGE_SIZE) -> Page[Review]:
    rows, following = newest_first(database, _REVIEWS, reviews.c.number, cursor, size)
    return Page(results=[_review(row) for row in rows], next=following)


def unwithdrawn_reviews(database: Database) -> Iterator[Review]:
    return (each for each in every(lambda *at: list_reviews(database, *at)) if each.status != "withdrawn")


def _review(row: Any) -> Review:
    expired = row.expires and row.expires < dt.date.today()
    return Review(**row._mapping, status="withdrawn" if not row.has_case else "expired" if expired else "active")
