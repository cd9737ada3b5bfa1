"""One pass over a division's games, keeping the sums by table that errors by deal need.

Every sum is an integer, so the order of the games cannot change it. A bot is known by its index in the field,
and the index after the last bot's means nobody: a stand-in, or a bot that forfeited the game.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.engine.record import Outcome
from arena.scoring.comparisons import Comparisons, Ints, Mask, deals_of, in_chunks, is_benched, opponents


class Tally:
    """Sums by bot and seat, and by table. A table has one record for each set of bots that were present."""

    def __init__(self, games: Iterable[Outcome], bots: Sequence[int], benched: Collection[int] = ()) -> None:
        """`bots` must be in rising order."""
        self.nobody = len(bots)
        # The opponents that count in a table's `score_` sums, which is settled before any game is read.
        self.in_scores = np.array([bot not in benched for bot in bots] + [False])
        self._bots = np.array(bots, np.int64)
        self._slots: dict[tuple[int, ...], int] = {}
        self._clear(seats=0)
        for chunk, starts in in_chunks(_deals(games)):
            if not self._slots:
                self._clear(seats=len(chunk[0].seats))
            self._add(chunk, starts)
        # A fixed order of tables, so that later sums of floats do not depend on the stream's order either.
        self.tables: NDArray[np.void] = self.tables[[self._slots[key] for key in sorted(self._slots)]]
        self.in_fit = self.in_scores & ~is_benched(self.games.sum(axis=1), self.faults, self.forfeits)

    def _clear(self, seats: int) -> None:
        self.whole = 2 * lcm(*range(1, seats + 1))  # In these units, any share or shared win is an integer.
        self.games, self.contests, self.shares, self.wins = np.zeros((4, self.nobody + 1, seats), np.int64)
        self.faults, self.forfeits = np.zeros((2, self.nobody + 1), np.int64)
        shapes = {
            "swiss_round": (),
            "seated": (seats,),
            "members": (seats,),  # Those seated, with nobody in place of the absent.
            "deals": (),
            "games": (),
            "halves": (seats, seats),  # What each member took from each other.
            # The intervals need products, deal by deal, of its number of games and of each member's score:
            # the halves that it took from the bots of `in_scores`.
            "games_squared": (),
            "score_by_games": (seats,),
            "score_by_score": (seats, seats),
        }
        self.tables = np.zeros(0, [(name, np.int64, shape) for name, shape in shapes.items()])

    def _add(self, games: list[Outcome], starts: list[int]) -> None:
        compared = Comparisons(games)
        bots, halves = self._bots.searchsorted(compared.bots), compared.halves
        np.add.at(self.faults, bots[compared.faulted], 1)
        np.add.at(self.forfeits, bots[compared.forfeited], 1)
        members = np.where(compared.forfeited, self.nobody, bots)
        self._add_by_seat((bots, compared.seats), compared.won, compared.met.sum(axis=2), halves.sum(axis=2))
        self._add_by_table(
            [games[start].swiss_round for start in starts],
            bots[starts],
            members[starts],
            np.diff([*starts, len(games)]),
            np.add.reduceat(halves, starts),
        )

    def _add_by_seat(self, at: tuple[Ints, Ints], won: Mask, rivals: Ints, halves: Ints) -> None:
        np.add.at(self.games, at, 1)
        np.add.at(self.contests, at, np.minimum(rivals, 1))
        np.add.at(self.shares, at, self._in_units(halves, rivals))
        np.add.at(self.wins, at, won * self.whole // np.maximum(won.sum(axis=1, keepdims=True), 1))

    def _in_units(self, halves: Ints, rivals: Ints) -> Ints:
        """The share that so many halves are, when taken from so many rivals."""
        units: Ints = halves * self.whole // (2 * np.maximum(rivals, 1))
        return units

    def _add_by_table(
        self, swiss_rounds: list[int], seated: Ints, members: Ints, games: Ints, halves: Ints
    ) -> None:
        """Each argument has one entry for each deal."""
        keys = np.column_stack([swiss_rounds, seated, members]).tolist()
        slots = np.array([self._slots.setdefault(tuple(key), len(self._slots)) for key in keys])
        if len(self._slots) > len(self.tables):
            self.tables = np.concatenate([self.tables, np.zeros(len(self._slots), self.tables.dtype)])
        self.tables["swiss_round"][slots] = swiss_rounds
        self.tables["seated"][slots] = seated
        self.tables["members"][slots] = members
        score = (halves * opponents(self.in_scores[members])).sum(axis=2)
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

    def mean_shares(self) -> list[float | None]:
        """Each bot's mean share against the bots in the fit, or None if it has met none of them."""
        members = self.tables["members"]
        counted = opponents(members != self.nobody) & self.in_fit[members][:, None, :]
        rivals = counted.sum(axis=2)
        shares = self.by_bot(self._in_units((self.tables["halves"] * counted).sum(axis=2), rivals))
        games = self.by_bot(self.tables["games"][:, None] * (rivals > 0))
        return [
            share / (self.whole * count) if count else None
            for share, count in zip(shares.tolist(), games.tolist(), strict=True)
        ]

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


def _deals(games: Iterable[Outcome]) -> Iterator[list[Outcome]]:
    """The games of each deal. If a bot was absent from only some of them, those count as a deal apart."""
    for deal in deals_of(games):
        if any(game.absent for game in deal):
            yield from (list(part) for _, part in groupby(sorted(deal, key=_absentees), _absentees))
        else:
            yield deal


def _absentees(game: Outcome) -> list[int]:
    return sorted(bot for seat in game.absent if (bot := game.seats[seat]) is not None)
