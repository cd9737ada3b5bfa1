"""Format 3: which rule ranks a tournament, and more that is remembered."""

import sqlalchemy as sa
from alembic import op

# Announced results stand. A settling that is still under way has announced none.
_BY_PLACES = """
UPDATE tournament SET by_places = 1
WHERE format IN ('round-robin', 'swiss') AND (settling IS NULL OR finished_at NOT NULL)
"""


def upgrade() -> None:
    op.add_column("tournament", sa.Column("by_places", sa.Boolean, nullable=False, server_default="0"))
    op.execute(_BY_PLACES)
    op.add_column("site", sa.Column("runtime", sa.String))
    op.create_table(
        "remembered",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("value", sa.String, nullable=False),
    )
    op.execute("INSERT INTO remembered SELECT 'url', url FROM server")
    op.drop_table("server")
