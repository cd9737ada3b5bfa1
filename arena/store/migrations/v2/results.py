"""Format 2: what each site remembers, and the names of deleted tournaments."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "site",
        sa.Column("folder", sa.String, primary_key=True),
        sa.Column("title", sa.String),
        sa.Column("repository", sa.String),
        sa.Column("replays", sa.Integer),
        sa.Column("best", sa.Integer),
    )
    op.create_table(
        "listing",
        sa.Column("folder", sa.String, primary_key=True),
        sa.Column(
            "tournament_id", sa.Integer, sa.ForeignKey("tournament.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
        sa.Column("replays", sa.JSON, nullable=False),
        sa.Column("named", sa.JSON, nullable=False),
    )
    op.create_table("retired_name", sa.Column("name", sa.String, primary_key=True))
