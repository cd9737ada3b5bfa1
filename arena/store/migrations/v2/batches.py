"""Format 2: what tournaments, their entrants and their divisions gain."""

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
