"""Running sums for a division that keeps growing, from which it can be rated without reading its games."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from arena.engine.record import Outcome
from arena.scoring.tally import Floats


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
        return Form(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))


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
    """Sum whole deals, given in schedule order. A pair comes once for each table that it shared."""
    pairs: list[Pair] = []
    forms: dict[int, Form] = {}
    for _, table in groupby(outcomes, lambda outcome: outcome[:2]):
        games = list(table)
        bots = sorted(bot for bot in games[0].seats if bot is not None)
        places, faulted = _by_bot(games, bots)
        pairs += pairs_at(bots, places.reshape(-1, len(games[0].seats), len(bots)))
        for bot, form in zip(bots, _forms(games, places, faulted), strict=True):
            forms[bot] = forms[bot] + form if bot in forms else form
    return pairs, forms


def pairs_at(bots: Sequence[int], places: Floats) -> list[Pair]:
    """One table's sums, from its places by deal, rotation and bot. `bots` must be in rising order."""
    halves, met = (amounts.sum(axis=1) for amounts in _compare(places))
    games, taken = met.sum(axis=0), halves.sum(axis=0)
    # Measured from the table's own averages, the surprises need no ratings, and so never go stale.
    surprises = (halves - met * taken / np.maximum(games, 1)).sum(axis=2) / 2
    scatter = -surprises.T @ surprises
    return [
        Pair(bots[i], bots[j], int(games[i, j]), int(taken[i, j]), 1, float(scatter[i, j]))
        for i, j in combinations(range(len(bots)), 2)
        if games[i, j]
    ]


def _compare(places: Floats) -> tuple[Floats, Floats]:
    """The halves that each bot took from each other, and whether the two were compared at all."""
    leads = np.sign(places[..., None, :] - places[..., :, None])
    met = ~np.isnan(leads) & ~np.eye(places.shape[-1], dtype=bool)
    return np.where(met, 1 + leads, 0), met.astype(float)


def _by_bot(games: Sequence[Outcome], bots: Sequence[int]) -> tuple[Floats, Floats]:
    """Places and faults, by game and bot. A bot that was absent has the place NaN."""
    seats = np.array([[game.seats.index(bot) for bot in bots] for game in games])
    places = np.array([game.places for game in games], float)
    faulted = np.zeros_like(places)
    for index, game in enumerate(games):
        if game.faulted:
            faulted[index, list(game.faulted)] = 1
            places[index, list(game.absent)] = np.nan
    return np.take_along_axis(places, seats, 1), np.take_along_axis(faulted, seats, 1)


def _forms(games: Sequence[Outcome], places: Floats, faulted: Floats) -> Iterator[Form]:
    halves, met = (amounts.sum(axis=2) for amounts in _compare(places))
    shares = np.where(met > 0, halves / (2 * np.maximum(met, 1)), (1 - faulted) / 2).sum(axis=0)
    everyone = np.array([game.places for game in games])
    best = everyone.min(axis=1, keepdims=True)
    wins = ((places == best) * (1 - faulted) / (everyone == best).sum(axis=1, keepdims=True)).sum(axis=0)
    deals = len(games) // len(games[0].seats)
    for share, won, faults in zip(shares.tolist(), wins.tolist(), faulted.sum(axis=0).tolist(), strict=True):
        yield Form(deals, len(games), share, won, int(faults))
