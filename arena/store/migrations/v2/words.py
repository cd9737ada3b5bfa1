"""Format 2: what bots printed at each move."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "words",
        sa.Column(
            "tournament_id", sa.Integer, sa.ForeignKey("tournament.id", ondelete="CASCADE"), primary_key=True
        ),
        *(sa.Column(name, sa.Integer, primary_key=True) for name in ("entrant", "game", "at")),
        sa.Column("text", sa.String, nullable=False),
    )
