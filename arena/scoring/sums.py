"""Running sums for a division that keeps growing, from which it can be rated without reading its games."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from arena.engine.record import Outcome
from arena.scoring.comparisons import STAND_IN, Comparisons, Floats, Ints, Mask, in_chunks, is_benched


class Pair(NamedTuple):
    """What two bots did when they met. `one` has the lower number."""

    one: int
    other: int
    games: int
    halves: int  # for `one`: 2 for each game that it finished ahead, and 1 for a tie
    tables: int
    scatter: float  # how much their scores varied against each other, from deal to deal at one table


@dataclass
class Totals:
    """What one bot did."""

    deals: int = 0
    games: int = 0
    wins: float = 0.0
    faults: int = 0
    forfeits: int = 0  # they count among its games and faults too
    seconds: float = 0.0  # that the referee waited for it

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(**{name: amount + getattr(other, name) for name, amount in vars(self).items()})

    @property
    def is_benched(self) -> bool:
        return bool(is_benched(self.games, self.faults, self.forfeits))


class PairSums:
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


def sum_up(outcomes: Iterable[Outcome]) -> tuple[list[Pair], dict[int, Totals]]:
    """Sum games that are given in schedule order. A pair comes once for each table that it shared."""
    pairs: list[Pair] = []
    totals: dict[int, Totals] = defaultdict(Totals)
    by_table = (list(table) for _, table in groupby(outcomes, lambda game: game.deal_id[:2]))
    for games, tables in in_chunks(by_table):
        compared = Comparisons(games)
        opens_deal = np.array(
            [not at or game.deal_id != games[at - 1].deal_id for at, game in enumerate(games)]
        )
        pairs += sum_pairs(compared.bots, compared.halves, compared.met, tables, np.flatnonzero(opens_deal))

        wins = compared.won / np.maximum(compared.won.sum(axis=1, keepdims=True), 1)
        amounts = np.broadcast_arrays(opens_deal[:, None], 1, wins, compared.faulted, compared.forfeited)
        bots, which = np.unique(compared.bots.ravel(), return_inverse=True)
        sums = (np.bincount(which, each.ravel()).tolist() for each in amounts)
        for bot, deals, played, won, faults, forfeits in zip(bots.tolist(), *sums, strict=True):
            if bot != STAND_IN:
                totals[bot] += Totals(int(deals), int(played), won, int(faults), int(forfeits))
    return pairs, dict(totals)


def sum_pairs(bots: Ints, halves: Ints, met: Mask, tables: Sequence[int], deals: Ints) -> list[Pair]:
    """Sum the arrays of `Comparisons`, given the games at which each table and each deal starts."""
    taken_by_deal, met_by_deal = (np.add.reduceat(each, deals, dtype=float) for each in (halves, met))
    first_deals = np.searchsorted(deals, tables)
    taken, games = np.add.reduceat(taken_by_deal, first_deals), np.add.reduceat(met_by_deal, first_deals)
    # Measured from the table's own averages, the surprises need no ratings, and so never go stale.
    averages = np.repeat(taken / np.maximum(games, 1), np.diff([*first_deals, len(deals)]), axis=0)
    surprises = (taken_by_deal - met_by_deal * averages).sum(axis=2) / 2
    scatter = -np.add.reduceat(surprises[:, :, None] * surprises[:, None, :], first_deals)

    at = table, one, other = np.nonzero(np.triu(games))
    seated = bots[list(tables)]
    counts = seated[table, one], seated[table, other], games[at], taken[at], np.ones(len(table))
    return list(map(Pair, *(each.astype(int).tolist() for each in counts), scatter[at].tolist()))
