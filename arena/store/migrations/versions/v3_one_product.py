"""Format 3: one kind of batch, one rating, and results that belong to people."""

from arena.store.migrations.v3 import batches, choices, people

revision, down_revision = "3", "2"


def upgrade() -> None:
    for part in (batches, choices, people):
        part.upgrade()
