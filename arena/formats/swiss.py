"""Swiss: rounds, each of which seats bots with like points together."""

from collections.abc import Iterator, Sequence
from math import ceil

from arena.engine.chance import derive
from arena.engine.record import Outcome
from arena.formats.planning import DEALS_PER_BOT
from arena.formats.round_robin import RoundRobin
from arena.formats.scores import Detail
from arena.schedule import Seating, default_rounds, swiss_round, swiss_table_count
from arena.schedule.fixtures import division_key
from arena.scoring import DivisionScore, score_division, swiss_points
from arena.settings.groups import Schedule
from arena.store.batches import NewBatch, rounds_stored
from arena.store.games import read_outcomes
from arena.store.tables import Division, Tournament

_DESIGN = "Swiss"


class Swiss(RoundRobin):
    """A division whose bots fit at one table plays round robin."""

    name = "swiss"

    @classmethod
    def schedule(cls, tournament: Tournament, division: Division, asked: Schedule) -> None:
        field, seats = len(division.bots), division.players
        if field <= seats:
            super().schedule(tournament, division, asked)
            return
        division.design, division.tables = _DESIGN, swiss_table_count(field, seats)
        division.rounds = asked.rounds or default_rounds(field, seats)
        division.deals = asked.deals or ceil(DEALS_PER_BOT / division.rounds)

    @classmethod
    def table_groups(cls, division: Division) -> Iterator[Sequence[Sequence[int]]]:
        # Its tables are not known yet, but any will do.
        yield [division.bots[first :: division.tables] for first in range(division.tables)]

    def next_batches(self) -> Sequence[NewBatch]:
        divisions = self.tournament.divisions
        return [self._pair(each) for each in divisions if rounds_stored(self.database, each) < each.rounds]

    def _pair(self, division: Division) -> NewBatch:
        tournament, earlier = self.tournament, _rounds(division)
        games = read_outcomes(self.database, tournament, division.scheduled_ids)
        points, buchholz = swiss_points(games, division.bots, earlier)
        key = derive(
            division_key(tournament.seed, division.game, division.players), "pairing", len(earlier) + 1
        )
        paired = swiss_round(division.bots, division.players, points, buchholz, earlier, key)
        return NewBatch(division, paired.tables, division.deals, paired.bye)

    @property
    def detail(self) -> Detail:
        return _Paired() if any(it.design == _DESIGN for it in self.tournament.divisions) else Detail()

    def score_division(
        self, division: Division, games: Iterator[Outcome], bots: list[int], benched: list[int]
    ) -> DivisionScore:
        if division.design != _DESIGN:
            return super().score_division(division, games, bots, benched)
        rounds = [Seating(each.tables, each.bye if each.bye in bots else None) for each in _rounds(division)]
        table_games = division.deals * division.players
        return score_division(games, bots, benched=benched, rounds=rounds, table_games=table_games)


class _Paired(Detail):
    def legend(self) -> Iterator[str]:
        yield from super().legend()
        yield "Ratings decide the ranks. Swiss points, like Buchholz scores, only pair the rounds."


def _rounds(division: Division) -> list[Seating]:
    """Those that have been paired."""
    return [Seating(tuple(map(tuple, it.tables)), it.bye) for it in division.batches[: division.rounds]]
