"""Two of the supervised processes: the ladder's, and the checker.

The checker does checks, reviews and the static site, each in a child, so that none waits for another.
"""

import math
import shutil
import tempfile
import time
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from arena.analysis.review.costs import review_games
from arena.results.exports import export_game
from arena.runner.ladder import open_ladder
from arena.sandbox.helpers import shared_helpers
from arena.server.checks import Checks, Retries
from arena.server.log import LOGGED, log
from arena.server.policy import Policy
from arena.server.processes import ChildTask, Tell, beating, step_aside
from arena.settings.groups import Climbing, Machine, Rules
from arena.settings.play import settings_of
from arena.site.publishing import publish
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.unpack import MAX_PACKED_BYTES
from arena.store.database import Database, reading, writing
from arena.store.locks import hold, lock_of
from arena.store.tables import Entrant, Tournament
from arena.store.uploads import Review, count_open, release_held, wanted_reviews
from arena.store.versions import Author
from arena.store.words import read_words

_GAMES_REVIEWED = 30  # of each card game
_NEWEST_TABLES = """
SELECT seat.first_game, seat.games FROM ladder_seat AS seat JOIN division ON division.id = division_id
WHERE seat.tournament_id = ? AND entrant = ? AND game = ? ORDER BY seat.first_game DESC LIMIT ?
"""
_LADDER_AT_REST = (
    "SELECT revision FROM ladder_standings JOIN ladder USING (tournament_id)"
    " WHERE tournament_id = ? AND at_rest"
)


def play_ladder(tell: Tell, climbing: Climbing, rules: Rules, machine: Machine) -> None:
    step_aside()
    beat = beating(tell)
    with open_ladder(climbing, rules, machine, observer=LOGGED) as runner:
        while True:
            runner.step()
            beat(
                "The ladder has had to give up some games. The log says why."
                if runner.format.problems
                else None
            )


def run_checker(
    tell: Tell, db: Path, ladder: int, site: Path | None, policy: Policy, settings: dict[str, Any]
) -> None:
    """`ladder` is its id, and `settings` its stored rules. `site` is written whenever it comes to rest."""
    beat = beating(tell)
    with (
        hold(lock_of(db, "checker"), "Another server is checking uploads."),
        writing(db) as database,
        shared_helpers(),
    ):
        chores: list[Checks | _Reviews | _Publishing] = [_Reviews(database, ladder)]
        if site:
            chores.append(_Publishing(database, ladder, site))
        if policy.sandbox:
            chores.append(Checks(database, settings_of(Rules(**settings), Machine(1, sandbox=True)), policy))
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
                if pipes := [task.pipe for chore in chores for task in chore.tasks]:
                    wait(pipes, 0.1)
                else:
                    time.sleep(0.1)
        finally:
            for task in (task for chore in chores for task in chore.tasks):
                task.stop()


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


def _try_again(database: Database, chores: "list[Checks | _Reviews | _Publishing]") -> None:
    with database.transaction():
        release_held(database)
    for chore in chores:
        chore.retries.clear()


class _Reviews:
    """One at a time, in the order of asking."""

    problem = "A review could not be made. The log says why."

    def __init__(self, database: Database, ladder: int) -> None:
        self._database, self._ladder = database, ladder
        self.tasks: list[ChildTask] = []
        self._making = 0, 0
        self.retries = Retries()

    def step(self) -> None:
        database = self._database
        for news in self.tasks[0].news() if self.tasks else ():
            self.tasks = []
            if news.kind == "done":
                self.retries.pop(self._making, None)
                self._store(news.value)
            else:
                author_id, version = self._making
                what = f"The review of {database.session.get_one(Author, author_id).name}@{version}"
                if self.retries.failed(self._making, what, news.value):
                    self._store({})
        for wanted in () if self.tasks else wanted_reviews(database):
            if self.retries.is_due(wanted):
                self._making, self.tasks = (
                    wanted,
                    [ChildTask("review", _review, database.path, self._ladder, *wanted)],
                )
                break

    def _store(self, result: dict[str, Any]) -> None:
        with self._database.transaction():
            self._database.session.get_one(Review, self._making, populate_existing=True).result = result


class _Publishing:
    """Writes the static site again whenever the ladder has come to rest anew."""

    problem = "Pages could not be written. The log says why."

    def __init__(self, database: Database, ladder: int, site: Path) -> None:
        self._database, self._ladder, self._site = database, ladder, site
        self.tasks: list[ChildTask] = []
        self.retries = Retries()
        self._written: object = None
        self._look_at = -math.inf

    def step(self) -> None:
        for task in self.tasks:
            for news in task.news():
                # It gets a quarter of a core at most.
                self.tasks, self._look_at = [], time.monotonic() + 3 * task.seconds
                if news.kind == "failed":
                    self._written = None
                    self.retries.failed(self, "The writing of pages", news.value)
                else:
                    self.retries.clear()
        if not self.tasks and time.monotonic() >= self._look_at and self.retries.is_due(self):
            self._look_at = time.monotonic() + 1
            revision = self._database.sql.execute(_LADDER_AT_REST, (self._ladder,)).fetchone()
            if revision not in (None, self._written):
                self._written, self.tasks = (
                    revision,
                    [ChildTask("site", _publish, self._database.path, self._site)],
                )


def _review(tell: Tell, db: Path, ladder_id: int, author_id: int, version: int) -> dict[str, Any]:
    step_aside()
    return review_version(db, ladder_id, author_id, version)


def review_version(db: Path, ladder_id: int, author_id: int, version: int) -> dict[str, Any]:
    """Review a version's newest games. It keeps the `output` of its worst, which the ladder may soon drop."""
    with reading(db) as database:
        ladder = database.session.get_one(Tournament, ladder_id)
        own = [it for it in ladder.entrants if (it.author_id, it.version) == (author_id, version)]
        name = database.session.get_one(Author, author_id).name
        ids = {id: entrant for entrant in own for id in _newest_games(database, entrant)}
        records = [export_game(database, ladder, id) for id in ids]
        output = {id: read_words(database, ladder, entrant, id) for id, entrant in ids.items()}
    review = review_games(records, name)
    return review | {"output": {row["id"]: output[row["id"]] for row in review["worst"]}}


def _newest_games(database: Database, entrant: Entrant) -> list[int]:
    """The ids of a version's newest games, as many of each card game."""
    ids = []
    for game in entrant.games:
        tables = database.sql.execute(
            _NEWEST_TABLES, (entrant.tournament_id, entrant.number, game, _GAMES_REVIEWED)
        )
        ids += [id for first, count in tables for id in reversed(range(first, first + count))][
            :_GAMES_REVIEWED
        ]
    return ids


def _publish(tell: Tell, db: Path, site: Path) -> None:
    step_aside()
    publish(db, (), site)
