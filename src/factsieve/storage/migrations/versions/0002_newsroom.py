"""Expiry and a change log for the library; checks, batches, reviews and accounts."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")
ID, WORD = sa.String(32), sa.String(16)


def required(kind: Any, *names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names]


def part_of(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


def upgrade() -> None:
    op.add_column("entries", sa.Column("expires", sa.Date))
    op.add_column("entries", sa.Column("revision", sa.Integer, nullable=False, server_default="0", index=True))
    op.create_index("ix_entries_kind", "entries", ["kind", "position"])
    op.create_table("removals", *required(sa.Integer, "revision", index=True), *required(sa.BigInteger, "key"))
    op.create_table(
        "checks",
        sa.Column("number", SERIAL, primary_key=True),
        *required(ID, "id", unique=True),
        *required(sa.DateTime, "checked_at", index=True),
        *required(sa.Text, "account", "model"),
        *required(WORD, "method", "verdict", "basis"),
        *required(sa.BigInteger, "claim_key", index=True),
        sa.Column("priority", sa.Integer),
        sa.Column("comparison", ID, index=True),
        *required(sa.Text, "item", "cached", "searchable", "result"),
        *(sa.Index(f"ix_checks_{name}", name, "number") for name in ("account", "method", "verdict", "basis")),
        sa.Index("ix_checks_waiting", "priority", "number", "claim_key"),
    )
    op.create_table(
        "check_terms",
        sa.Column("term", sa.String(8), primary_key=True),
        sa.Column("check_number", SERIAL, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "batches",
        sa.Column("id", ID, primary_key=True),
        *required(sa.DateTime, "created_at", index=True),
        *required(sa.Text, "account", "name", "model", "columns", "own_columns", "outcomes"),
        *required(WORD, "method"),
        *required(sa.Boolean, "private"),
        *required(WORD, "status", index=True),
        sa.Column("total", sa.Integer),
        *required(sa.Integer, "done", "attempts"),
        sa.Column("error", sa.Text),
        sa.Column("worker", ID),
        *required(sa.DateTime, "held_until"),
    )
    op.create_table(
        "uploads", sa.Column("batch", ID, part_of("batches.id"), primary_key=True), *required(sa.LargeBinary, "content")
    )
    op.create_table(
        "batch_results",
        sa.Column("batch", ID, part_of("batches.id"), primary_key=True),
        sa.Column("first_row", sa.Integer, primary_key=True, autoincrement=False),
        *required(sa.Text, "private_rows", "cached"),
        *required(sa.LargeBinary, "verdicts"),
    )
    op.create_table(
        "citations",
        sa.Column("key", sa.BigInteger, index=True),
        *required(sa.Text, "source"),
        sa.Column("check_number", SERIAL, part_of("checks.number"), index=True),
        sa.Column("batch", ID, part_of("batches.id"), index=True),
        sa.Column("batch_row", sa.Integer),
        *required(sa.Boolean, "withdrawn"),
        sa.Index("ix_citations_withdrawn", "withdrawn", "check_number"),
    )
    op.create_table(
        "reviews",
        sa.Column("number", SERIAL, primary_key=True),
        *required(ID, "id", unique=True),
        *required(sa.DateTime, "reviewed_at"),
        *required(sa.Text, "reviewer", "claim", "rating", "note"),
        sa.Column("label", WORD),
        sa.Column("source", sa.Text),
        sa.Column("expires", sa.Date),
        *required(sa.Boolean, "published", "private", "settles_item"),
        *required(ID, "check_id"),
        *required(sa.BigInteger, "claim_key", "said_key", "case_key", index=True),
        sa.Column("withdrawn_at", sa.DateTime),
        sa.Column("withdrawn_by", sa.Text),
        sa.Column("withdrawn_because", sa.Text),
    )
    op.create_table(
        "events",
        sa.Column("number", SERIAL, primary_key=True),
        *required(sa.DateTime, "at"),
        *required(sa.Text, "account", "action", "subject", "detail"),
    )
    op.create_table(
        "accounts",
        sa.Column("name", sa.Text, primary_key=True),
        *required(WORD, "role"),
        sa.Column("password", sa.Text),
        *required(sa.Boolean, "active"),
    )
    op.create_table(
        "tokens",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("account", sa.Text, part_of("accounts.name"), nullable=False, index=True),
        *required(WORD, "purpose"),
        *required(sa.DateTime, "created_at"),
        sa.Column("expires_at", sa.DateTime),
    )
