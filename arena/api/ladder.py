"""Playing the ladder of ./bots."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from arena.api.running import conclude, site_memory
from arena.entries.field import FieldWatch
from arena.errors import ArenaError
from arena.observer import Observer
from arena.results.ladder import score
from arena.results.privacy import redactor
from arena.results.standings import Standings
from arena.settings import declared
from arena.settings.declared import Duration
from arena.settings.play import Players, Settings
from arena.sources.house import house_entry, house_name
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.names import clean_name
from arena.sources.source import Entry, Source
from arena.store import tallies
from arena.store.claim import claim
from arena.store.database import Database, DatabasePath, database_path, exists, reading, writing
from arena.store.sites import site_key
from arena.store.tables import Tournament
from arena.store.tournaments import read_source
from arena.tournaments.coordinator import open_workers
from arena.tournaments.ladder.board import LANDMARKS, Board
from arena.tournaments.ladder.declared import DEFAULT_NAME
from arena.tournaments.ladder.entering import Candidate
from arena.tournaments.ladder.lanes import OVERDUE_SECONDS, SPARE, Lanes, Priority, Work
from arena.tournaments.ladder.player import LadderPlayer
from arena.tournaments.ladder.setup import read_ladder_settings, remember_settings, set_up
from arena.workers.confinement import require_sandbox
from arena.workers.runlog import log_path, open_run_log

_QUIET = Observer()
_LOOK_SECONDS = _SHOW_SECONDS = 1.0  # between looks at ./bots, and between stored standings
_CHORE_SHARE = 0.2  # the most of the time that either may take


def run_ladder(
    *,
    name: str | None = None,
    duration: Duration | None = None,
    precision: float | None = None,
    budget: Duration | None = None,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    preload: str | Iterable[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    sandbox: bool | None = None,
    private: bool | None = None,
    db: DatabasePath = None,
    site: str | os.PathLike[str] | None = None,
    title: str | None = None,
    repository: str | None = None,
    replays: int | None = None,
    withdraw: Iterable[str] = (),
    _observer: Observer = _QUIET,
) -> dict[str, Any]:
    """Bring the ladder of ./bots up to date, and return its standings.

    It checks what has changed in ./bots, places new versions, and plays until every rating has reached the
    precision. A ladder is made on first use, and remembers its settings. Those from `game` to `memory` decide
    results, so they cannot be changed later.

    Args:
        name: The ladder's name. By default, "ladder".
        duration: Stop after this long, such as "10m" or a number of seconds, even if it is not at rest.
        precision: Rest once every 95% interval reaches at most this many Elo either way. At first, 30.
        budget: Seek no more games for a version that has used this much time. At first, five minutes.
        game: The card games. By default, both built-in ones.
        players: The table sizes, such as 4, [2, 4] or "2-6". By default, 2 to 4.
        option: Game options, by name.
        seed: Fix the deals of a new ladder, for practice. By default it is secret and random.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        preload: More installed libraries to import once for the bots that use them.
        workers: Worker processes for quick bots. Slow bots get at least one more. By default, the cores.
        cluster: The address of a Dask scheduler to play on.
        sandbox: False runs the bots unprotected.
        private: Whether to keep the ladder off the site.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.
        site: The folder in which to write the site. By default, none is written.
        title: The site's name.
        repository: The address at which entrants open pull requests.
        replays: How many replays the site holds for each tournament.
        withdraw: Tournaments to keep off the site from now on.

    Raises:
        ArenaError: A setting is wrong, or differs from the ladder's; ./bots is missing; another process is
            playing the ladder; or the machine cannot sandbox the bots.
    """
    values = {key: value for key, value in locals().items() if key != "_observer"}
    deadline = time.monotonic() + (declared.DURATION.seconds(duration) or inf)
    path, folder = database_path(db), None if site is None else Path(site).expanduser()
    remember = site_memory(folder, path, values, _observer)
    with open_ladder(**values, _observer=_observer) as ladder:
        remember()
        while not ladder.at_rest and time.monotonic() < deadline:
            ladder.step()
        ladder.wind_down()
        name = ladder.name
    return conclude(name, path, _observer)


def ladder_settings(**values: Any) -> Settings:
    """Check any of `run_ladder`'s arguments, and return what the ladder would play with."""
    path = database_path(values.get("db"))
    with reading(path) if exists(path) else nullcontext() as database:
        return read_ladder_settings(database, _name(values), values)


