"""Opening the SQLite database and bringing it up to date."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from factsieve.errors import FactsieveError, InputError

LATEST_VERSION = "0001"
_WAIT_FOR_WRITER_SECONDS = 60


class Database:
    """A database file, or a database in memory when there is no path."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._turn = threading.RLock()  # threads share the one connection
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path) if path else None),
            poolclass=sa.StaticPool,
            isolation_level="AUTOCOMMIT",  # the driver would leave reads and DDL outside its own transactions
            connect_args={"check_same_thread": False, "timeout": _WAIT_FOR_WRITER_SECONDS},
        )
        self._migrate()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sa.Connection]:
        try:
            with self._turn, self._engine.connect() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                driver = connection.connection.driver_connection
                assert driver is not None
                with driver:
                    yield connection
        except sa.exc.DBAPIError as error:
            raise FactsieveError(f"Cannot use the database {self._path}: {error.orig}.") from error

    def _migrate(self) -> None:
        with self.transaction() as connection:
            versioned = sa.inspect(connection).has_table("alembic_version")
            version = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if versioned else ""
        if version > LATEST_VERSION:
            raise InputError(f"{self._path} was written by a newer factsieve. Upgrade factsieve to open it.")
        if version < LATEST_VERSION:
            from alembic import command, config

            migrations = config.Config()
            migrations.set_main_option("script_location", "factsieve.storage:migrations")
            with self.transaction(write=True) as connection:
                migrations.attributes["connection"] = connection
                command.upgrade(migrations, "head")
