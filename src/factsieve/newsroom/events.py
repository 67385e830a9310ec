"""Who did what. Events are never changed or deleted."""

import sqlalchemy as sa

from factsieve.newsroom.paging import newest_first
from factsieve.newsroom.records import PAGE_SIZE, Event, Page, now
from factsieve.storage.database import Database
from factsieve.storage.tables import events


def log_event(database: Database, account: str, action: str, subject: str, detail: str = "") -> None:
    database.change(sa.insert(events).values(at=now(), account=account, action=action, subject=subject, detail=detail))


def list_events(database: Database, cursor: int | None = None, size: int = PAGE_SIZE) -> Page[Event]:
    rows, following = newest_first(database, sa.select(events), events.c.number, cursor, size)
    return Page(results=[Event(**row._mapping) for row in rows], next=following)
