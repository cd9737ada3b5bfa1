"""Running sums for a division that keeps growing, from which it can be rated without reading its games."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.engine.record import Outcome
from arena.scoring.comparisons import STAND_IN, Comparisons, Floats, Ints, Mask, in_chunks, is_benched

_MOST_UNSORTED, _READ_AT_ONCE = 20_000, 50_000  # pairs


class Pair(NamedTuple):
    """What two bots did when they met. `one` has the lower number."""

    one: int
    other: int
    games: int
    halves: int  # for `one`: 2 for each game that it finished ahead, and 1 for a tie
    tables: int
    scatter: float  # how much their scores varied against each other, from deal to deal at one table


@dataclass(slots=True)
class Totals:
    """What one bot did."""

    deals: int = 0
    games: int = 0
    wins: float = 0.0
    faults: int = 0
    forfeits: int = 0  # they count among its games and faults too
    seconds: float = 0.0  # that the referee waited for it

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))

    @property
    def is_benched(self) -> bool:
        return bool(is_benched(self.games, self.faults, self.forfeits))


class PairSums:
    """Sums of `Pair`s. It grows by 28 bytes for each pair that has met, and not with their games.

    All but the newest are kept in order, and found by bisection: a dict of millions would take gigabytes.
    """

    def __init__(self, pairs: Iterable[Sequence[float]] = ()) -> None:
        """Start from sums that name each pair once."""
        counts, scatter, stream = [np.zeros((5, 0), np.int32)], [np.zeros(0)], iter(pairs)
        while len(some := np.fromiter(chain.from_iterable(islice(stream, _READ_AT_ONCE)), float)):
            columns = some.reshape(-1, len(Pair._fields)).T
            counts.append(columns[:-1].astype(np.int32))
            scatter.append(columns[-1].copy())
        self._counts, self._scatter = np.concatenate(counts, axis=1), np.concatenate(scatter)
        self._size = len(self._scatter)
        self._sort()

    def __len__(self) -> int:
        return self._size

    @property
    def counts(self) -> NDArray[np.int32]:
        """A row for each field of `Pair` but the last, and a column for each pair."""
        return self._counts[:, : self._size]

    @property
    def scatter(self) -> Floats:
        return self._scatter[: self._size]

    @property
    def rows(self) -> Floats:
        """A copy of the pairs in order, with the columns of `Pair`."""
        self._sort()
        return np.column_stack([*self.counts, self.scatter])

    def add(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            slot = self._slot(pair.one, pair.other)
            self._counts[2:, slot] += pair[2:-1]
            self._scatter[slot] += pair.scatter
        if len(self._newest) > _MOST_UNSORTED:
            self._sort()

    def _sort(self) -> None:
        order = (self.counts[0].astype(np.int64) << 32 | self.counts[1]).argsort(kind="stable")
        self._counts, self._scatter = self.counts.take(order, axis=1), self.scatter[order]
        self._newest: dict[tuple[int, int], int] = {}  # slots

    def _slot(self, one: int, other: int) -> int:
        ones, others = self._counts[:2, : self._size - len(self._newest)]
        start, stop = ones.searchsorted(np.array([one, one + 1], np.int32))
        slot = int(start + others[start:stop].searchsorted(np.int32(other)))
        if slot < stop and others[slot] == other:
            return slot
        if (one, other) not in self._newest:
            if self._size == len(self._scatter):
                room = 0, min(self._size + 16, _MOST_UNSORTED)
                self._counts, self._scatter = (
                    np.pad(self._counts, ((0, 0), room)),
                    np.pad(self._scatter, room),
                )
            self._counts[:2, self._size] = one, other
            self._newest[one, other] = self._size
            self._size += 1
        return self._newest[one, other]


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
