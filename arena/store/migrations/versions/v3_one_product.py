"""Format 3: one kind of batch, one rating, and results that belong to people."""

from arena.store.migrations.v3 import batches, choices, matches, people

revision, down_revision = "3", "2"


def upgrade() -> None:
    for part in (batches, choices, people, matches):
        part.upgrade()
