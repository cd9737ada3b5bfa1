"""Format 2: batches, ladders, and what tournaments, their entrants and their divisions gain."""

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
    _add_ladders()


def _add_ladders() -> None:
    op.create_table(
        "ladder",
        _owner("tournament"),
        *_columns(sa.JSON, "settings left_out"),
        *_columns(sa.Float, "precision budget"),
        *_columns(sa.Boolean, "at_rest"),
    )
    op.create_table(
        "ladder_standings",
        _owner("tournament"),
        *_columns(sa.Integer, "revision"),
        *_columns(sa.String, "text"),
    )
    op.create_table(
        "ladder_pair",
        _owner("division"),
        *_columns(sa.Integer, "one other", primary_key=True),
        *_columns(sa.Integer, "games halves tables"),
        *_columns(sa.Float, "scatter"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "ladder_form",
        _owner("division"),
        *_columns(sa.Integer, "entrant", primary_key=True),
        *_columns(sa.Integer, "deals games faults"),
        *_columns(sa.Float, "shares wins seconds pace"),
    )
    op.create_table(
        "ladder_rating",
        _owner("division"),
        *_columns(sa.Integer, "entrant point", primary_key=True),
        *_columns(sa.Integer, "at games"),
        *_columns(sa.Float, "rating low high"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "ladder_seat",
        _owner("tournament"),
        *_columns(sa.Integer, "entrant first_game", primary_key=True),
        *_columns(sa.Integer, "division_id games faults"),
        sqlite_with_rowid=False,
    )


def _columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names.split()]


def _owner(table: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(f"{table}_id", sa.Integer, key, nullable=False, primary_key=True)
