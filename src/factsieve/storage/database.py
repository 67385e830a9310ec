"""Opening a database, SQLite or PostgreSQL, and bringing it up to date."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from factsieve.errors import FactsieveError, InputError, UnavailableError
from factsieve.settings import Settings, home_folder
from factsieve.storage import DATABASE_FILE

LATEST_VERSION = "0002"
_WAIT_FOR_WRITER_SECONDS = 60
_WAIT_FOR_SERVER_SECONDS = 3
_MIGRATION_LOCK = 0xFAC7
_VALUES_PER_QUERY = 5000


class Database:
    """A SQLite file, a PostgreSQL server's address, or None for a database in memory."""

    def __init__(self, place: Path | str | None, *, read_only: bool = False) -> None:
        self._engine = _postgresql(place) if isinstance(place, str) else _sqlite(place)
        self.is_file = isinstance(place, Path)
        self.name = self._engine.url.set(query={}).render_as_string() if isinstance(place, str) else str(place)
        self._is_sqlite = not isinstance(place, str)
        self._in_memory = place is None
        self._turn = threading.RLock()
        self._open = threading.local()
        version = self._version()
        if read_only and not version:
            raise InputError(f"{self.name} is not a factsieve database.")
        if version < LATEST_VERSION:
            if version and isinstance(place, Path) and (read_only or not os.access(place, os.W_OK)):
                self._migrate_a_copy(place)
            else:
                self._migrate()

    @classmethod
    def of_home(cls, settings: Settings) -> Self:
        if settings.database_url:
            return cls(settings.database_url.get_secret_value())
        return cls.in_folder(home_folder())

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise InputError(f"Cannot use {folder} as a library's folder: {error.strerror}.") from None
        return cls(folder / DATABASE_FILE)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sa.Connection]:
        """One that opens inside another is part of it."""
        if outer := getattr(self._open, "connection", None):
            yield outer
            return
        # SQLite has one writer, and would make the others poll for their turn.
        waits = self._in_memory or (self._is_sqlite and write)
        turn: AbstractContextManager[Any] = self._turn if waits else nullcontext()
        with self._reporting(), turn, self._engine.begin() as connection:
            if self._is_sqlite:  # its driver would leave reads and DDL outside the transaction
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            self._open.connection = connection
            try:
                yield connection
            finally:
                self._open.connection = None

    def read(self, query: sa.Executable) -> Sequence[Any]:
        with self.transaction() as connection:
            return connection.execute(query).all()

    def change(self, statement: sa.Executable) -> int:
        """Returns how many rows it changed."""
        with self.transaction(write=True) as connection:
            return connection.execute(statement).rowcount

    def insert_unless_there(self, table: sa.Table) -> Any:
        dialect = import_module(f"sqlalchemy.dialects.{self._engine.dialect.name}")
        return dialect.insert(table).on_conflict_do_nothing()

    def let_readers_pass_writers(self) -> None:
        self._pragmas("journal_mode=WAL")

    def wipe_log(self) -> None:
        """SQLite's log would keep a copy of deleted rows. Behind a long read, as a backup's, that has to wait."""
        self._pragmas("busy_timeout=200", "wal_checkpoint(TRUNCATE)", f"busy_timeout={1000 * _WAIT_FOR_WRITER_SECONDS}")

    def close(self) -> None:
        self._engine.dispose()

    def _pragmas(self, *orders: str) -> None:
        if self.is_file:
            with self._reporting(), self._turn, self._engine.connect() as connection:
                for order in orders:
                    connection.exec_driver_sql(f"PRAGMA {order}")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.TimeoutError:
            raise UnavailableError(f"The database {self.name} is too busy.") from None
        except sa.exc.DBAPIError as error:
            too_large = (getattr(error.orig, "sqlstate", None) or "").startswith("54")
            passing = (isinstance(error, sa.exc.OperationalError) and not too_large) or error.connection_invalidated
            cause = str(error.orig).partition("\n")[0]
            if passing:
                raise UnavailableError(f"Cannot use the database {self.name}: {cause}.") from error
            raise FactsieveError(f"Cannot use the database{f' {self.name}' * self.is_file}: {cause}.") from error

    def _version(self) -> str:
        with self.transaction() as connection:
            versioned = sa.inspect(connection).has_table("alembic_version")
            version = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if versioned else ""
        if version > LATEST_VERSION:
            raise InputError(f"{self.name} was written by a newer factsieve. Upgrade factsieve to open it.")
        return str(version)

    def _migrate(self) -> None:
        from alembic import command, config

        migrations = config.Config()
        migrations.set_main_option("script_location", "factsieve.storage:migrations")
        with self.transaction(write=True) as connection:
            if not self._is_sqlite:  # replicas start together
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            migrations.attributes["connection"] = connection
            command.upgrade(migrations, "head")

    def _migrate_a_copy(self, file: Path) -> None:
        """The file stays as its own version wrote it. The copy refuses changes, which would be lost."""
        self._scratch = tempfile.TemporaryDirectory(prefix="factsieve-", ignore_cleanup_errors=True)
        self.close()
        self._engine = _sqlite(shutil.copyfile(file, Path(self._scratch.name, file.name)))
        self._migrate()
        self.close()
        sa.event.listen(self._engine, "connect", lambda driver, _: driver.execute("PRAGMA query_only=ON"))


def in_chunks[Value](values: Sequence[Value]) -> Iterator[Sequence[Value]]:
    """As many as one query may name."""
    return (values[start : start + _VALUES_PER_QUERY] for start in range(0, len(values), _VALUES_PER_QUERY))


def _sqlite(path: Path | None) -> sa.Engine:
    pool: dict[str, Any] = {"pool_size": 8, "max_overflow": -1} if path else {"poolclass": sa.StaticPool}
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path) if path else None),
        connect_args={"check_same_thread": False, "timeout": _WAIT_FOR_WRITER_SECONDS, "isolation_level": None},
        hide_parameters=True,
        **pool,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(driver: Any, _: object) -> None:
        driver.execute("PRAGMA foreign_keys=ON")
        driver.execute("PRAGMA secure_delete=ON")

    return engine


def _postgresql(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address)
    except sa.exc.ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("The database's address must look like postgresql://USER:PASSWORD@HOST/NAME.")
    patience = {"connect_timeout": _WAIT_FOR_SERVER_SECONDS, "tcp_user_timeout": 10_000, "keepalives_idle": 10}
    try:
        return sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={name: value for name, value in patience.items() if name not in url.query},
            pool_pre_ping=True,
            pool_timeout=10,
            hide_parameters=True,
        )
    except ImportError:
        raise InputError('PostgreSQL needs the extra "postgres": pip install ".[postgres]"') from None
