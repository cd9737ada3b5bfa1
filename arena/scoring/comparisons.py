"""Who finished ahead of whom, and what faults do to that. Every score starts here.

A placing against one rival counts in *halves*: 2 for finishing ahead and 1 for a tie. The rules are:

- A bot that faulted has already been placed last by the referee. It is compared as usual, but cannot win.
- A bot that forfeited, having been stopped or benched, is compared with nobody. Nor is a stand-in.
- A walkover is no win.
- A bot that nearly always faults is benched, and no game against it counts.
- A disqualified bot's seat counts as a stand-in's.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.engine.record import Outcome
from arena.scoring.plain import halves as halves
from arena.scoring.plain import shares as shares

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

STAND_IN = 1 << 40  # in place of a bot's number, so that it sorts last

_BENCH_AT_SHARE = 0.75
_CHUNK_GAMES = 2048


class Comparisons:
    """Games of one table size, as arrays by game and column.

    The columns are in order of bot, and not of seat, so that all the games of a table line up.
    """

    def __init__(self, games: Sequence[Outcome]) -> None:
        bots = np.array([STAND_IN if bot is None else bot for game in games for bot in game.seats])
        bots = bots.reshape(len(games), -1)
        places = np.array([place for game in games for place in game.places]).reshape(bots.shape)
        faulted, forfeited = np.zeros((2, *bots.shape), bool)
        for number, game in enumerate(games):
            if game.faulted:
                faulted[number, game.faulted] = forfeited[number, game.absent] = True

        self.seats: Ints = bots.argsort(axis=1)
        self.bots, places, self.faulted, self.forfeited = (
            np.take_along_axis(each, self.seats, 1) for each in (bots, places, faulted, forfeited)
        )
        self.won: Mask = (places == places.min(axis=1, keepdims=True)) & ~self.faulted
        self.won[(~self.forfeited).sum(axis=1) < 2] = False
        # These two are by game, column and the rival's column.
        self.met = opponents((self.bots != STAND_IN) & ~self.forfeited)
        self.halves: Ints = halves(places[:, :, None], places[:, None, :]) * self.met


def opponents(counted: Mask) -> Mask:
    """For each row of seats, which pairs of different seats both count."""
    return counted[:, :, None] & counted[:, None, :] & ~np.eye(counted.shape[1], dtype=bool)


def is_benched(games: Any, faults: Any, forfeits: Any) -> Any:
    """Whether a bot was stopped, and faulted in three quarters of the games that it did play.

    Its few games were against whoever came first in its sittings, and would favour them. The counts, of
    which the first two include the forfeits, may be arrays.
    """
    return (forfeits > 0) & (faults - forfeits >= _BENCH_AT_SHARE * (games - forfeits))


def forfeits_lose(game: Outcome, bot: int) -> Outcome:
    """The game with that bot's forfeit counted as a loss, for formats in which that favours nobody."""
    return game._replace(absent=tuple(seat for seat in game.absent if game.seats[seat] != bot))


def without(games: Iterable[Outcome], disqualified: Collection[int]) -> Iterator[Outcome]:
    """The games with stand-ins in those bots' seats. One that then compares no two bots is dropped."""
    out = set(disqualified)
    for game in games:
        if out.isdisjoint(game.seats):
            yield game
            continue
        seats = tuple(None if bot in out else bot for bot in game.seats)
        if len(seats) - seats.count(None) > 1:
            yield game._replace(seats=seats)


def deals_of(games: Iterable[Outcome]) -> Iterator[list[Outcome]]:
    """The games of each deal, from a stream in which they are adjacent."""
    return (list(deal) for _, deal in groupby(games, attrgetter("deal_id")))


def in_chunks(groups: Iterable[list[Outcome]]) -> Iterator[tuple[list[Outcome], list[int]]]:
    """Join groups of games into runs long enough for NumPy to pay off, each with where its groups start."""
    games: list[Outcome] = []
    starts: list[int] = []
    for group in groups:
        starts.append(len(games))
        games += group
        if len(games) >= _CHUNK_GAMES:
            yield games, starts
            games, starts = [], []
    if games:
        yield games, starts


def shared_ranks(merits: Mapping[int, float]) -> dict[int, int]:
    """Rank the bots from 1 for the greatest merit. Equals share a rank: 1, 2, 2, 4."""
    first: dict[float, int] = {}
    for rank, merit in enumerate(sorted(merits.values(), reverse=True), 1):
        first.setdefault(merit, rank)
    return {bot: first[merit] for bot, merit in merits.items()}
