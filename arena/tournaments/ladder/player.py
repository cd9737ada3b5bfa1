"""Playing a ladder, in steps that never wait for a bot."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from arena.referee.job import JobResult
from arena.settings.play import Settings
from arena.sources.source import Source
from arena.store.batches import add_batch, unfinished_batches
from arena.store.database import Database
from arena.store.tables import Batch, Tournament
from arena.store.tallies import ladder_row
from arena.tournaments.batch import OpenBatch
from arena.tournaments.coordinator import job_maker
from arena.tournaments.ladder.board import SLOW_PACE, Board, load_boards
from arena.tournaments.ladder.entering import Entrance
from arena.tournaments.ladder.lanes import Lanes, Priority, Work
from arena.tournaments.ladder.matching import Booking, Match, Matching


class LadderPlayer:
    """Chooses batches, hands out their jobs and stores their games. The caller holds the claim."""

    def __init__(
        self,
        database: Database,
        tournament: Tournament,
        settings: Settings,
        lanes: Lanes,
        sources: Mapping[str, Source],
        note: Callable[[str], None],
    ) -> None:
        self.boards = load_boards(database, tournament)
        self.entrance = Entrance(database, tournament, settings, self.boards, lanes, sources, note)
        self.choosing = True  # if false, it only plays what is stored
        self.at_rest = False
        self._database, self._tournament, self._lanes, self._sandbox = (
            database,
            tournament,
            lanes,
            settings.sandbox,
        )
        self._matching = Matching(self.boards, ladder_row(database, tournament).precision)
        self._chosen_for: object = None
        boards = {board.division.id: board for board in self.boards}
        for division, batch in unfinished_batches(database, tournament):
            self._open(boards[division.id], batch, Priority.REFINING)

    @property
    def state(self) -> object:
        """Something that changes whenever the standings may have."""
        return self.entrance.changes, [board.rated_at for board in self.boards]

    def step(self, timeout: float) -> None:
        self._fill()
        self._lanes.poll(timeout)
        self._fill()

    def rate(self) -> None:
        """Bring every rating up to date."""
        self._matching.rate(everything=True)

    def _fill(self) -> None:
        lanes = self._lanes
        self._matching.rate(everything=lanes.is_idle(slow=False))
        lanes.start()
        # Until something has changed, there is nothing new to choose.
        if self.choosing and self._chosen_for != (self.state, lanes.load):
            for slow, match in self._matches():
                with self._database.transaction():
                    batch = add_batch(
                        self._database, self._tournament, match.board.division, match.tables, match.deals
                    )
                self._open(match.board, batch, match.priority, slow)
                lanes.start()
            self._chosen_for = self.state, lanes.load
        self.at_rest = self.choosing and lanes.is_idle(slow=False) and lanes.is_idle(slow=True)

    def _matches(self) -> Iterator[tuple[bool, Match]]:
        for slow, refine in ((False, self._matching.quick), (True, self._matching.slow)):
            while not self._lanes.is_waiting(slow, Priority.PLACING) and (
                match := self._matching.placing(slow)
            ):
                yield slow, match
            while self._lanes.wants_work(slow) and (match := refine()):
                yield slow, match

    def _open(self, board: Board, batch: Batch, priority: Priority, slow: bool = False) -> None:
        opened = OpenBatch(self._database, self._tournament, board.division, batch)
        bots = {bot for table in batch.tables for bot in table}
        slow = slow or any(board.paces[bot] > SLOW_PACE for bot in bots)
        jobs = opened.jobs(job_maker(self._tournament, board.division, bots))
        work = Work(jobs, partial(self._store, board, opened), priority, slow)
        self._matching.bookings.append(Booking(board, batch, work))
        self._lanes.add(work)

    def _store(self, board: Board, opened: OpenBatch, result: JobResult) -> None:
        if whole := opened.take(result):
            records = sorted(
                (game for each in whole for game in each.records), key=lambda game: game.fixture.id
            )
            with self._database.transaction():
                opened.store(whole)
                board.add(records, sum((Counter(each.waited) for each in whole), Counter()))
                self._tournament.sandbox &= self._sandbox
