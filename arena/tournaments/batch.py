"""A stored batch while it is played."""

from collections.abc import Iterator, Sequence

from arena.referee.job import Job, JobMaker, JobResult
from arena.store import games, tournaments
from arena.store.database import Database
from arena.store.tables import Batch, Division, Tournament
from arena.store.words import add_words


class OpenBatch:
    """Makes the jobs that a batch has left, and holds their results back until every rotation is in.

    So the database never holds a deal that is still in play, and whatever is there may be shown.
    """

    def __init__(self, database: Database, tournament: Tournament, division: Division, batch: Batch) -> None:
        self.division, self.batch = division, batch
        self._database, self._tournament = database, tournament
        self._fixtures = fixtures = division.fixtures(tournament.seed, batch)
        runs = {fixtures.id_of(*run[0], 0): run for run in division.runs(fixtures)}
        # By the id of the run's first game, like `_held`.
        self._runs = {id: run for id, run in runs.items() if not games.has_game(database, tournament, id)}
        self._held: dict[int, dict[int, JobResult]] = {}

    @property
    def games_held(self) -> int:
        return sum(len(result.records) for results in self._held.values() for result in results.values())

    def jobs(self, maker: JobMaker) -> Iterator[Job]:
        for run in list(self._runs.values()):
            for rotation in range(self.division.players):
                yield maker.job(self._fixtures, run, rotation)

    def take(self, result: JobResult) -> list[JobResult]:
        """Hold a job's result. Once its run is whole, return the result of every rotation, for `store`."""
        first = result.records[0].fixture.id
        rotation = (first - self.batch.first_game) % self.division.players
        run = first - rotation
        if run not in self._runs:
            return []
        held = self._held.setdefault(run, {})
        held[rotation] = result
        if len(held) < self.division.players:
            return []
        del self._runs[run], self._held[run]
        return [held[rotation] for rotation in sorted(held)]

    def store(self, results: Sequence[JobResult]) -> None:
        """Within a transaction."""
        for result in results:
            store_result(self._database, self._tournament, result)
        self.batch.finished = not self._runs


def store_result(database: Database, tournament: Tournament, result: JobResult) -> None:
    """Within a transaction. A result that is stored already is left as it is."""
    first = result.records[0].fixture.id
    if games.has_game(database, tournament, first):
        return
    games.add_games(database, tournament, result.records)
    add_words(database, tournament, result.words)
    for bot, output in result.output.items():
        tournaments.add_output(database, tournament.entrants[bot], first, bytes(output.kept), output.dropped)
