"""Rendering the ladder's pages, in a process of its own.

A large ladder's page takes a tenth of a second or more. In the web process, every other request would wait.
"""

import gc
import json
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.site.ladder import LadderPages
from arena.site.options import SiteOptions
from arena.site.paths import slugs
from arena.store.database import Database, reading
from arena.store.ladder import standings_revision, stored_standings
from arena.store.tournaments import find_tournament

FRONT = ""  # the ladder's index, as the server's front page
PLACES = "places"  # by bot: its version, overall rank and more, as JSON

_LIVE_SECONDS = 3  # between a browser's looks
_READING_SHARE = 0.1  # the most of the time that goes on reading the standings anew


class Edition(NamedTuple):
    """All that the ladder's pages depend on."""

    revision: int
    options: SiteOptions


class Printer:
    """The web process's end. It is for one thread at a time, and the process ends when this one does."""

    def __init__(self, db: Path, ladder: str) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(db), ladder, "printer"]
        self._start()

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, process_group=0)

    def print(self, path: str, options: SiteOptions) -> tuple[Edition, bytes | None]:
        """A file by its path in the ladder's folder, or None if there is no such file."""
        for _ in range(2):
            assert self._process.stdin and self._process.stdout
            try:
                self._process.stdin.write(pickle.dumps((path, options)))
                self._process.stdin.flush()
                revision, content = pickle.load(self._process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self.close()
                self._start()
            else:
                return Edition(revision, options), content
        raise ArenaError("The process that renders the ladder's pages died twice.")

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


class _Pages:
    def __init__(self, database: Database, ladder: str) -> None:
        self._database, self._ladder = database, ladder
        self._edition: Edition | None = None
        self._keep_until = 0.0

    def file(self, path: str, options: SiteOptions) -> tuple[int, str | None]:
        """With the revision that it shows."""
        latest = Edition(standings_revision(self._database, self._ladder), options)
        is_due = self._edition and (self._edition.options != options or time.monotonic() > self._keep_until)
        if not self._edition or (self._edition != latest and is_due):
            self._read(latest)
        assert self._edition
        if path == "standings.json":
            return self._edition.revision, self._text + "\n"
        if path == PLACES:
            return self._edition.revision, json.dumps(_places(json.loads(self._text)))
        links = {"root": "", "up": f"{slugs([self._ladder])[0]}/"} if path == FRONT else {}
        return self._edition.revision, self._pages.at(path or "index.html", **links)

    def _read(self, edition: Edition) -> None:
        database, started = self._database, time.process_time()
        database.session.expunge_all()
        snapshot = stored_standings(database, self._ladder)
        assert snapshot  # the server starts only once the ladder has stored some
        ladder, self._text = find_tournament(database, self._ladder), snapshot.text
        self._pages = LadderPages.as_stored(database, ladder, edition.options, self._text, live=_LIVE_SECONDS)
        self._edition = edition
        self._keep_until = time.monotonic() + (time.process_time() - started) / _READING_SHARE


def _places(standings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each bot's overall place, or else its place in the one card game that it plays."""
    return {
        row["bot"]: {key: row[key] for key in ("version", "rank", "provisional")}
        | {"of": len(rows), "game": game}
        for game, rows in [*standings["overall_by_game"].items(), (None, standings["overall"])]
        for row in rows
        if row["rank"]
    }


def main() -> None:
    _, db, ladder, _ = sys.argv
    gc.set_threshold(100_000)  # the standings are many small objects, and none of them is garbage
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers, reading(db) as database:
        os.dup2(2, 1)
        pages = _Pages(database, ladder)
        while True:
            database.sql.rollback()  # a reader that stays in a transaction makes the database's log grow
            path, options = pickle.load(sys.stdin.buffer)
            database.sql.execute("BEGIN")
            revision, text = pages.file(path, options)
            pickle.dump((revision, text and text.encode()), answers)
            answers.flush()


if __name__ == "__main__":
    main()
