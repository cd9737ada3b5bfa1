"""Round robin: every group while that is affordable, and otherwise a cyclic design.

A cyclic design stands the bots in a ring and moves a few base tables all the way round it. Every bot then
plays equally often, and two bots meet as often as the gap between them occurs in the base tables. So only
the gaps need balancing, which is a far smaller search than one over all pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil, comb
from random import Random

from arena.schedule.chance import below

AFFORDABLE_TABLES = 300

_MEETING_SPREAD = 2
_MOVES = 150


@dataclass(frozen=True)
class Design:
    name: str
    tables: tuple[tuple[int, ...], ...]


def round_robin(bots: Sequence[int], seats: int) -> Design:
    """Tables at which every bot plays equally often and every pair meets."""
    field = len(bots)
    if field <= seats:
        return Design("every group", (tuple(bots),))
    if seats == 2 or comb(field, seats) <= AFFORDABLE_TABLES:
        return Design("every group", tuple(combinations(bots, seats)))
    tables = (
        tuple(bots[(spot + shift) % field] for spot in base)
        for base in _base_tables(field, seats)
        for shift in range(field)
    )
    return Design("balanced design", tuple(tables))


def _base_tables(field: int, seats: int) -> list[list[int]]:
    """Start with the fewest that could hold every gap, and add more until the gaps are balanced."""
    ring = _Ring(field, seats)
    for _ in range(ceil((field - 1) / (seats * (seats - 1)))):
        ring.add_base()
    while not ring.balance():
        ring.add_base()
    return ring.bases


class _Ring:
    """Base tables, and how often they make two bots meet for each gap between them."""

    def __init__(self, field: int, seats: int) -> None:
        self.field = field
        self.seats = seats
        self.bases: list[list[int]] = []
        self.meetings = [0] * field
        self.rng = Random(0)

    def add_base(self) -> None:
        base: list[int] = []
        for _ in range(self.seats):
            self._fill(base)
        self.bases.append(base)

    def balance(self) -> bool:
        """Move members to better spots for a while, and say whether that was enough."""
        for _ in range(_MOVES):
            fewest, most = min(self.meetings[1:]), max(self.meetings[1:])
            if fewest > 0 and most - fewest <= _MEETING_SPREAD:
                return True
            base = self.bases[below(len(self.bases), self.rng)]
            self._count(base.pop(below(self.seats, self.rng)), base, -1)
            self._fill(base)
        return False

    def _fill(self, base: list[int]) -> None:
        """Add the spot that keeps the sum of squared meetings least."""
        field, meetings = self.field, self.meetings
        costs = [0.0] * field
        for other in base:
            turned = meetings[field - other :] + meetings[: field - other]
            costs = [cost + met for cost, met in zip(costs, turned, strict=True)]
        # A spot midway between two members, or opposite one, uses the same gap twice.
        for one in base:
            for other in base:
                for twice in (one + other, one + other + field):
                    if twice % 2 == 0:
                        costs[twice // 2 % field] += 0.5
        free = [spot for spot in range(field) if spot not in base]
        least = min(costs[spot] for spot in free)
        best = [spot for spot in free if costs[spot] == least]
        spot = best[below(len(best), self.rng)]
        self._count(spot, base, +1)
        base.append(spot)

    def _count(self, spot: int, base: list[int], change: int) -> None:
        for other in base:
            self.meetings[(spot - other) % self.field] += change
            self.meetings[(other - spot) % self.field] += change
