"""Copying a whole database into an empty one: to move a home to PostgreSQL, or to back it up."""

import sqlalchemy as sa

from factsieve import progress
from factsieve.errors import InputError
from factsieve.storage import tables
from factsieve.storage.database import Database

_ROWS_AT_ONCE = 2000


def copy_database(source: Database, target: Database) -> dict[str, int]:
    """All of it as of one moment, or nothing. Returns the rows of each table."""
    with source.transaction() as reading, target.transaction(write=True) as writing:
        if reading.dialect.name == "postgresql":
            reading.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        writing.execute(sa.delete(tables.library))
        ordered = tables.metadata.sorted_tables
        if any(writing.scalar(sa.select(sa.exists().select_from(table))) for table in ordered):
            raise InputError(f"{target.name} is not empty, so nothing was copied.")
        with progress.task("Copying") as advance:
            return {table.name: _copy(table, reading, writing, advance) for table in ordered}


def _copy(table: sa.Table, reading: sa.Connection, writing: sa.Connection, advance: progress.Advance) -> int:
    is_bulky = any(isinstance(column.type, sa.LargeBinary) for column in table.columns)
    query, copied = sa.select(table).execution_options(yield_per=1 if is_bulky else _ROWS_AT_ONCE), 0
    for rows in reading.execute(query).mappings().partitions():
        writing.execute(sa.insert(table), [dict(row) for row in rows])
        copied += len(rows)
        advance(len(rows))
    if writing.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
        writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    return copied
