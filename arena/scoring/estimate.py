"""Ratings with their errors, and the one test of whether two bots can be told apart.

Every interval, "≈", headline and verdict under the rule of ratings comes from an `Estimate`.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from arena.scoring.comparisons import Floats, Ints
from arena.scoring.student import t_95

ENDLESS = 10**9  # degrees of freedom at which Student's t is the normal distribution

# Rounding hides the last bits, which depend on how the bots are numbered.
DECIMALS = 3
_CELLS_AT_ONCE = 1 << 19  # of a table of all pairs


class Order:
    """A table's bots, from the top."""

    def __init__(self, bots: Sequence[int]) -> None:
        self.bots, self.positions = bots, {bot: position for position, bot in enumerate(bots)}


class Rivals(Sequence[int]):
    """Some bots of a table, in its order. They are kept as runs, as in a large field they are thousands."""

    __slots__ = ("_order", "edges")

    def __init__(self, order: Order, edges: Sequence[int]) -> None:
        """`edges` are the positions at which each run starts and stops."""
        self._order, self.edges = order, edges

    def __contains__(self, bot: Any) -> bool:
        return bisect_right(self.edges, self._order.positions.get(bot, -1)) % 2 == 1

    def __iter__(self) -> Iterator[int]:
        runs = map(slice, self.edges[::2], self.edges[1::2])
        return chain.from_iterable(self._order.bots[run] for run in runs)

    def __len__(self) -> int:
        return sum(self.edges[1::2]) - sum(self.edges[::2])

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))


class Rated(NamedTuple):
    rating: float
    low: float
    high: float
    close_to: Rivals


@dataclass(frozen=True, eq=False)
class Estimate:
    """The ratings of some bots, in Elo. The arrays, and any indexes, are in the order of `bots`."""

    bots: Sequence[int]
    ratings: Floats
    variances: Floats
    freedom: Floats  # the degrees of freedom of each variance
    gap_variances: Callable[[Ints, Ints], Floats]  # between each of some bots and each of some others
    comparisons: float = 0  # the most that any bot had in the division: one for each rival in each game

    @cached_property
    def criticals(self) -> Floats:
        """How many standard errors each interval reaches."""
        return np.array([t_95(round(each)) for each in np.clip(self.freedom, 1, ENDLESS).tolist()])

    @cached_property
    def margins(self) -> Floats:
        """Half the width of each 95% interval."""
        return self.criticals * np.sqrt(self.variances)

    @cached_property
    def order(self) -> Ints:
        """The indexes, from the highest rating."""
        return np.argsort(-self.ratings.round(DECIMALS), kind="stable")

    def gaps(self, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        """Return the size of each gap, and half the width of its 95% interval, which a clear gap exceeds.

        That width is the two bots' margins, added as far as their errors are opposed. So bots whose intervals
        do not overlap are always told apart.
        """
        critical, scaled = self.criticals, self.criticals * self.variances
        squares = np.outer(critical[rows], critical[columns]) * self.gap_variances(rows, columns)
        squares += (critical[rows, None] - critical[columns]) * (scaled[rows, None] - scaled[columns])
        ratings = self.ratings.round(DECIMALS)
        return np.abs(ratings[rows, None] - ratings[columns]), np.sqrt(np.maximum(squares, 0))

    def rated(self) -> dict[int, Rated]:
        """Each bot's figures, from the highest rating."""
        order = Order([self.bots[index] for index in self.order.tolist()])
        ratings, margins, rivals = self.ratings.round(DECIMALS)[self.order], self.margins[self.order], []
        for positions in in_blocks(len(self.bots)):
            # Only bots whose intervals overlap can be close, and in a large field that leaves out most.
            close = np.abs(ratings[positions, None] - ratings) <= margins[positions, None] + margins
            near = np.flatnonzero(close.any(axis=0))
            sizes, reaches = self.gaps(self.order[positions], self.order[near])
            close[:, near] &= sizes <= reaches
            close[np.arange(len(positions)), positions] = False
            edges = np.diff(close, prepend=False, append=False)
            rivals += [Rivals(order, np.flatnonzero(row).tolist()) for row in edges]
        figures = np.column_stack([self.ratings, self.ratings - self.margins, self.ratings + self.margins])
        return {
            bot: Rated(rating, low, high, close_to)
            for bot, (rating, low, high), close_to in zip(
                order.bots, figures[self.order].round(DECIMALS).tolist(), rivals, strict=True
            )
        }


def in_blocks(size: int) -> list[Ints]:
    """Cut the rows of a table of all pairs into blocks that take little memory."""
    step = max(1, _CELLS_AT_ONCE // max(size, 1))
    return [np.arange(start, min(start + step, size)) for start in range(0, size, step)]
