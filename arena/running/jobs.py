"""From a round's tables to its games and jobs. The schedule alone decides these, so a resume agrees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arena.games.chance import derive, derive_seed, root_key
from arena.games.record import Fixture
from arena.games.view import Options
from arena.running.sitting import Bot
from arena.running.tasks import Job
from arena.sandbox.limits import Limits
from arena.schedule import seating
from arena.store.tables import Division, Pairing, Tournament


def division_key(seed: str, game: str, players: int) -> bytes:
    return derive(root_key(seed), "division", game, players)


def deal_key(division_key: bytes, swiss_round: int, table: int, deal: int) -> bytes:
    return derive(division_key, "deal", swiss_round, table, deal)


@dataclass(frozen=True)
class Fixtures:
    """The games of one round of a division. Tables and deals count from 1."""

    key: bytes
    swiss_round: int
    tables: Sequence[Sequence[int]]
    players: int
    deals: int
    first_game: int

    @classmethod
    def of(cls, tournament: Tournament, division: Division, pairing: Pairing) -> "Fixtures":
        first_game = division.first_game + (pairing.swiss_round - 1) * (division.games // division.rounds)
        key = division_key(tournament.seed, division.game, division.players)
        return cls(key, pairing.swiss_round, pairing.tables, division.players, division.deals, first_game)

    @property
    def ids(self) -> range:
        return range(self.first_game, self.first_game + len(self.tables) * self.deals * self.players)

    def id_of(self, table: int, deal: int, rotation: int) -> int:
        return self.first_game + ((table - 1) * self.deals + deal - 1) * self.players + rotation

    def at(self, table: int, deal: int, rotation: int) -> Fixture:
        seats = seating(self.tables[table - 1], self.players, deal, rotation)
        return Fixture(self.id_of(table, deal, rotation), self.swiss_round, table, deal, seats)

    def with_id(self, number: int) -> Fixture:
        deals, rotation = divmod(number - self.first_game, self.players)
        table, deal = divmod(deals, self.deals)
        return self.at(table + 1, deal + 1, rotation)

    def deal_key(self, table: int, deal: int) -> bytes:
        return deal_key(self.key, self.swiss_round, table, deal)

    def import_seed(self, table: int, deal: int) -> int:
        return derive_seed(self.key, "import", self.swiss_round, table, deal)

    def runs(self, most_games: int, most_bots: int) -> Iterator[list[tuple[int, int]]]:
        """The (table, deal) pairs in order, cut into runs. A job is one rotation of a run."""
        run: list[tuple[int, int]] = []
        live: set[int] = set()
        for table, bots in enumerate(self.tables, 1):
            for deal in range(1, self.deals + 1):
                if run and (len(run) == most_games or len(live.union(bots)) > most_bots):
                    yield run
                    run, live = [], set()
                run.append((table, deal))
                live.update(bots)
        yield run


@dataclass(frozen=True)
class JobMaker:
    """What the jobs of one card game have in common."""

    game: str
    options: Options
    bots: dict[int, Bot]
    stand_in: str
    limits: Limits

    @classmethod
    def of(cls, tournament: Tournament, division: Division) -> "JobMaker":
        bots = {
            entrant.number: Bot(
                entrant.sha256, entrant.main, division.game in entrant.benched, entrant.hears_game_over
            )
            for entrant in tournament.entrants
            if entrant.sha256
        }
        return cls(
            division.game, Options(division.options), bots, tournament.stand_in, Limits(**tournament.limits)
        )

    def job(self, fixtures: Fixtures, run: Sequence[tuple[int, int]], rotation: int) -> Job:
        seated = {bot for table in {table for table, _ in run} for bot in fixtures.tables[table - 1]}
        return Job(
            game=self.game,
            options=self.options,
            fixtures=[fixtures.at(table, deal, rotation) for table, deal in run],
            keys=[fixtures.deal_key(table, deal) for table, deal in run],
            bots={number: self.bots[number] for number in sorted(seated)},
            stand_in=self.stand_in,
            limits=self.limits,
            import_seed=fixtures.import_seed(*run[0]),
        )
