"""Writing a copy of a database that is never seen half done, or by more people than the original."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

_PAGES_A_STEP = 4096  # Ctrl-C is heard between steps


@contextmanager
def copying(source: sqlite3.Connection, path: Path, file: Path) -> Iterator[sqlite3.Connection]:
    """Copy the database at `path`, and yield the copy. It becomes `file` only if the block succeeds.

    The source must be in a read transaction, which keeps every step at one moment whatever a run adds.
    """
    with tempfile.TemporaryDirectory(prefix=".arena-backup-", dir=file.parent) as folder:
        draft = Path(folder, "draft.db")
        draft.touch(0o600)
        with closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            source.backup(copy, pages=_PAGES_A_STEP, progress=lambda *_: None)
            copy.execute("PRAGMA journal_mode = DELETE")
            yield copy
        shutil.copymode(path, draft)  # it holds the same secrets
        draft.replace(file)