@contextmanager
def open_ladder(*, _observer: Observer = _QUIET, **values: Any) -> Iterator["Ladder"]:
    """Hold a ladder, for a caller that plays it step by step. It takes `run_ladder`'s arguments.

    Leaving drops the jobs that are under way. Their batches stay stored, and are played the next time.
    """
    path, cluster, note = database_path(values.get("db")), values.get("cluster"), _observer.note
    settings = ladder_settings(**values)
    if not BOTS_FOLDER.is_dir():
        raise ArenaError(f"There is no folder {BOTS_FOLDER.absolute()}. `arena submit` enters a bot in it.")
    for text in settings.notes:
        note(text)
    wanted = settings.sandbox
    if cluster:
        from arena.workers.cluster import require_dask

        require_dask()
    if not (cluster and wanted):  # a cluster's workers prove their own sandbox
        settings = replace(settings, sandbox=require_sandbox(wanted, [], note, path, BOTS_FOLDER))

    with writing(path, create=True) as database:
        tournament = set_up(database, _name(values), settings)
        with claim(database, tournament), open_run_log(log_path(path)) as log:
            database.session.expire_all()  # another process may have had it until a moment ago
            site = values.get("site") and site_key(Path(values["site"]).expanduser(), path)
            remember_settings(database, tournament, settings, values, site)
            sources = _Sources(database, unprotected=wanted and not settings.sandbox)
            with open_workers(
                tournament, SPARE * settings.workers, settings.sandbox, sources, log, cluster, note
            ) as workers:
                log.logger.info("playing the ladder %r", tournament.name)
                lanes = Lanes(workers, None if cluster else settings.workers)
                yield Ladder(database, tournament, settings, lanes, sources, _observer)


def _name(values: Mapping[str, Any]) -> str:
    name = values.get("name")
    return DEFAULT_NAME if name is None else clean_name(name, "A ladder's name")


class _Sources(dict[str, Source]):
    """Holds the sources that are not stored yet, and reads any other from the database."""

    def __init__(self, database: Database, unprotected: bool) -> None:
        self._database, self._unprotected = database, unprotected

    def __getitem__(self, sha256: str) -> Source:
        source = self.get(sha256) or read_source(self._database, sha256)
        if self._unprotected and not (house_name(source) or source.is_wasm):
            require_sandbox(
                True, [Entry("", source, "", BOTS_FOLDER)], _QUIET.note
            )  # which refuses, and says why
            raise ArenaError("The ladder was started without a sandbox. Start it again.")
        return source


class _Chore:
    """Something to do now and then: less often, if it takes long."""

    def __init__(self, action: Callable[[], None], seconds: float) -> None:
        self._action, self._seconds, self._due = action, seconds, 0.0

    def do(self) -> None:
        started = time.monotonic()
        self._action()
        self._due = started + max(self._seconds, (time.monotonic() - started) / _CHORE_SHARE)

    def do_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.do()


