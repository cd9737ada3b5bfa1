"""Playing on after the schedule, among the contenders, until the top places are settled."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from arena.schedule.matchmaker import Matchmaker
from arena.scoring import overall, score_division
from arena.scoring.beliefs import Beliefs, believe
from arena.scoring.pairs import Pair, PairTally, sum_up
from arena.scoring.podium import Judgement, Place, Stage, judge
from arena.scoring.tally import Floats
from arena.store.batches import add_batch
from arena.store.database import Database
from arena.store.games import read_outcomes
from arena.store.tables import Batch, Tournament

DEFAULT_MARGIN = 0.02
CAP_GAMES = 20_000  # by default, for each division and each place
# A round adds about this fraction to the contenders' games. Smaller rounds waste fewer, but look more often.
_GROWTH = 0.25
_LEAST_GAMES, _MOST_GAMES = 64, 5000  # in one division's round
_TABLES = 12  # in one division's round, unless there are more contenders
_BATCH_GAMES = (
    200  # the least in a batch. More batches keep more workers busy, but start the bots more often.
)


@dataclass(frozen=True)
class Settling:
    """What `Tournament.settling` holds."""

    places: int
    margin: float
    cap: int  # games
    seconds: float | None  # `--for`
    spent: float = 0.0  # seconds so far
    stopped: str | None = None  # why: "settled", "cap" or "time"


def read_settling(
    places: int | None, margin: float | None, cap: int | None, seconds: float | None, tournament: Tournament
) -> dict[str, Any] | None:
    """What to store for a planned tournament."""
    if places is None:
        return None
    places = min(places, max(len(division.bots) for division in tournament.divisions))
    cap = cap or CAP_GAMES * places * len(tournament.divisions)
    return asdict(Settling(places, DEFAULT_MARGIN if margin is None else margin, cap, seconds))


class Heat:
    """One division's results so far. `bots` are those that are not benched."""

    def __init__(self, game: str, seats: int, bots: Sequence[int], benched: Sequence[int] = ()) -> None:
        self.game, self.seats, self.bots, self.benched = game, seats, bots, benched
        self._tally, self._is_stale = PairTally(), True
        self._beliefs: Beliefs | None = None

    def add(self, pairs: Iterable[Pair]) -> None:
        fitted = set(self.bots)
        self._tally.add(pair for pair in pairs if pair.one in fitted and pair.other in fitted)
        self._is_stale = True

    @property
    def beliefs(self) -> Beliefs:
        if self._is_stale or not self._beliefs:
            self._beliefs = believe(self._tally, self.bots, self.seats, earlier=self._beliefs)
            self._is_stale = False
        return self._beliefs


def load_heats(database: Database, tournament: Tournament) -> list[Heat]:
    """One for each division, with all its stored games."""
    heats = []
    for division in tournament.divisions:
        entrants = [each for each in map(tournament.entrant, division.bots) if each.disqualified is None]
        benched = [each.number for each in entrants if division.game in each.benched]
        bots = [each.number for each in entrants if division.game not in each.benched]
        heats.append(heat := Heat(division.game, division.players, bots, benched))
        heat.add(sum_up(read_outcomes(database, tournament, division.game_ids))[0])
    return heats


class Round(NamedTuple):
    """One division's part of a round of settling."""

    heat: int  # an index
    tables: list[list[int]]
    deals: int


