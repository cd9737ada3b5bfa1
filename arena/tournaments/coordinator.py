"""Playing what is left of a stored tournament."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import partial
from heapq import merge
from operator import itemgetter

from arena.engine.chance import derive
from arena.engine.registry import require_rules
from arena.engine.values import Options
from arena.errors import UsageError
from arena.observer import Observer
from arena.referee.job import Job, JobMaker
from arena.referee.sitting import Bot
from arena.sandbox.limits import Limits
from arena.schedule import swiss_round
from arena.schedule.fixtures import division_key
from arena.scoring import swiss_points
from arena.sources.source import Source
from arena.store import games
from arena.store.batches import unfinished_batches
from arena.store.claim import claim
from arena.store.database import Database
from arena.store.tables import Division, Pairing, Tournament
from arena.tournaments.batch import OpenBatch, store_result
from arena.tournaments.settling import settle
from arena.workers.base import Workers
from arena.workers.pool import Pool
from arena.workers.runlog import RunLog, log_path, open_run_log


class Coordinator:
    """Pairs the rounds, hands out the jobs, and is the only one to write."""

    def __init__(self, database: Database, tournament: Tournament, observer: Observer) -> None:
        self._database, self._tournament, self._observer = database, tournament, observer

    def finish(self, sources: dict[str, Source], size: int, sandbox: bool, cluster: str | None) -> None:
        database, tournament = self._database, self._tournament
        check_resumable(tournament)
        with claim(database, tournament), open_run_log(log_path(database.path)) as log:
            database.session.expire_all()  # another process may have had it until a moment ago
            self._observer.started(tournament.name)
            log.logger.info(
                "playing %r: %d games to go", tournament.name, tournament.games - tournament.games_played
            )
            if tournament.sandbox and not sandbox:
                with database.transaction():
                    tournament.sandbox = False
            with open_workers(
                tournament, size, sandbox, sources, log, cluster, self._observer.note
            ) as workers:
                for number in range(1, max(division.rounds for division in tournament.divisions) + 1):
                    self._play_round(workers, number)
                self._play_batches(workers)
                if tournament.settling:
                    self._observer.note("The schedule is played. Settling the top places.")
                    settle(database, tournament, partial(self._play_batches, workers))
            with database.transaction():
                tournament.finished_at = datetime.now(UTC)
            log.logger.info("finished %r", tournament.name)

    def _play_round(self, workers: Workers, number: int) -> None:
        for _, result in workers.run(self._jobs(number), self._tick):
            with self._database.transaction():
                store_result(self._database, self._tournament, result)
        self._tick(0)

    def _jobs(self, number: int) -> Iterator[Job]:
        """The jobs of that round that are not stored yet.

        The divisions advance together, as their games differ in cost and the time remaining would mislead.
        """
        divisions = [division for division in self._tournament.divisions if number <= division.rounds]
        for _, job in merge(*(self._jobs_of(division, number) for division in divisions), key=itemgetter(0)):
            yield job

    def _jobs_of(self, division: Division, number: int) -> Iterator[tuple[float, Job]]:
        """Each with the fraction of the division's round that comes before it."""
        if number > len(division.pairings):
            self._pair(division, number)
        tournament, before = self._tournament, 0
        fixtures = division.fixtures(tournament.seed, division.pairings[number - 1])
        maker = job_maker(tournament, division)
        for run in division.runs(fixtures):
            for rotation in range(division.players):
                if not games.has_game(self._database, tournament, fixtures.id_of(*run[0], rotation)):
                    yield before / len(fixtures.ids), maker.job(fixtures, run, rotation)
                before += len(run)

    def _pair(self, division: Division, number: int) -> None:
        tournament, earlier = self._tournament, division.paired_rounds
        outcomes = games.read_outcomes(self._database, tournament, division.scheduled_ids)
        points, buchholz = swiss_points(outcomes, division.bots, earlier)
        key = derive(division_key(tournament.seed, division.game, division.players), "pairing", number)
        paired = swiss_round(division.bots, division.players, points, buchholz, earlier, key)
        with self._database.transaction():
            tables = [list(table) for table in paired.tables]
            division.pairings.append(Pairing(swiss_round=number, tables=tables, bye=paired.bye))

    def _play_batches(self, workers: Workers) -> None:
        database, tournament = self._database, self._tournament
        makers = {division.id: job_maker(tournament, division) for division in tournament.divisions}
        open_batches: list[OpenBatch] = []

        def jobs() -> Iterator[Job]:
            for division, batch in unfinished_batches(database, tournament):
                open_batches.append(opened := OpenBatch(database, tournament, division, batch))
                yield from opened.jobs(makers[division.id])

        def tick(under_way: int) -> None:
            self._tick(under_way + sum(opened.games_held for opened in open_batches))

        for _, result in workers.run(jobs(), tick):
            opened = next(each for each in open_batches if result.records[0].fixture.id in each.batch.ids)
            if whole := opened.take(result):
                with database.transaction():
                    opened.store(whole)
                if opened.batch.finished:
                    open_batches.remove(opened)
        tick(0)

    def _tick(self, under_way: int) -> None:
        self._observer.played(self._tournament.games_played + under_way, self._tournament.games)


def check_resumable(tournament: Tournament) -> None:
    """Raises ArenaError for a ladder, a missing plugin, or another version of a game's rules."""
    if tournament.is_ladder:
        raise UsageError(f"{tournament.name!r} is a ladder, which never ends. `arena ladder` plays on.")
    for division in tournament.divisions:
        require_rules(division.game, division.rules_version)


def open_workers(
    tournament: Tournament,
    size: int,
    sandbox: bool,
    sources: Mapping[str, Source],
    log: RunLog,
    cluster: str | None,
    note: Callable[[str], None],
) -> Workers:
    if not cluster:
        return Pool(size, sandbox, sources, log)
    from arena.workers.cluster import Cluster, Needs

    rules = {(division.game, division.rules_version) for division in tournament.divisions}
    needs = Needs(rules=tuple(sorted(rules)), preload=tuple(tournament.limits.get("preload", ())))
    return Cluster(cluster, sandbox, sources, log, note, needs)


def job_maker(tournament: Tournament, division: Division, only: Iterable[int] | None = None) -> JobMaker:
    """For every entrant, or `only` those with these numbers."""
    bots = {
        entrant.number: Bot(
            entrant.sha256, entrant.main, division.game in entrant.benched, entrant.hears_game_over
        )
        for entrant in (tournament.entrants if only is None else map(tournament.entrant, only))
        if entrant.sha256
    }
    return JobMaker(
        division.game, Options(division.options), bots, tournament.stand_in, Limits(**tournament.limits)
    )
