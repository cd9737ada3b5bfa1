"""Format 2: what the server keeps. Links, sessions, uploads and reviews."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def _owner(name: str, column: str, primary_key: bool = False) -> sa.Column[Any]:
    key = sa.ForeignKey(column, ondelete="CASCADE")
    return sa.Column(name, sa.Integer, key, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.create_table("server", sa.Column("url", sa.String, primary_key=True))
    op.create_table(
        "link",
        _owner("author_id", "author.id", primary_key=True),
        sa.Column("token_hash", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("token_hash"),
    )
    op.create_table(
        "session",
        sa.Column("token_hash", sa.LargeBinary, primary_key=True),
        _owner("author_id", "link.author_id"),
        sa.Column("started_at", sa.DateTime, nullable=False),
    )
    op.create_index("ix_session_author_id", "session", ["author_id"])
    op.create_table(
        "upload",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("author_id", "author.id"),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("file", sa.String),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("version", sa.Integer),
        sa.Column("report", sa.JSON),
        sa.UniqueConstraint("author_id", "number"),
    )
    op.create_index("ix_upload_status", "upload", ["status"])
    op.create_table(
        "upload_file",
        _owner("upload_id", "upload.id", primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "review",
        _owner("author_id", "author.id", primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("result", sa.JSON),
    )
