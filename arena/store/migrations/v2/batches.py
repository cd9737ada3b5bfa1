"""Format 2: batches, and what tournaments, their entrants and their divisions gain."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("tournament", sa.Column("season", sa.String))
    op.add_column("tournament", sa.Column("feedback_at", sa.DateTime))
    op.add_column("entrant", sa.Column("version", sa.Integer))
    op.add_column("entrant", sa.Column("disqualified", sa.String))
    op.add_column("entrant", sa.Column("reference", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("entrant", sa.Column("after_feedback", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("division", sa.Column("tiled", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("division", sa.Column("rules_version", sa.Integer, nullable=False, server_default="1"))
    op.add_column("tournament", sa.Column("settling", sa.JSON))
    op.add_column("entrant", sa.Column("retired", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("division", sa.Column("batch_count", sa.Integer, nullable=False, server_default="0"))
    op.add_column("division", sa.Column("batch_games", sa.Integer, nullable=False, server_default="0"))
    op.create_table(
        "batch",
        _owner("division"),
        *_columns(sa.Integer, "first_game", primary_key=True),
        *_columns(sa.Integer, "games swiss_round deals"),
        *_columns(sa.JSON, "tables"),
        *_columns(sa.Boolean, "same_deals finished"),
    )
    op.create_index("unfinished_batch", "batch", ["division_id"], sqlite_where=sa.text("finished = 0"))


def _columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names.split()]


def _owner(table: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(f"{table}_id", sa.Integer, key, nullable=False, primary_key=True)
