"""The one loop: ask a format for batches, store them, hand out their jobs, and store the results."""

import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from heapq import merge
from math import inf
from operator import itemgetter

from arena.formats.base import Format, Venue
from arena.observer import Observer
from arena.referee.job import Job, JobResult
from arena.runner.batch import OpenBatch
from arena.store.batches import add_batch, unfinished_batches
from arena.store.claim import claim
from arena.store.tables import Batch, Division
from arena.workers.base import TICK_SECONDS, Workers
from arena.workers.pool import Pool
from arena.workers.queue import OVERDUE_SECONDS, Work
from arena.workers.runlog import RunLog, log_path, open_run_log


class Runner:
    """Plays a format in steps that never wait for a bot. It is the only one to write games."""

    def __init__(self, format: Format, workers: Workers, venue: Venue, observer: Observer) -> None:
        self.format, self._sandbox, self._observer = format, venue.sandbox, observer
        self._is_choosing = True
        self._holding: set[OpenBatch] = set()
        format.start(workers, venue)
        unfinished = unfinished_batches(format.database, format.tournament)
        for batches in [[each] for each in unfinished] if format.never_ends else [unfinished]:
            self._open(batches)
        self._fill()
        format.keep_up()

    def run(self, seconds: float = inf) -> None:
        """Play until the format is over. Once `seconds` have passed, only quick jobs get a moment to end."""
        deadline = time.monotonic() + seconds
        while not self.format.is_over() and time.monotonic() < deadline:
            self.step()
        if not self.format.is_over():
            self._is_choosing = False
            while self.format.queue.has_quick_work and time.monotonic() < deadline + OVERDUE_SECONDS:
                self.step()
            self.format.keep_up(last=True)

    def step(self, timeout: float = TICK_SECONDS) -> None:
        """Hand out jobs, and store the results that come within `timeout` seconds."""
        format = self.format
        self._fill()
        format.queue.poll(timeout)
        self._fill()
        format.keep_up()
        held = sum(batch.games_held for batch in self._holding)
        self._observer.progressed(*format.progress(format.queue.workers.under_way + held))

    def _fill(self) -> None:
        format, database = self.format, self.format.database
        format.queue.start()
        while self._is_choosing and (format.never_ends or format.queue.is_empty):
            if not (chosen := format.next_batches()):
                return
            with database.transaction():
                batches = [(new.division, add_batch(database, format.tournament, new)) for new in chosen]
            self._open(batches)

    def _open(self, batches: Sequence[tuple[Division, Batch]]) -> None:
        """Queue some batches as one piece of work."""
        format = self.format
        opened = sorted((OpenBatch(format, *each) for each in batches), key=lambda it: it.batch.first_game)
        firsts = [each.batch.first_game for each in opened]

        def take(result: JobResult) -> None:
            batch = opened[bisect_right(firsts, result.records[0].fixture.id) - 1]
            batch.take(result, self._sandbox)
            (self._holding.add if batch.games_held else self._holding.discard)(batch)

        work = Work(_side_by_side(opened), take, failed=lambda error: format.gave_up(work, error))
        for division, batch in batches:
            format.booked(division, batch, work)
        format.queue.add(work)


def _side_by_side(batches: Sequence[OpenBatch]) -> Iterator[Job]:
    """Advance the divisions together, as their games differ in cost and the time remaining would mislead."""

    def jobs_of(division: int) -> Iterator[tuple[float, Job]]:
        """Each with the fraction of the division's games that come before it."""
        own = [batch for batch in batches if batch.division.id == division]
        before, total = 0, sum(batch.games_left for batch in own)
        for job in (job for batch in own for job in batch.jobs()):
            yield before / max(total, 1), job
            before += len(job.fixtures)

    divisions = dict.fromkeys(batch.division.id for batch in batches)
    return (job for _, job in merge(*map(jobs_of, divisions), key=itemgetter(0)))


@contextmanager
def playing(format: Format, venue: Venue, observer: Observer) -> Iterator[Runner]:
    """Hold a stored tournament and start its workers.

    Leaving drops the jobs that are under way. Their batches stay stored, and are played the next time.
    """
    database, tournament = format.database, format.tournament
    with claim(database, tournament), open_run_log(log_path(database.path)) as log:
        database.session.expire_all()  # another process may have had it until a moment ago
        if not format.never_ends:
            observer.started(tournament.name)
        log.logger.info(
            "playing %r: %d games to go", tournament.name, tournament.games - tournament.games_played
        )
        with _open_workers(format, venue, log) as workers:
            yield Runner(format, workers, venue, observer)
        log.logger.info("finished %r", tournament.name)


def _open_workers(format: Format, venue: Venue, log: RunLog) -> Workers:
    if not venue.cluster:
        return Pool(format.spare_workers * venue.size, venue.sandbox, venue.sources, log)
    from arena.workers.cluster import Cluster, Needs

    tournament = format.tournament
    rules = {(division.game, division.rules_version) for division in tournament.divisions}
    needs = Needs(rules=tuple(sorted(rules)), preload=tuple(tournament.limits.get("preload", ())))
    return Cluster(venue.cluster, venue.sandbox, venue.sources, log, venue.note, needs)