class Ladder:
    """A ladder that follows ./bots, and keeps its standings stored for readers."""

    def __init__(
        self,
        database: Database,
        tournament: Tournament,
        settings: Settings,
        lanes: Lanes,
        sources: dict[str, Source],
        observer: Observer,
    ) -> None:
        self.name, self.settings = tournament.name, settings
        self._database, self._tournament, self._observer = database, tournament, observer
        self._lanes, self._sources, self._games_before = lanes, sources, tournament.games_played
        self._player = LadderPlayer(database, tournament, settings, lanes, sources, observer.note)
        self._watch = FieldWatch(
            database, settings, observer.note, [each.game.name for each in settings.contests]
        )
        self._house: dict[str, Entry] = {}
        self._shown: object = None
        self._looking, self._showing = _Chore(self._look, _LOOK_SECONDS), _Chore(self._show, _SHOW_SECONDS)
        self.sync()
        self._player.step(0)  # to learn whether it is at rest: if so, the stored standings stay as they are
        self._show()

    @property
    def at_rest(self) -> bool:
        """Whether it has nothing to check or play, and its stored standings are up to date."""
        return self._player.at_rest and self._shown == self._state

    def step(self, timeout: float = 0.25) -> None:
        """Hand out jobs and store their results. It waits at most about `timeout` seconds."""
        self._looking.do_if_due()
        self._player.step(timeout)
        if self._shown != self._state:
            (self._showing.do if self._player.at_rest else self._showing.do_if_due)()
        played = self._tournament.games_played - self._games_before
        self._observer.played(played, played)

    def sync(self) -> None:
        """Look at the field now, and not within the next second."""
        self._looking.do()

    def wind_down(self) -> None:
        """Start no more batches, and give the quick ones a few seconds to end."""
        if self.at_rest:
            return
        self._player.choosing, deadline = False, time.monotonic() + OVERDUE_SECONDS
        while not self._lanes.is_idle(slow=False) and time.monotonic() < deadline:
            self._player.step(0.1)
        self._player.rate()
        self._show()

    @property
    def _state(self) -> object:
        return self._player.state, self._player.at_rest

    def _look(self) -> None:
        for check, entry in self._watch.look():
            self._sources[entry.source.sha256] = entry.source
            self._lanes.add(Work([check], partial(self._checked, check), Priority.CHECK))
        self._admit()

    def _checked(self, check: Any, report: Any) -> None:
        self._watch.checked(check, report)
        self._admit()

    def _admit(self) -> None:
        field = self._watch.field()
        candidates = []
        if any(contest.game.built_in for contest in self.settings.contests):
            for name in dict.fromkeys((*LANDMARKS, *field.house)):
                entry = self._house[name] = self._house.get(name) or house_entry(name)
                candidates.append(Candidate(name, None, entry.source.sha256, entry.main))
        for author, version in field.current:
            candidates.append(
                Candidate(author.name, version.number, version.sha256, version.main, author.disqualified)
            )
        # An author whose latest edit failed plays on with the last good version.
        entered = {candidate.name for candidate in candidates}
        left_out = {
            name: f"it was not accepted: {why}" for name, why in field.left_out.items() if name not in entered
        }
        if self._lanes.is_idle(slow=False) and self._lanes.is_idle(slow=True):
            self._sources.clear()  # whatever passed its check is stored by now
        self._sources.update({entry.source.sha256: entry.source for entry in self._house.values()})
        self._player.entrance.admit(candidates, left_out)

    def _show(self) -> None:
        store_standings(self._database, self._tournament, self._player.boards, self._player.at_rest)
        self._shown = self._state


def store_standings(
    database: Database, tournament: Tournament, boards: Sequence[Board], at_rest: bool
) -> None:
    """Store the ratings' histories, and the standings as anybody may see them."""
    scores, redact = score(database, tournament, boards), redactor(database)
    standings = Standings(tournament, scores).to_dict(head_to_head=False)
    standings["ladder"]["at_rest"] = at_rest
    for bot in standings["excluded"]:
        bot["reason"] = bot["reason"].partition(":")[0]  # the rest may quote an exception
    for bot in standings["disqualified"]:
        bot["reason"] = redact(bot["reason"])
    with database.transaction():
        tallies.ladder_row(database, tournament).at_rest = at_rest
        for division, scored in scores.divisions:
            tallies.put_ratings(database, division, scored.rows)
        tallies.put_standings(database, tournament, json.dumps(standings, allow_nan=False))
