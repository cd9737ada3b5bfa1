"""From a batch's tables to its games and their keys. The schedule alone decides these, so a resume agrees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arena.engine.chance import derive, derive_seed, root_key
from arena.engine.record import DealId, Fixture
from arena.schedule import seating

Run = list[tuple[int, int]]  # tables and deals


def division_key(seed: str, game: str, players: int) -> bytes:
    return derive(root_key(seed), "division", game, players)


def deal_key(division_key: bytes, deal: DealId) -> bytes:
    return derive(division_key, "deal", *deal)


@dataclass(frozen=True)
class Fixtures:
    """The games of one batch of a division. Tables and deals count from 1."""

    key: bytes
    swiss_round: int
    tables: Sequence[Sequence[int]]
    players: int
    deals: int
    first_game: int
    same_deals: bool = False  # whether other bots, put in these bots' places, must get the very same games

    @property
    def ids(self) -> range:
        return range(self.first_game, self.first_game + len(self.tables) * self.deals * self.players)

    def id_of(self, table: int, deal: int, rotation: int) -> int:
        return self.first_game + ((table - 1) * self.deals + deal - 1) * self.players + rotation

    def at(self, table: int, deal: int, rotation: int) -> Fixture:
        bots = self.tables[table - 1]
        if self.same_deals:  # seating otherwise depends on the bots' numbers
            places = seating(range(len(bots)), self.players, deal, rotation)
            seats = tuple(None if place is None else bots[place] for place in places)
        else:
            seats = seating(bots, self.players, deal, rotation)
        return Fixture(self.id_of(table, deal, rotation), self.swiss_round, table, deal, seats)

    def with_id(self, number: int) -> Fixture:
        deals, rotation = divmod(number - self.first_game, self.players)
        table, deal = divmod(deals, self.deals)
        return self.at(table + 1, deal + 1, rotation)

    def deal_key(self, table: int, deal: int) -> bytes:
        return deal_key(self.key, (self.swiss_round, table, deal))

    def import_seed(self, table: int, deal: int) -> int:
        return derive_seed(self.key, "import", self.swiss_round, table, deal)

    def runs(self, most_games: int, most_bots: int) -> Iterator[Run]:
        """The (table, deal) pairs in order, cut into runs. A job is one rotation of a run."""
        run: Run = []
        live: set[int] = set()
        for table, bots in enumerate(self.tables, 1):
            for deal in range(1, self.deals + 1):
                if run and (len(run) == most_games or len(live.union(bots)) > most_bots):
                    yield run
                    run, live = [], set()
                run.append((table, deal))
                live.update(bots)
        yield run
