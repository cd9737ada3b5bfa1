"""The first format."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, **{"nullable": False, **options}) for name in names.split()]


def _owner(table: str, **options: Any) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(f"{table}_id", sa.Integer, key, nullable=False, **options)


def upgrade() -> None:
    op.create_table(
        "source_file",
        *_columns(sa.String, "sha256 path", primary_key=True),
        *_columns(sa.LargeBinary, "content"),
    )
    op.create_table(
        "tournament",
        *_columns(sa.Integer, "id", primary_key=True),
        *_columns(sa.String, "name seed format stand_in"),
        *_columns(sa.DateTime, "created_at"),
        *_columns(sa.DateTime, "finished_at", nullable=True),
        *_columns(sa.Boolean, "practice private sandbox"),
        *_columns(sa.JSON, "limits"),
        *_columns(sa.String, "site", nullable=True),
        *_columns(sa.Integer, "games_played"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "entrant",
        _owner("tournament", primary_key=True),
        *_columns(sa.Integer, "number", primary_key=True),
        *_columns(sa.String, "name main"),
        *_columns(sa.String, "sha256 excluded", nullable=True),
        *_columns(sa.JSON, "games benched"),
        *_columns(sa.Boolean, "hears_game_over"),
        *_columns(sa.Integer, "output_kept output_dropped"),
    )
    op.create_table(
        "division",
        *_columns(sa.Integer, "id", primary_key=True),
        _owner("tournament"),
        *_columns(sa.String, "game design"),
        *_columns(sa.Integer, "players rounds tables deals first_game job_games job_bots"),
        *_columns(sa.JSON, "options bots"),
    )
    op.create_table(
        "pairing",
        _owner("division", primary_key=True),
        *_columns(sa.Integer, "swiss_round", primary_key=True),
        *_columns(sa.JSON, "tables"),
        *_columns(sa.Integer, "bye", nullable=True),
    )
    op.create_table(
        "game",
        *_columns(sa.Integer, "id", primary_key=True),
        _owner("tournament"),
        *_columns(sa.Integer, "number swiss_round table_number deal rules_version"),
        *_columns(sa.JSON, "seats scores places"),
        *_columns(sa.LargeBinary, "shuffles digest"),
        sa.UniqueConstraint("tournament_id", "number"),
    )
    op.create_table(
        "move",
        _owner("game", primary_key=True),
        *_columns(sa.Integer, "number", primary_key=True),
        *_columns(sa.Integer, "seat"),
        *_columns(sa.String, "phase"),
        *_columns(sa.Integer, "move cpu_us"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "fault",
        _owner("game", primary_key=True),
        *_columns(sa.Integer, "at", primary_key=True),
        *_columns(sa.Integer, "seat"),
        *_columns(sa.String, "kind message traceback"),
    )
    op.create_table(
        "output",
        _owner("tournament", primary_key=True),
        *_columns(sa.Integer, "entrant first_game", primary_key=True),
        *_columns(sa.String, "text"),
    )
