"""Cases, evidence and the revision counter."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "entries",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("key", sa.BigInteger, nullable=False, unique=True),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("id", sa.Text, nullable=False, index=True),
        sa.Column("text", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("title", "author", "publisher", "url", "category")),
        sa.Column("date", sa.Date),
        sa.Column("label", sa.String(16)),
        sa.Column("rating", sa.Text),
        sa.Column("private", sa.Boolean, nullable=False),
    )
    library = op.create_table("library", sa.Column("revision", sa.Integer, nullable=False))
    op.bulk_insert(library, [{"revision": 0}])
