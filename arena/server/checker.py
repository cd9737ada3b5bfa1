"""The process that does what the web process may not: checks, reviews, and the pages of whole tournaments.

Each is an errand in a child process, so none of them waits for another, or for the ladder.
"""

import math
import shutil
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from arena.analysis.review.costs import review_games
from arena.results.exports import export_game
from arena.sandbox.helpers import shared_helpers
from arena.server.checks import Checks
from arena.server.errands import Errand, Retries, Tell
from arena.server.log import log
from arena.server.places import Places
from arena.server.playing import step_aside
from arena.server.policy import Policy
from arena.server.supervisor import Beat
from arena.settings.play import read_settings
from arena.site.publishing import mirror, publish
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.unpack import MAX_PACKED_BYTES
from arena.store.claim import hold
from arena.store.database import Database, reading, writing
from arena.store.ladder import games_of
from arena.store.tournaments import find_tournament
from arena.store.uploads import Review, count_open, release_held, wanted_reviews
from arena.store.versions import Author

_GAMES_REVIEWED = 60
# Whatever the pages of the organiser's tournaments depend on, in little space.
_TOURNAMENTS = (
    "SELECT * FROM tournament WHERE name != :ladder",
    "SELECT tournament_id, number, disqualified FROM entrant WHERE disqualified NOT NULL",
    "SELECT * FROM site",
    "SELECT folder, tournament_id, withdrawn, named FROM listing WHERE withdrawn OR named != '[]'",
)
_LADDER_AT_REST = (
    "SELECT revision FROM ladder_standings JOIN tournament ON id = tournament_id"
    " WHERE name = :ladder AND json_extract(text, '$.ladder.at_rest')"
)


def run_checker(places: Places, policy: Policy, flags: dict[str, Any], beat: Beat) -> None:
    """`flags` are the ladder's settings, as `read_settings` takes them."""
    with (
        hold(places.lock("checker"), "Another server is checking uploads."),
        writing(places.db) as database,
        shared_helpers(),
    ):
        chores: list[Checks | _Reviews | _Writing] = [
            _Reviews(database, places),
            _Writing(database, places, _write_mirror, _TOURNAMENTS),
        ]
        if places.writes_site:
            chores.append(_Writing(database, places, _write_site, (_LADDER_AT_REST,)))
        if policy.sandbox:
            chores.append(Checks(database, read_settings(**flags, workers=1, sandbox=True), policy))
        obstacle: str | None = None
        look_at = 0.0
        _try_again(database, chores)
        try:
            while True:
                for chore in chores:
                    chore.step()
                if time.monotonic() > look_at:
                    before, obstacle, look_at = obstacle, _obstacle(database, policy), time.monotonic() + 1
                    if obstacle and obstacle != before:
                        log.error("%s", obstacle)
                    elif before and not obstacle:
                        _try_again(database, chores)
                beat(obstacle, *(chore.problem for chore in chores if chore.retries))
                if pipes := [errand.pipe for chore in chores for errand in chore.errands]:
                    wait(pipes, 0.1)
                else:
                    time.sleep(0.1)
        finally:
            for errand in (errand for chore in chores for errand in chore.errands):
                errand.stop()


def _obstacle(database: Database, policy: Policy) -> str | None:
    """What stands in the way of uploads, if it is something whose end can be seen."""
    if not BOTS_FOLDER.is_dir():
        return "The folder ./bots is missing."
    if not policy.sandbox and count_open(database):
        return "Uploads are waiting, and none is checked without the sandbox."
    folders = {"the database": database.path.resolve().parent, "temporary files": None}
    if policy.sandbox:  # or else nothing is written there
        folders["./bots"] = BOTS_FOLDER
    for what, folder in folders.items():
        if not _has_room(folder):
            return f"The disk that holds {what} is full, or cannot be written."
    return None


def _has_room(folder: Path | None) -> bool:
    """Whether the largest upload would fit. None means the folder of temporary files."""
    try:
        with tempfile.TemporaryFile(buffering=0, prefix=".", dir=folder) as file:
            file.write(b"?")  # free space says nothing of quotas, or of inodes
        return shutil.disk_usage(folder or tempfile.gettempdir()).free >= MAX_PACKED_BYTES
    except OSError:
        return False


def _try_again(database: Database, chores: "list[Checks | _Reviews | _Writing]") -> None:
    with database.transaction():
        release_held(database)
    for chore in chores:
        chore.retries.clear()


class _Reviews:
    """One at a time, in the order of asking."""

    problem = "A review could not be made. The log says why."

    def __init__(self, database: Database, places: Places) -> None:
        self._database, self._places = database, places
        self.errands: list[Errand] = []
        self._making = 0, 0
        self.retries = Retries()

    def step(self) -> None:
        database = self._database
        for news in self.errands[0].news() if self.errands else ():
            self.errands = []
            if news.kind == "done":
                self.retries.pop(self._making, None)
                self._store(news.value)
            else:
                author_id, version = self._making
                what = f"The review of {database.session.get_one(Author, author_id).name}@{version}"
                if self.retries.failed(self._making, what, news.value):
                    self._store({})
        for wanted in () if self.errands else wanted_reviews(database):
            if self.retries.is_due(wanted):
                self._making, self.errands = wanted, [Errand("spawn", _review, self._places, *wanted)]
                break

    def _store(self, result: dict[str, Any]) -> None:
        with self._database.transaction():
            self._database.session.get_one(Review, self._making, populate_existing=True).result = result


class _Writing:
    """Writes pages again when the `queries` find rows, and not those that they found before."""

    problem = "Pages could not be written. The log says why."

    def __init__(
        self,
        database: Database,
        places: Places,
        write: Callable[[Tell, Places], None],
        queries: tuple[str, ...],
    ) -> None:
        self._database, self._places, self._write, self._queries = database, places, write, queries
        self.errands: list[Errand] = []
        self.retries = Retries()
        self._written: object = None
        self._look_at = -math.inf

    def step(self) -> None:
        for errand in self.errands:
            for news in errand.news():
                # While a tournament runs, its pages are always out of date. They get a quarter of a core.
                self.errands, self._look_at = [], time.monotonic() + 3 * errand.seconds
                if news.kind == "failed":
                    self._written = None
                    self.retries.failed(self, "The writing of pages", news.value)
                else:
                    self.retries.clear()
        if not self.errands and time.monotonic() >= self._look_at and self.retries.is_due(self):
            self._look_at = time.monotonic() + 1
            execute, names = self._database.sql.execute, {"ladder": self._places.ladder}
            found = [execute(query, names).fetchall() for query in self._queries]
            if found != self._written and found != [[]]:
                self._written, self.errands = found, [Errand("spawn", self._write, self._places)]


def _review(tell: Tell, places: Places, author_id: int, version: int) -> dict[str, Any]:
    step_aside()
    with reading(places.db) as database:
        name, ladder = (
            database.session.get_one(Author, author_id).name,
            find_tournament(database, places.ladder),
        )
        games = games_of(database, ladder.name, name, limit=_GAMES_REVIEWED, version=version)
        records = [export_game(database, ladder, game.id) for game in games]
    return review_games(records, name)


def _write_mirror(tell: Tell, places: Places) -> None:
    with reading(places.db) as database:
        ladder = find_tournament(database, places.ladder).id
    mirror(places.db, places.site, places.mirror, leave_out=ladder)


def _write_site(tell: Tell, places: Places) -> None:
    step_aside()
    publish(places.db, (), places.site)
