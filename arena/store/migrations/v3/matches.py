"""Format 3: unrated matches, and what tells an upload that was sent twice."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("upload", sa.Column("digest", sa.String))
    op.create_table(
        "match",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("author_id", sa.Integer, sa.ForeignKey("author.id", ondelete="CASCADE"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("file", sa.String),
        sa.Column("digest", sa.String),
        sa.Column("typed", sa.Boolean, nullable=False),
        sa.Column("version", sa.Integer),
        sa.Column("house", sa.String),
        sa.Column("rival_id", sa.Integer),
        sa.Column("rival_version", sa.Integer),
        sa.Column("game", sa.String),
        sa.Column("players", sa.String),
        sa.Column("seed", sa.String, nullable=False),
        sa.Column("result", sa.JSON),
        sa.UniqueConstraint("author_id", "number"),
    )
    op.create_index("ix_match_status", "match", ["status"])
    op.create_table(
        "match_file",
        sa.Column("match_id", sa.Integer, sa.ForeignKey("match.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "match_game",
        sa.Column("match_id", sa.Integer, sa.ForeignKey("match.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("record", sa.JSON, nullable=False),
    )
