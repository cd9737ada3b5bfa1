"""What a format is. Most override only `plan`, `next_batches` and `score`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from arena.formats.planning import Draft, Request, TryOut
from arena.formats.scores import Scores
from arena.observer import Note
from arena.referee.job import JobResult
from arena.schedule.fixtures import Fixtures, Run
from arena.sources.find import FoundBots
from arena.sources.source import Source
from arena.store.batches import NewBatch
from arena.store.database import Database
from arena.store.tables import Batch, Division, Tournament
from arena.workers.base import GaveUp, Workers
from arena.workers.queue import Work, WorkQueue


@dataclass(frozen=True)
class Venue:
    """Where a format is played, this time."""

    size: int  # the workers that the user asked for
    sandbox: bool
    cluster: str | None
    sources: dict[str, Source]
    note: Note


class Format:
    """The rules of one stored tournament. The runner asks it for batches, and tells it their results."""

    name: ClassVar[str]  # as stored, and the folder of its templates
    # Then its entrants are versions that come and go, its seed stays secret, its results count while it is
    # unfinished, and it is asked for more batches while others are still being played.
    never_ends: ClassVar[bool] = False
    reuses_deals: ClassVar[bool] = False  # then it is private by default, and no game of it is ever public
    keeps_games: ClassVar[bool] = True
    spare_workers: ClassVar[int] = 1  # the most that a pool may start, for each that the user asked for

    queue: WorkQueue

    def __init__(self, database: Database, tournament: Tournament) -> None:
        self.database, self.tournament = database, tournament
        self.problems: list[str] = []  # failures of our own that it has played on without

    @classmethod
    def plan(cls, request: Request, found: FoundBots, try_out: TryOut, note: Note) -> Draft:
        """Have the bots tried out, and give their tournament its divisions and any batches known by now."""
        raise NotImplementedError

    @classmethod
    def table_groups(cls, division: Division) -> Iterator[Sequence[Sequence[int]]]:
        """For the estimate: one round's tables, in groups that no job reaches across."""
        return (batch.tables for batch in division.batches)

    def start(self, workers: Workers, venue: Venue) -> None:
        """Get ready to be played."""
        self.queue, self.note = WorkQueue(workers), venue.note

    def next_batches(self) -> Sequence[NewBatch]:
        """Choose the batches that come next. The runner stores them, with any change to the tournament."""
        return ()

    def runs(self, division: Division, fixtures: Fixtures) -> Iterator[Run]:
        """Cut a batch into runs. A job is one rotation of a run, so the cut must never change."""
        return fixtures.runs(division.job_games, division.job_bots)

    def booked(self, division: Division, batch: Batch, work: Work) -> None:
        """Hear that a batch is about to join the queue."""

    def take(self, division: Division, results: Sequence[JobResult]) -> None:
        """Hear results, within the transaction that stores them."""

    def gave_up(self, work: Work, error: GaveUp) -> None:
        """Hear that a job has failed at every attempt, through no bot's fault."""
        raise error

    def keep_up(self, last: bool = False) -> None:
        """Do any other work, between steps of play."""

    def progress(self, under_way: int) -> tuple[int, int]:
        """The games played, with those `under_way`, and the games that there may be."""
        return self.tournament.games_played + under_way, self.tournament.games

    def is_over(self) -> bool:
        """Whether to stop. It has just been asked for more batches."""
        return self.queue.is_empty

    def score(self) -> Scores:
        raise NotImplementedError

    def check(self) -> Iterator[str]:
        """Yield a sentence for anything that it stores beside the games, and that disagrees with them."""
        return iter(())
