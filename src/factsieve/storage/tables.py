"""The database's tables as they are now. A change here needs a migration."""

import sqlalchemy as sa

metadata = sa.MetaData()

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("key", sa.BigInteger, nullable=False, unique=True),
    sa.Column("kind", sa.String(16), nullable=False),
    sa.Column("id", sa.Text, nullable=False, index=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("title", sa.Text),
    sa.Column("author", sa.Text),
    sa.Column("publisher", sa.Text),
    sa.Column("url", sa.Text),
    sa.Column("category", sa.Text),
    sa.Column("date", sa.Date),
    sa.Column("label", sa.String(16)),
    sa.Column("rating", sa.Text),
    sa.Column("private", sa.Boolean, nullable=False),
)

library = sa.Table("library", metadata, sa.Column("revision", sa.Integer, nullable=False))
