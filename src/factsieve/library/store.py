"""Entries in the database. Every change raises the revision."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from factsieve.library.entry import Entry
from factsieve.storage.database import Database, in_chunks
from factsieve.storage.tables import REOPENED, checks, citations, entries, library, removals
from factsieve.types import Kind

_FIELDS = [column for column in entries.columns if column.name in Entry.model_fields]
_NAMES = [column.name for column in _FIELDS]


class Listing(NamedTuple):
    kind: Kind
    date: dt.date | None
    expires: dt.date | None


Catalogue = dict[int, Listing]


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revision(self) -> int:
        return int(self._database.read(sa.select(library.c.revision))[0].revision)

    def catalogue(self, since: int = -1) -> Catalogue:
        """The entries that were added or changed after a revision."""
        query = sa.select(entries.c.key, *(entries.c[name] for name in Listing._fields))
        return {key: Listing(*rest) for key, *rest in self._database.read(query.where(entries.c.revision > since))}

    def removed(self, since: int) -> set[int]:
        return {row.key for row in self._database.read(sa.select(removals.c.key).where(removals.c.revision > since))}

    def counts(self) -> dict[Kind, int]:
        found = dict(self._database.read(sa.select(entries.c.kind, sa.func.count()).group_by(entries.c.kind)))
        return {"case": found.get("case", 0), "evidence": found.get("evidence", 0)}

    def holds(self, kind: Kind | None = None, *, private: bool = False) -> bool:
        query = _of_kind(sa.select(entries.c.key), kind).where(entries.c.private if private else sa.true())
        return bool(self._database.read(query.limit(1)))

    def keys(self, kind: Kind | None, *, newest: slice | None = None) -> list[int]:
        """Oldest first, or else a slice of them counted from the newest."""
        query = _of_kind(sa.select(entries.c.key), kind)
        if newest:
            query = query.order_by(entries.c.position.desc()).slice(newest.start, newest.stop)
        return [row.key for row in self._database.read(query if newest else query.order_by(entries.c.position))]

    def fetch(self, keys: Iterable[int]) -> Iterator[tuple[int, Entry]]:
        return self._where_in(entries.c.key, list(keys))

    def with_ids(self, ids: Iterable[str]) -> Iterator[tuple[int, Entry]]:
        return self._where_in(entries.c.id, list(ids))

    def insert(self, new: dict[int, Entry]) -> int:
        """Add those of the entries that are not there yet, and return how many they were.

        A rating given again later takes the later date, so that it outranks any other given in between.
        An entry given again as private becomes private; nothing makes it public again. A new expiry replaces the old.
        """
        with self._database.transaction(write=True) as connection:
            revision, known = _next_revision(connection), dict(self.fetch(new))
            rows = [
                {"key": key, "revision": revision, **each.model_dump(include=set(_NAMES))}
                for key, each in new.items()
                if key not in known
            ]
            if rows:
                connection.execute(sa.insert(entries), rows)
                _flag_citations(connection, [row["key"] for row in rows], withdrawn=False)
            changes = {key: change for key, old in known.items() if (change := _change(old, new[key]))}
            for key, change in changes.items():
                connection.execute(sa.update(entries).where(entries.c.key == key).values(revision=revision, **change))
            if rows or changes:
                connection.execute(sa.update(library).values(revision=revision))
        return len(rows)

    def delete(self, keys: Collection[int]) -> None:
        with self._database.transaction(write=True) as connection:
            revision = _next_revision(connection)
            for chunk in in_chunks(list(keys)):
                connection.execute(sa.delete(entries).where(entries.c.key.in_(chunk)))
                connection.execute(sa.insert(removals), [{"key": key, "revision": revision} for key in chunk])
            _flag_citations(connection, list(keys), withdrawn=True)
            connection.execute(sa.update(library).values(revision=revision))

    def _where_in(self, column: sa.Column[Any], values: Sequence[Any]) -> Iterator[tuple[int, Entry]]:
        for chunk in in_chunks(values):
            query = sa.select(entries.c.key, *_FIELDS).where(column.in_(chunk)).order_by(entries.c.position)
            for key, *cells in self._database.read(query):
                yield key, Entry(**dict(zip(_NAMES, cells, strict=True)))


def _of_kind(query: sa.Select[Any], kind: Kind | None) -> sa.Select[Any]:
    return query.where(entries.c.kind == kind) if kind else query


def _change(old: Entry, new: Entry) -> dict[str, Any]:
    change: dict[str, Any] = {"date": new.date, "expires": new.expires} if new.renews(old.date) else {}
    if new.expires not in (None, old.expires):
        change["expires"] = new.expires
    return change | ({"private": True} if new.private and not old.private else {})


def _next_revision(connection: sa.Connection) -> int:
    """The lock makes writers take turns, so revisions become visible in order."""
    return int(connection.execute(sa.select(library.c.revision).with_for_update()).scalar_one()) + 1


def _flag_citations(connection: sa.Connection, keys: Sequence[int], *, withdrawn: bool) -> None:
    for chunk in in_chunks(keys):
        connection.execute(sa.update(citations).where(citations.c.key.in_(chunk)).values(withdrawn=withdrawn))
        if withdrawn:
            citing = sa.select(citations.c.check_number).where(citations.c.key.in_(chunk))
            connection.execute(sa.update(checks).where(checks.c.number.in_(citing)).values(priority=REOPENED))
