"""Running sums for a division that keeps growing, from which it can be rated without reading its games."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from arena.engine.record import Outcome
from arena.scoring.tally import Floats, Ints

_CHUNK_GAMES = 4096


class Pair(NamedTuple):
    """What two bots did when they met. `one` has the lower number."""

    one: int
    other: int
    games: int
    halves: int  # for `one`: 2 for each game that it finished ahead, and 1 for a tie
    tables: int
    scatter: float  # how much their scores varied against each other, from deal to deal at one table


@dataclass
class Form:
    """What one bot did."""

    deals: int = 0
    games: int = 0
    shares: float = 0.0
    wins: float = 0.0
    faults: int = 0
    seconds: float = 0.0  # that the referee waited for it

    def __add__(self, other: "Form") -> "Form":
        return Form(**{name: amount + getattr(other, name) for name, amount in vars(self).items()})


class PairTally:
    """Sums of `Pair`s. Its size grows with the pairs that have met, and not with their games."""

    def __init__(self, pairs: Iterable[Sequence[float]] = ()) -> None:
        """Start from sums that name each pair once."""
        self._rows = np.array(list(pairs), float).reshape(-1, len(Pair._fields))
        self._slots = {
            (one, other): slot for slot, (one, other) in enumerate(self._rows[:, :2].astype(int).tolist())
        }

    def add(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            slot = self._slots.setdefault(pair[:2], len(self._slots))
            if slot == len(self._rows):
                self._rows = np.concatenate([self._rows, np.zeros((slot + 16, len(pair)))])
            self._rows[slot, :2] = pair[:2]
            self._rows[slot, 2:] += pair[2:]

    @property
    def rows(self) -> Floats:
        """One for each pair, with the columns of `Pair`."""
        return self._rows[: len(self._slots)]


def sum_up(outcomes: Iterable[Outcome]) -> tuple[list[Pair], dict[int, Form]]:
    """Sum games that are given in schedule order. A pair comes once for each table that it shared."""
    pairs: list[Pair] = []
    forms: dict[int, Form] = defaultdict(Form)
    for games, tables, deals in _chunks(outcomes):
        seats = np.array([[-1 if bot is None else bot for bot in game.seats] for game in games])
        places = np.array([game.places for game in games], float)
        best = places == places.min(axis=1, keepdims=True)
        faulted = np.zeros_like(places)
        for index, game in enumerate(games):
            if game.faulted:
                faulted[index, list(game.faulted)] = 1
                places[index, list(game.absent)] = np.nan
        places[seats < 0] = np.nan
        wins = best * (1 - faulted) / best.sum(axis=1, keepdims=True)
        # Put each game's columns in order of bot, so that all the games of a table line up.
        order = seats.argsort(axis=1)
        bots, places, faulted, wins = (
            np.take_along_axis(each, order, 1) for each in (seats, places, faulted, wins)
        )
        pairs += _pairs(bots, places, tables, deals)

        halves, met = (each.sum(axis=2) for each in _compare(places))
        shares = np.where(met > 0, halves / (2 * np.maximum(met, 1)), (1 - faulted) / 2)
        firsts = np.zeros_like(places)
        firsts[deals] = 1
        numbers, which = np.unique(bots.ravel(), return_inverse=True)
        amounts = firsts, np.ones_like(places), shares, wins, faulted
        totals = (np.bincount(which, each.ravel()).tolist() for each in amounts)
        for bot, dealt, played, share, won, faults in zip(numbers.tolist(), *totals, strict=True):
            if bot >= 0:
                forms[bot] += Form(int(dealt), int(played), share, won, int(faults))
    return pairs, dict(forms)


def pairs_at(bots: Sequence[int], places: Floats) -> list[Pair]:
    """One table's sums, from its places by deal, rotation and bot. `bots` must be in rising order."""
    deals, rotations, size = places.shape
    return _pairs(np.array([bots]), places.reshape(-1, size), [0], range(0, deals * rotations, rotations))


def _chunks(outcomes: Iterable[Outcome]) -> Iterator[tuple[list[Outcome], list[int], list[int]]]:
    """Runs of whole tables, long enough for NumPy to pay off, with where each table and each deal starts."""
    games: list[Outcome] = []
    tables: list[int] = []
    deals: list[int] = []
    for _, table in groupby(outcomes, lambda outcome: outcome[:2]):
        tables.append(len(games))
        for _, deal in groupby(table, lambda outcome: outcome.deal):
            deals.append(len(games))
            games += deal
        if len(games) >= _CHUNK_GAMES:
            yield games, tables, deals
            games, tables, deals = [], [], []
    if games:
        yield games, tables, deals


def _pairs(bots: Ints, places: Floats, tables: Sequence[int], deals: Sequence[int]) -> list[Pair]:
    """`bots` and `places` are by game. The place NaN is that of a stand-in, or of a bot that was absent."""
    halves, met = (np.add.reduceat(each, deals) for each in _compare(places))
    first_deals = np.searchsorted(deals, tables)
    taken, games = np.add.reduceat(halves, first_deals), np.add.reduceat(met, first_deals)
    # Measured from the table's own averages, the surprises need no ratings, and so never go stale.
    averages = np.repeat(taken / np.maximum(games, 1), np.diff([*first_deals, len(deals)]), axis=0)
    surprises = (halves - met * averages).sum(axis=2) / 2
    scatter = -np.add.reduceat(surprises[:, :, None] * surprises[:, None, :], first_deals)
    at = table, one, other = np.nonzero(np.triu(games))
    seated = bots[list(tables)]
    counts = seated[table, one], seated[table, other], games[at], taken[at], np.ones(len(table))
    return list(map(Pair, *(each.astype(int).tolist() for each in counts), scatter[at].tolist()))


def _compare(places: Floats) -> tuple[Floats, Floats]:
    """The halves that each bot took from each other, and whether the two were compared at all."""
    leads = np.sign(places[:, None, :] - places[:, :, None])
    met = ~np.isnan(leads) & ~np.eye(places.shape[1], dtype=bool)
    return np.where(met, 1 + leads, 0), met.astype(float)
