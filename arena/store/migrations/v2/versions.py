"""Format 2: authors, and the versions of their bots."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "author",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("real_name", sa.String),
        sa.Column("student_id", sa.String),
        sa.Column("ids", sa.JSON, nullable=False, server_default="{}"),
        sa.Column("on_roster", sa.Boolean, nullable=False),
        sa.Column("disqualified", sa.String),
        sa.Column("current", sa.Integer),
        sa.Column("pending", sa.Boolean, nullable=False),
        sa.Column("problem", sa.String),
        sa.Column("failed_edit", sa.String),
        sa.UniqueConstraint("key"),
    )
    op.create_table(
        "version",
        sa.Column("author_id", sa.Integer, sa.ForeignKey("author.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("sha256", sa.String, nullable=False),
        sa.Column("main", sa.String, nullable=False),
        sa.Column("games", sa.JSON, nullable=False),
        sa.Column("hears_game_over", sa.Boolean, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("late", sa.Boolean, nullable=False),
    )
