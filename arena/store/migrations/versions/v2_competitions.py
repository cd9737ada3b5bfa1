"""Format 2: authors, versions, batches, seasons and the server."""

from arena.store.migrations.v2 import batches, hosting, results, versions, words

revision, down_revision = "2", "1"


def upgrade() -> None:
    for part in (batches, versions, results, hosting, words):
        part.upgrade()
