"""Rendering the ladder's pages, in a process of its own.

A large ladder's page takes a tenth of a second or more. In the web process, every other request would wait.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from arena.server.aside import Aside, answer_calls
from arena.site.ladder import LadderPages
from arena.site.options import SiteOptions
from arena.site.paths import slugs
from arena.store.database import Database, reading
from arena.store.ladder import standings_revision, stored_standings
from arena.store.tournaments import find_tournament

FRONT = ""  # the ladder's index, as the server's front page
PLACES = "places"  # by bot: its version, overall rank and more, as JSON
PATHS = "paths"  # of the divisions' and bots' pages, as JSON

_LIVE_SECONDS = 3  # between a browser's looks
_READING_SHARE = 0.1  # the most of the time that goes on reading the standings anew


class Edition(NamedTuple):
    """All that the ladder's pages depend on."""

    revision: int
    options: SiteOptions


class Printer(Aside):
    def __init__(self, db: Path, ladder: str) -> None:
        super().__init__(__name__, str(db), ladder, "printer")
        self.start()

    def print(self, path: str, options: SiteOptions) -> tuple[Edition, bytes | None]:
        """A file by its path in the ladder's folder, or None if there is no such file."""
        revision, content = self.call(path, options)
        return Edition(revision, options), content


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
        if path == PATHS:
            return self._edition.revision, json.dumps(self._pages.page_paths())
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
    with reading(db) as database:
        pages = _Pages(database, ladder)

        def answer(path: str, options: SiteOptions) -> tuple[int, bytes | None]:
            database.sql.execute("BEGIN")
            try:
                revision, text = pages.file(path, options)
            finally:
                database.sql.rollback()  # a reader that stays in a transaction makes the database's log grow
            return revision, None if text is None else text.encode()

        database.sql.rollback()
        answer_calls(answer)


if __name__ == "__main__":
    main()