class Podium:
    """The top places of each overall table, judged by the games so far."""

    def __init__(
        self, heats: Sequence[Heat], tables: Mapping[str | None, Sequence[int]], places: int, margin: float
    ) -> None:
        """`tables` gives each overall table's bots, by its card game."""
        self._heats = heats
        self._wanted: dict[int, Floats] = {}
        self.places: dict[str | None, list[Place]] = {}
        for game, bots in tables.items():
            counted = {
                index: heat
                for index, heat in enumerate(heats)
                if game in (None, heat.game) and heat.bots and len(heat.bots) + len(heat.benched) > 1
            }
            sizes = Counter(heat.game for heat in counted.values())
            stages = [
                Stage(heat.beliefs, len(heat.benched), 1 / (len(sizes) * sizes[heat.game]))
                for heat in counted.values()
            ]
            judged = judge(stages, bots, places, margin) if stages else Judgement([], [])
            self.places[game] = judged.places
            self._wanted |= {
                index: each for index, each in zip(counted, judged.wanted, strict=True) if each.any()
            }

    @property
    def is_settled(self) -> bool:
        return not self._wanted

    def next_round(self, most_games: int) -> Iterator[Round]:
        """Nothing if it is settled, or if `most_games` would not make one deal."""
        greatest = max((each.sum() for each in self._wanted.values()), default=0)
        # A division in which little is left to learn gets a smaller round.
        sizes = {
            index: max(
                _LEAST_GAMES, _round_size(self._heats[index], wanted) * (wanted.sum() / greatest) ** 0.5
            )
            for index, wanted in self._wanted.items()
        }
        scale = min(1, most_games / max(1, sum(sizes.values())))
        for index, size in sizes.items():
            heat = self._heats[index]
            deals = min(ceil(size * scale / heat.seats), most_games // heat.seats)
            if deals:
                tables, deals = _choose(heat, self._wanted[index], deals)
                most_games -= len(tables) * deals * heat.seats
                yield Round(index, tables, deals)


def _round_size(heat: Heat, wanted: Floats) -> float:
    weights = wanted.sum(axis=1)
    games_each = float(weights @ heat.beliefs.comparisons / weights.sum()) / (heat.seats - 1)
    return min(_GROWTH * games_each * max(1, _contenders(wanted) / heat.seats), _MOST_GAMES)


def _contenders(wanted: Floats) -> float:
    """How many bots the doubt is spread over, in effect."""
    weights = wanted.sum(axis=1)
    return float(weights.sum() ** 2 / (weights @ weights))


def _choose(heat: Heat, wanted: Floats, deals: int) -> tuple[list[list[int]], int]:
    """Tables that share that many deals, and the deals of each."""
    beliefs = heat.beliefs
    count = min(deals, max(_TABLES, ceil(_contenders(wanted))))
    deals //= count
    matchmaker = Matchmaker(beliefs.strengths, beliefs.covariance, heat.seats, beliefs.dispersion)
    tables = []
    for _ in range(count):
        # The bots' speeds play no part, so that a seed gives the same tables on any machine.
        table = matchmaker.choose(wanted, deals * heat.seats, np.ones(len(wanted)))
        matchmaker.book(table, deals * heat.seats)
        tables.append(sorted(heat.bots[index] for index in table))
    return sorted(tables), deals


def settle(database: Database, tournament: Tournament, play: Callable[[], None]) -> None:
    """Add rounds of batches until it is time to stop. `play` plays all that are stored.

    Each round follows from the games before it alone. So, but for a time limit, workers and interruptions
    change nothing.
    """
    assert tournament.settling
    settling = Settling(**tournament.settling)
    heats = load_heats(database, tournament)
    tables = _overall_tables(heats)
    began, games_before, spent_before = time.monotonic(), tournament.games, settling.spent
    while not settling.stopped:
        podium = Podium(heats, tables, settling.places, settling.margin)
        elapsed = time.monotonic() - began
        settling = replace(settling, spent=spent_before + elapsed)
        room = settling.cap - sum(division.batch_games for division in tournament.divisions)
        if settling.seconds is not None:
            # Keep to what the time left allows, at the speed so far. The first round finds that speed.
            affordable = (
                (settling.seconds - settling.spent) * (tournament.games - games_before) / (elapsed + 1e-9)
            )
            room = min(room, max(_LEAST_GAMES, int(affordable)))
        in_time = settling.seconds is None or settling.spent < settling.seconds
        rounds = list(podium.next_round(room)) if in_time else []
        if not rounds:
            settling = replace(
                settling, stopped="settled" if podium.is_settled else "cap" if in_time else "time"
            )
        with database.transaction():
            tournament.settling = asdict(settling)
            batches = [(each.heat, batch) for each in rounds for batch in _store(database, tournament, each)]
        play()
        for heat, batch in batches:
            heats[heat].add(sum_up(read_outcomes(database, tournament, batch.ids))[0])


def _overall_tables(heats: Sequence[Heat]) -> dict[str | None, list[int]]:
    """Which tables the standings have, and the bots in each."""
    scores = [(heat.game, score_division((), [*heat.bots, *heat.benched])) for heat in heats]
    return {table.game: sorted(row.bot for row in table.rows) for table in overall(scores)}


def _store(database: Database, tournament: Tournament, chosen: Round) -> Iterator[Batch]:
    division = tournament.divisions[chosen.heat]
    size = ceil(_BATCH_GAMES / (chosen.deals * division.players))
    for start in range(0, len(chosen.tables), size):
        yield add_batch(database, tournament, division, chosen.tables[start : start + size], chosen.deals)
