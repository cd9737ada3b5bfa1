"""One division of a ladder: its board, and the time that each version takes and has left there."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from arena.engine.record import GameRecord
from arena.formats.ladder.choosing import out_of_reach
from arena.scoring.board import Board
from arena.scoring.comparisons import Mask
from arena.scoring.sums import Totals, sum_up
from arena.sources.house import STAND_IN_BOT
from arena.store import tallies
from arena.store.database import Database
from arena.store.tables import Division, Entrant, Tournament

LANDMARKS = ("random", "greedy", "counter")
_ANCHORS = ("greedy", STAND_IN_BOT)  # with neither, the oldest version has to serve

SLOW_PACE = 0.25  # seconds a game
_LEAST_PACE = 1e-4
_START_SECONDS = 0.25  # that starting a bot may take on a busy machine
_MOST_FAILURES = 2  # batches in a row that are given up, before their version is set aside


class LadderDivision:
    def __init__(self, database: Database, tournament: Tournament, division: Division) -> None:
        self.division = division
        sums = tallies.read_pairs(database, division), tallies.read_totals(database, division)
        self.board = Board(division.game, division.players, *sums)
        self.paces = tallies.read_paces(database, division)  # seconds a game
        self.rated_at = self.rating_seconds = 0.0
        self._database, self._tournament = database, tournament
        self._ladder = tallies.ladder_row(database, tournament)
        self._failures = Counter[int]()
        self._field: object = None
        self.look_at_field()

    def look_at_field(self) -> None:
        """Rate it anew, if versions have come, gone or been disqualified."""
        game, entrants = self.division.game, self._tournament.entrants
        ranked = [entrant for entrant in entrants if is_ranked(entrant) and game in entrant.games]
        field = (
            [entrant.number for entrant in ranked],
            [entrant.number for entrant in ranked if game in entrant.benched],
            [entrant.number for entrant in entrants if entrant.disqualified is not None],
            next(
                (it.number for name in _ANCHORS for it in ranked if it.name == name and not it.author_id),
                None,
            ),
        )
        if field != self._field:
            self._field = field
            self.board.set_field(*field)
            # A version's budget is split evenly among the divisions that it plays in.
            games = Counter(division.game for division in self._tournament.divisions)
            self._allowances = {
                entrant.number: self._ladder.budget / sum(games[each] for each in entrant.games)
                for entrant in ranked
            }
            self.rate()

    def rate(self) -> None:
        started = time.monotonic()
        self.board.rate()
        self.rated_at = time.monotonic()
        self.rating_seconds = self.rated_at - started

    def enter(self, bot: int, seconds: float, games: int) -> None:
        """Note how long its trial took. Within a transaction, like `add`."""
        self.board.totals.setdefault(bot, Totals())
        self._store(bot, _pace(seconds, games, starts=1))

    def add(self, records: Sequence[GameRecord], waited: Mapping[int, float]) -> None:
        """Count whole deals, given in schedule order, and the seconds that each bot took over them."""
        pairs, totals = sum_up(record.outcome for record in records)
        for bot, own in totals.items():
            own.seconds = waited.get(bot, 0.0)
        self.board.add(pairs, totals)
        tallies.add_pairs(self._database, self.division, pairs)
        tallies.add_seats(self._database, self.division, records)
        for bot, own in totals.items():
            self._store(bot, _pace(own.seconds, own.games, starts=self.division.players))
            del self._failures[bot]

    def _store(self, bot: int, pace: float) -> None:
        self.paces[bot] = pace
        tallies.put_totals(self._database, self.division, bot, self.board.totals[bot], pace)

    def suspect(self, bots: set[int]) -> int:
        """Count a batch that was given up against its least proven version, and return that."""
        bot = min(bots, key=lambda bot: (self.board.totals[bot].games, -bot))
        self._failures[bot] += 1
        return bot

    def is_set_aside(self, bot: int) -> bool:
        """Whether its batches keep failing, so that it gets no more until the ladder is started again."""
        return self._failures[bot] >= _MOST_FAILURES

    def has_time(self, bot: int) -> bool:
        return self.board.totals[bot].seconds < self._allowances[bot]

    def imprecise(self) -> Mask:
        """Mask of the playing bots whose ratings are short of the precision."""
        imprecise: Mask = (self.board.margins > self._ladder.precision) | (self.board.fit.comparisons == 0)
        return imprecise

    def needy(self) -> Mask:
        """Mask of the playing bots that need more games."""
        too_far = out_of_reach(self.board, self._ladder.precision)
        needy: Mask = (
            self.imprecise() & ~too_far & np.array([self.has_time(bot) for bot in self.board.playing])
        )
        return needy

    def provisional(self) -> dict[int, str]:
        """Each version that is short of the precision, and why: `playing`, `time` or `distance`."""
        if not self.board.playing:
            return {}
        return {
            bot: "playing" if needy else "distance" if self.has_time(bot) else "time"
            for bot, imprecise, needy in zip(self.board.playing, self.imprecise(), self.needy(), strict=True)
            if imprecise
        }


def _pace(seconds: float, games: int, starts: int) -> float:
    """Work out seconds a game. Over a few games, the time to start a bot must not make it count as slow."""
    playing = (seconds - starts * _START_SECONDS) / games
    return max(playing, min(seconds / games, SLOW_PACE / 2), _LEAST_PACE)


def is_ranked(entrant: Entrant) -> bool:
    return not entrant.retired and not entrant.excluded and entrant.disqualified is None


def load_divisions(database: Database, tournament: Tournament) -> list[LadderDivision]:
    return [LadderDivision(database, tournament, division) for division in tournament.divisions]
