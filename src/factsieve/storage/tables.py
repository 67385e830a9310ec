"""The database's tables as they are now. A change here needs a migration."""

import datetime as dt
from typing import Any

import sqlalchemy as sa


class Text(sa.TypeDecorator[str]):
    """PostgreSQL cannot hold a NUL."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value.replace("\0", "\ufffd") if value and dialect.name == "postgresql" else value


class Moment(sa.TypeDecorator[dt.datetime]):
    """Stored in UTC, since SQLite keeps no zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: dt.datetime | None, dialect: sa.Dialect) -> dt.datetime | None:
        return value and value.astimezone(dt.UTC).replace(tzinfo=None)

    def process_result_value(self, value: dt.datetime | None, dialect: sa.Dialect) -> dt.datetime | None:
        return value and value.replace(tzinfo=dt.UTC)


# SQLite numbers rows by itself only in a column of the type INTEGER.
Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")

metadata = sa.MetaData()


def _required(name: str, kind: Any, *more: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *more, nullable=False, **options)


def _part_of(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


entries = sa.Table(
    "entries",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    _required("key", sa.BigInteger, unique=True),
    _required("kind", sa.String(16)),
    _required("id", Text, index=True),
    _required("text", Text),
    *(sa.Column(name, Text) for name in ("title", "author", "publisher", "url", "category")),
    sa.Column("date", sa.Date),
    sa.Column("label", sa.String(16)),
    sa.Column("rating", Text),
    _required("private", sa.Boolean),
    sa.Column("expires", sa.Date),
    # The revision that last changed an entry, and the one that removed it, let a process follow the library.
    _required("revision", sa.Integer, server_default="0", index=True),
    sa.Index("ix_entries_kind", "kind", "position"),
)
removals = sa.Table(
    "removals", metadata, _required("revision", sa.Integer, index=True), _required("key", sa.BigInteger)
)
library = sa.Table("library", metadata, _required("revision", sa.Integer))

REOPENED = 4
"""The priority of a check that cited a source which has been withdrawn."""
checks = sa.Table(
    "checks",
    metadata,
    sa.Column("number", Serial, primary_key=True),
    _required("id", sa.String(32), unique=True),
    _required("checked_at", Moment, index=True),
    _required("account", Text),
    _required("method", sa.String(16)),
    _required("model", Text),
    _required("verdict", sa.String(16)),
    _required("basis", sa.String(16)),
    _required("claim_key", sa.BigInteger, index=True),
    sa.Column("priority", sa.Integer),  # null unless it waits for review
    sa.Column("comparison", sa.String(32), index=True),
    _required("searchable", Text),
    _required("item", Text),
    _required("result", Text),
    _required("cached", Text),
    *(sa.Index(f"ix_checks_{name}", name, "number") for name in ("account", "method", "verdict", "basis")),
    sa.Index("ix_checks_waiting", "priority", "number", "claim_key"),
)
check_terms = sa.Table(
    "check_terms",
    metadata,
    sa.Column("term", sa.String(8), primary_key=True),
    sa.Column("check_number", Serial, primary_key=True),
    sqlite_with_rowid=False,
)

batches = sa.Table(
    "batches",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    _required("created_at", Moment, index=True),
    *(_required(name, Text) for name in ("account", "name", "model", "columns", "own_columns", "outcomes")),
    _required("method", sa.String(16)),
    _required("private", sa.Boolean),
    _required("status", sa.String(16), index=True),
    sa.Column("total", sa.Integer),
    _required("done", sa.Integer),
    _required("attempts", sa.Integer),
    sa.Column("error", Text),
    sa.Column("worker", sa.String(32)),
    _required("held_until", Moment),
)
uploads = sa.Table(
    "uploads",
    metadata,
    sa.Column("batch", sa.String(32), _part_of("batches.id"), primary_key=True),
    _required("content", sa.LargeBinary),
)
batch_results = sa.Table(
    "batch_results",
    metadata,
    sa.Column("batch", sa.String(32), _part_of("batches.id"), primary_key=True),
    sa.Column("first_row", sa.Integer, primary_key=True, autoincrement=False),
    _required("private_rows", Text),
    _required("cached", Text),
    _required("verdicts", sa.LargeBinary),
)

citations = sa.Table(
    "citations",
    metadata,
    sa.Column("key", sa.BigInteger, index=True),
    _required("source", Text),
    sa.Column("check_number", Serial, _part_of("checks.number"), index=True),
    sa.Column("batch", sa.String(32), _part_of("batches.id"), index=True),
    sa.Column("batch_row", sa.Integer),
    _required("withdrawn", sa.Boolean),
    sa.Index("ix_citations_withdrawn", "withdrawn", "check_number"),
)

reviews = sa.Table(
    "reviews",
    metadata,
    sa.Column("number", Serial, primary_key=True),
    _required("id", sa.String(32), unique=True),
    _required("reviewed_at", Moment),
    *(_required(name, Text) for name in ("reviewer", "claim", "rating", "note")),
    sa.Column("label", sa.String(16)),
    sa.Column("source", Text),
    sa.Column("expires", sa.Date),
    _required("published", sa.Boolean),
    _required("private", sa.Boolean),
    _required("check_id", sa.String(32)),
    _required("settles_item", sa.Boolean),
    # Of the item that was reviewed, of the claim's wording, and of its entry in the library.
    *(_required(name, sa.BigInteger, index=True) for name in ("claim_key", "said_key", "case_key")),
    sa.Column("withdrawn_at", Moment),
    sa.Column("withdrawn_by", Text),
    sa.Column("withdrawn_because", Text),
)
events = sa.Table(
    "events",
    metadata,
    sa.Column("number", Serial, primary_key=True),
    _required("at", Moment),
    *(_required(name, Text) for name in ("account", "action", "subject", "detail")),
)

accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("name", Text, primary_key=True),
    _required("role", sa.String(16)),
    sa.Column("password", Text),
    _required("active", sa.Boolean),
)
tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("digest", sa.String(64), primary_key=True),
    _required("account", Text, _part_of("accounts.name"), index=True),
    _required("purpose", sa.String(16)),
    _required("created_at", Moment),
    sa.Column("expires_at", Moment),
)
