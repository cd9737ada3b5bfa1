"""A stored batch while it is played."""

from collections import defaultdict
from collections.abc import Iterator

from arena.engine.values import Options
from arena.formats.base import Format
from arena.referee.job import Job, JobMaker, JobResult
from arena.referee.sitting import Bot
from arena.sandbox.limits import Limits
from arena.store import games, tournaments
from arena.store.tables import Batch, Division
from arena.store.words import add_newest_output, add_newest_words, add_words


class OpenBatch:
    """Makes the jobs that a batch has left, and stores their results.

    A round's jobs can be long, so each is stored as it ends. Any other batch's are held back until every
    rotation of their deals is in, so that those deals can be counted and shown at once.
    """

    def __init__(self, format: Format, division: Division, batch: Batch) -> None:
        self.division, self.batch = division, batch
        self._format, self._database, self._tournament = format, format.database, format.tournament
        self.games_left = batch.games - games.count_games(self._database, self._tournament, batch.ids)
        self._held: dict[int, list[JobResult]] = defaultdict(list)  # by the id of their run's first game

    @property
    def games_held(self) -> int:
        return sum(len(result.records) for results in self._held.values() for result in results)

    def jobs(self) -> Iterator[Job]:
        division, tournament = self.division, self._tournament
        fixtures, maker = division.fixtures(tournament.seed, self.batch), self._job_maker()
        for run in self._format.runs(division, fixtures):
            for rotation in range(division.players):
                if not games.has_game(self._database, tournament, fixtures.id_of(*run[0], rotation)):
                    yield maker.job(fixtures, run, rotation)

    def take(self, result: JobResult, sandbox: bool) -> None:
        """Store a job's result, or hold it back."""
        results, seats = [result], self.division.players
        if self.batch.first_game not in self.division.scheduled_ids:
            run = _first_game(result) - (_first_game(result) - self.batch.first_game) % seats
            self._held[run].append(result)
            if len(self._held[run]) < seats:
                return
            results = sorted(self._held.pop(run), key=_first_game)

        with self._database.transaction():
            for result in results if self._format.keeps_games else ():
                self._store(result)
            self.games_left -= sum(len(result.records) for result in results)
            self.batch.finished = not self.games_left
            self._tournament.sandbox &= sandbox
            self._format.take(self.division, results)
            if self._format.never_ends:  # only now are its games indexed by bot
                spoken = [words for result in results for words in result.words]
                add_newest_words(self._database, self._tournament, spoken)

    def _store(self, result: JobResult) -> None:
        database, tournament, first = self._database, self._tournament, _first_game(result)
        games.add_games(database, tournament, result.records)
        if not self._format.never_ends:
            add_words(database, tournament, result.words)
        add_output = add_newest_output if self._format.never_ends else tournaments.add_output
        for bot, output in result.output.items():
            add_output(database, tournament.entrants[bot], first, bytes(output.kept), output.dropped)

    def _job_maker(self) -> JobMaker:
        tournament, game = self._tournament, self.division.game
        seated = map(tournament.entrant, {bot for table in self.batch.tables for bot in table})
        bots = {
            it.number: Bot(it.sha256 or "", it.main, game in it.benched, it.hears_game_over) for it in seated
        }
        return JobMaker(
            game, Options(self.division.options), bots, tournament.stand_in, Limits(**tournament.limits)
        )


def _first_game(result: JobResult) -> int:
    return result.records[0].fixture.id
