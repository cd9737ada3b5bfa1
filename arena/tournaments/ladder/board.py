"""One division of a ladder, in memory: its running sums, and the ratings that they give."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from arena.engine.record import GameRecord
from arena.scoring import Row
from arena.scoring.beliefs import believe
from arena.scoring.pairs import Form, sum_up
from arena.scoring.pinned import Pinned, ranked_rows
from arena.store import tallies
from arena.store.database import Database
from arena.store.tables import Division, Entrant, Tournament
from arena.tournaments.ladder.choosing import Mask, out_of_reach

LANDMARKS = ("random", "greedy", "counter")
ANCHOR = "greedy"

SLOW_PACE = 0.25  # seconds a game
_LEAST_PACE = 1e-4
_START_SECONDS = 0.25  # that starting a bot may take on a busy machine


class Board:
    def __init__(self, database: Database, tournament: Tournament, division: Division) -> None:
        self.division = division
        self.forms = tallies.read_forms(database, division)
        self.paces = tallies.read_paces(database, division)  # seconds a game
        self.pinned: Pinned | None = None  # None while no version is fit to play
        self.is_stale = True  # whether games have come in since it was rated
        self.rated_at = self.rating_seconds = 0.0
        self._database, self._tournament = database, tournament
        self._ladder = tallies.ladder_row(database, tournament)
        self._pairs = tallies.read_pairs(database, division)
        self._field: tuple[list[int], list[int], list[int]] | None = None
        self.look_at_field()

    def look_at_field(self) -> None:
        """Rate it anew, if versions have come, gone or been disqualified."""
        game, entrants = self.division.game, self._tournament.entrants
        ranked = [entrant for entrant in entrants if is_ranked(entrant) and game in entrant.games]
        field = (
            [entrant.number for entrant in ranked if game not in entrant.benched],
            [entrant.number for entrant in ranked if game in entrant.benched],
            [entrant.number for entrant in entrants if entrant.disqualified is not None],
        )
        if field != self._field:
            self._field = self.playing, self._benched, self._disqualified = field
            # A version's budget is split evenly among the divisions that it plays in.
            games = Counter(division.game for division in self._tournament.divisions)
            self._allowances = {
                entrant.number: self._ladder.budget / sum(games[each] for each in entrant.games)
                for entrant in ranked
            }
            self.rate()

    def rate(self) -> None:
        started, entrants, earlier = time.monotonic(), self._tournament.entrants, self.pinned
        self.pinned = None
        if self.playing:
            beliefs = believe(
                self._pairs,
                self.playing,
                self.division.players,
                without=self._disqualified,
                earlier=earlier.beliefs if earlier else None,
            )
            # In a game that the house bots do not play, the oldest version has to serve.
            names = [entrants[bot].name for bot in self.playing]
            self.pinned = Pinned(beliefs, names.index(ANCHOR) if ANCHOR in names else 0)
        self.is_stale, self.rated_at = False, time.monotonic()
        self.rating_seconds = self.rated_at - started

    def enter(self, bot: int, seconds: float, games: int) -> None:
        """Note how long its trial took. Within a transaction, like `add`."""
        self._note(bot, Form(), _pace(seconds, games, starts=1))

    def add(self, records: Sequence[GameRecord], waited: Mapping[int, float]) -> None:
        """Count whole deals, given in schedule order, and the seconds that each bot took over them."""
        pairs, forms = sum_up(record.outcome for record in records)
        tallies.add_pairs(self._database, self.division, pairs)
        tallies.add_seats(self._database, self.division, records)
        self._pairs.add(pairs)
        for bot, form in forms.items():
            form.seconds = waited.get(bot, 0.0)
            self._note(bot, form, _pace(form.seconds, form.games, starts=self.division.players))
        self.is_stale = True

    def _note(self, bot: int, form: Form, pace: float) -> None:
        self.forms[bot], self.paces[bot] = self.forms.get(bot, Form()) + form, pace
        tallies.put_form(self._database, self.division, bot, self.forms[bot], self.paces[bot])

    def has_time(self, bot: int) -> bool:
        return self.forms[bot].seconds < self._allowances[bot]

    def imprecise(self) -> Mask:
        """In the order of `playing`, like `needy`."""
        assert self.pinned
        imprecise: Mask = (self.pinned.margins > self._ladder.precision) | (
            self.pinned.beliefs.comparisons == 0
        )
        return imprecise

    def needy(self) -> Mask:
        """Those that are still to get games for their own sake."""
        assert self.pinned
        too_far = out_of_reach(self.pinned, self._ladder.precision, self.division.players)
        needy: Mask = self.imprecise() & ~too_far & np.array([self.has_time(bot) for bot in self.playing])
        return needy

    def provisional(self) -> dict[int, str]:
        """Each version that is short of the precision, and why: `playing`, `time` or `distance`."""
        if not self.pinned:
            return {}
        return {
            bot: "playing" if needy else "distance" if self.has_time(bot) else "time"
            for bot, imprecise, needy in zip(self.playing, self.imprecise(), self.needy(), strict=True)
            if imprecise
        }

    def rows(self) -> tuple[Row, ...]:
        return ranked_rows(self.pinned, [*self.playing, *self._benched], self.forms, self._benched)


def _pace(seconds: float, games: int, starts: int) -> float:
    """Seconds a game. In a few games, the time to start a bot must not be what makes it count as slow."""
    playing = (seconds - starts * _START_SECONDS) / games
    return max(playing, min(seconds / games, SLOW_PACE / 2), _LEAST_PACE)


def is_ranked(entrant: Entrant) -> bool:
    return not entrant.retired and not entrant.excluded and entrant.disqualified is None


def load_boards(database: Database, tournament: Tournament) -> list[Board]:
    return [Board(database, tournament, division) for division in tournament.divisions]
