"""One pass over a division's games, keeping only sums.

Every sum is an integer, so the order of the games cannot change it. A placing against one opponent counts in
*halves*: 2 for finishing ahead and 1 for a tie. A bot is known by its index in the field, and the index after
the last bot's means nobody: a stand-in.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.engine.record import Outcome

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_BATCH_GAMES = 1024


class Tally:
    """Sums by bot and seat, and by table."""

    def __init__(self, games: Iterable[Outcome], bots: Sequence[int], benched: Collection[int] = ()) -> None:
        self.nobody = len(bots)
        self.in_fit = np.array([bot not in benched for bot in bots] + [False])
        self._indexes: dict[int | None, int] = {bot: index for index, bot in enumerate(bots)}
        self._indexes[None] = self.nobody
        self._slots: dict[tuple[int, ...], int] = {}
        self._clear(seats=0)
        for batch, starts in _batches(games):
            if not self._slots:
                self._clear(seats=len(batch[0].seats))
            self._add(batch, starts)
        # A fixed order of tables, so that later sums of floats do not depend on the stream's order either.
        self.tables: NDArray[np.void] = self.tables[[self._slots[key] for key in sorted(self._slots)]]

    def _clear(self, seats: int) -> None:
        self.whole = 2 * lcm(*range(1, seats + 1))  # In these units, any share or shared win is an integer.
        self.games, self.shares, self.wins = np.zeros((3, self.nobody + 1, seats), np.int64)
        self.faults = np.zeros(self.nobody + 1, np.int64)
        shapes = {
            "swiss_round": (),
            "members": (seats,),
            "deals": (),
            "games": (),
            "halves": (seats, seats),  # What each member took from each other.
            # The intervals need products, deal by deal, of its number of games and of each member's score:
            # the halves that it took from bots in the fit.
            "games_squared": (),
            "score_by_games": (seats,),
            "score_by_score": (seats, seats),
        }
        self.tables = np.zeros(0, [(name, np.int64, shape) for name, shape in shapes.items()])

    def _add(self, games: list[Outcome], starts: list[int]) -> None:
        indexes = self._indexes
        bots = np.array([indexes[bot] for game in games for bot in game.seats]).reshape(len(games), -1)
        places = np.array([place for game in games for place in game.places]).reshape(bots.shape)
        for game in games:
            for seat in game.faulted:
                self.faults[indexes[game.seats[seat]]] += 1

        # Put each game's columns in order of bot, so that all the games of a table line up.
        seats = bots.argsort(axis=1)
        bots, places = np.take_along_axis(bots, seats, 1), np.take_along_axis(places, seats, 1)
        halves = (1 + np.sign(places[:, None, :] - places[:, :, None])) * opponents(bots != self.nobody)
        self._add_by_seat(bots, seats, places, halves)
        self._add_by_table(
            [games[start].swiss_round for start in starts],
            bots[starts],
            np.diff([*starts, len(games)]),
            np.add.reduceat(halves, starts),
        )

    def _add_by_seat(self, bots: Ints, seats: Ints, places: Ints, halves: Ints) -> None:
        others = (bots != self.nobody).sum(axis=1, keepdims=True) - 1
        taken = halves.sum(axis=2) * self.whole // (2 * np.maximum(others, 1))
        first = places == places.min(axis=1, keepdims=True)
        np.add.at(self.games, (bots, seats), 1)
        np.add.at(self.shares, (bots, seats), np.where(others > 0, taken, self.whole // 2))
        np.add.at(self.wins, (bots, seats), first * self.whole // first.sum(axis=1, keepdims=True))

    def _add_by_table(self, swiss_rounds: list[int], members: Ints, games: Ints, halves: Ints) -> None:
        """Each argument has one entry for each deal."""
        keys = np.column_stack([swiss_rounds, members]).tolist()
        slots = np.array([self._slots.setdefault(tuple(key), len(self._slots)) for key in keys])
        if len(self._slots) > len(self.tables):
            self.tables = np.concatenate([self.tables, np.zeros(len(self._slots), self.tables.dtype)])
        self.tables["swiss_round"][slots] = swiss_rounds
        self.tables["members"][slots] = members
        score = (halves * opponents(self.in_fit[members])).sum(axis=2)
        sums: dict[str, Ints | int] = {
            "deals": 1,
            "games": games,
            "halves": halves,
            "games_squared": games**2,
            "score_by_games": score * games[:, None],
            "score_by_score": score[:, :, None] * score[:, None, :],
        }
        for name, amount in sums.items():
            np.add.at(self.tables[name], slots, amount)

    def by_bot(self, amounts: NDArray[Any]) -> NDArray[Any]:
        """Add up amounts given by table and member."""
        totals = np.zeros(self.nobody + 1, amounts.dtype)
        members = self.tables["members"]
        np.add.at(totals, members, np.broadcast_to(amounts, members.shape))
        return totals[:-1]

    def by_pair(self, amounts: NDArray[Any]) -> NDArray[Any]:
        """Add up amounts given by table, member and member."""
        totals = np.zeros((self.nobody + 1, self.nobody + 1), amounts.dtype)
        members = self.tables["members"]
        np.add.at(totals, (members[:, :, None], members[:, None, :]), amounts)
        return totals[:-1, :-1]


def opponents(counted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each row of seats, which pairs of different seats both count."""
    return counted[:, :, None] & counted[:, None, :] & ~np.eye(counted.shape[1], dtype=bool)


def _batches(games: Iterable[Outcome]) -> Iterator[tuple[list[Outcome], list[int]]]:
    """Runs of whole deals, long enough for NumPy to pay off, with the index at which each deal starts."""
    batch: list[Outcome] = []
    starts: list[int] = []
    deal = None
    for game in games:
        if game[:3] != deal:
            deal = game[:3]
            if len(batch) >= _BATCH_GAMES:
                yield batch, starts
                batch, starts = [], []
            starts.append(len(batch))
        batch.append(game)
    if batch:
        yield batch, starts
