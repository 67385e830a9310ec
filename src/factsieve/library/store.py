"""Entries in the database. Every change raises the revision."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa

from factsieve.library.entry import Entry
from factsieve.storage.database import Database
from factsieve.storage.tables import entries, library
from factsieve.types import Kind

_FIELDS = [column for column in entries.columns if column.name in Entry.model_fields]
_KEYS_PER_QUERY = 5000

Key = TypeVar("Key", int, str)
Catalogue = dict[int, tuple[Kind, dt.date | None]]


class Store:
    def __init__(self, path: Path | None) -> None:
        self._database = Database(path)

    def revision(self) -> int:
        with self._database.transaction() as connection:
            return int(connection.execute(sa.select(library.c.revision)).scalar_one())

    def catalogue(self) -> Catalogue:
        """The key, kind and date of every entry, oldest addition first."""
        query = sa.select(entries.c.key, entries.c.kind, entries.c.date).order_by(entries.c.position)
        with self._database.transaction() as connection:
            return {key: (kind, date) for key, kind, date in connection.execute(query)}

    def fetch(self, keys: Iterable[int]) -> Iterator[tuple[int, Entry]]:
        for chunk in _chunks(list(keys)):
            query = sa.select(entries.c.key, *_FIELDS).where(entries.c.key.in_(chunk)).order_by(entries.c.position)
            with self._database.transaction() as connection:
                rows = connection.execute(query).all()
            for key, *values in rows:
                yield key, Entry(**{field.name: value for field, value in zip(_FIELDS, values, strict=True)})

    def texts_of(self, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
        for chunk in _chunks(ids):
            with self._database.transaction() as connection:
                rows = connection.execute(sa.select(entries.c.id, entries.c.text).where(entries.c.id.in_(chunk))).all()
            yield from ((row.id, row.text) for row in rows)

    def holds_private(self) -> bool:
        with self._database.transaction() as connection:
            return connection.execute(sa.select(entries.c.key).where(entries.c.private).limit(1)).first() is not None

    def insert(self, new: dict[int, Entry]) -> int:
        """Add those of the entries that are not there yet, and return how many they were.

        A rating given again later takes the later date, so that it outranks any other given in between.
        An entry given again as private becomes private; nothing makes it public again.
        """
        with self._database.transaction(write=True) as connection:
            known = {key: date for key, date in connection.execute(sa.select(entries.c.key, entries.c.date))}  # noqa: C416
            rows = [
                {"key": key, **each.model_dump(include={field.name for field in _FIELDS})}
                for key, each in new.items()
                if key not in known
            ]
            renewed = [key for key, each in new.items() if key in known and each.renews(known[key])]
            if rows:
                connection.execute(sa.insert(entries), rows)
            for key in renewed:
                connection.execute(sa.update(entries).where(entries.c.key == key).values(date=new[key].date))
            hidden = sum(
                connection.execute(
                    sa.update(entries).where(entries.c.key.in_(chunk), ~entries.c.private).values(private=True)
                ).rowcount
                for chunk in _chunks([key for key, each in new.items() if key in known and each.private])
            )
            if rows or renewed or hidden:
                _raise_revision(connection)
        return len(rows)

    def delete(self, keys: Sequence[int]) -> None:
        with self._database.transaction(write=True) as connection:
            for chunk in _chunks(keys):
                connection.execute(sa.delete(entries).where(entries.c.key.in_(chunk)))
            _raise_revision(connection)


def _raise_revision(connection: sa.Connection) -> None:
    connection.execute(sa.update(library).values(revision=library.c.revision + 1))


def _chunks(keys: Sequence[Key]) -> Iterator[Sequence[Key]]:
    return (keys[start : start + _KEYS_PER_QUERY] for start in range(0, len(keys), _KEYS_PER_QUERY))
