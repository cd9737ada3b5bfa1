"""Swiss tables of three seats or more, by annealing. A bot is its position in the standings.

The aim is the fewest repeated meetings, and then the least spread of points within tables.
"""

from collections.abc import Sequence
from math import fsum, log
from random import Random

from arena.schedule.chance import below

# How much the spread counts against one repeat. Each is tried only if the one before it left repeats.
_SPREAD_WEIGHTS = (1.0, 0.1, 0.0)
_HOT, _COLD = 0.4, 0.04
_STEPS_PER_BOT = 150
_LEAST_STEPS = 6_000

Tables = list[list[int]]


def group(levels: Sequence[float], met: Sequence[Sequence[int]], count: int, rng: Random) -> Tables:
    """`count` tables whose sizes differ by at most one."""
    size, larger = divmod(len(levels), count)
    starts = [table * size + min(table, larger) for table in range(count + 1)]
    best = [list(range(starts[table], starts[table + 1])) for table in range(count)]
    # A slight tilt keeps bots of equal points near their Buchholz order.
    search = _Search([level - 0.01 * bot / len(levels) for bot, level in enumerate(levels)], met, rng)
    for weight in _SPREAD_WEIGHTS:
        if search.repeats(best) == 0:
            break
        loosened = search.anneal(best, repeat_cost=1.0, spread_cost=weight)
        # Now draw the points together again, at a price for repeats that no gain in spread can meet.
        tightened = search.anneal(loosened, repeat_cost=1e9, spread_cost=100.0)
        best = min(best, tightened, key=lambda tables: (search.repeats(tables), search.spread(tables)))
    return best


class _Search:
    def __init__(self, levels: Sequence[float], met: Sequence[Sequence[int]], rng: Random) -> None:
        self.levels = levels
        self.met = met
        self.rng = rng

    def repeats(self, tables: Tables) -> int:
        return sum(self.met[one][other] for table in tables for one in table for other in table) // 2

    def spread(self, tables: Tables) -> float:
        """The squared distances of bots' points from their tables' means, less a constant."""
        return -fsum(self._total(table) ** 2 / len(table) for table in tables)

    def _total(self, table: list[int]) -> float:
        return fsum(self.levels[bot] for bot in table)

    def anneal(self, start: Tables, repeat_cost: float, spread_cost: float) -> Tables:
        """Swap bots between tables, ever less willing to accept a swap that makes matters worse."""
        levels, met, rng = self.levels, self.met, self.rng
        field = len(levels)
        tables = [list(table) for table in start]
        totals = [self._total(table) for table in tables]
        table_of = {bot: number for number, table in enumerate(tables) for bot in table}
        steps = max(_LEAST_STEPS, _STEPS_PER_BOT * field)
        for step in range(steps):
            one = below(field, rng)
            # Mostly a neighbour in the standings, as far swaps are seldom of use in a large field.
            other = (one + 1 + int((field - 1) * rng.random() ** 3)) % field
            here, there = table_of[one], table_of[other]
            if here == there:
                continue
            repeats = -2 * met[one][other]
            for bot in tables[here]:
                repeats += met[other][bot] - met[one][bot]
            for bot in tables[there]:
                repeats += met[one][bot] - met[other][bot]
            moved = levels[other] - levels[one]
            spread = moved * (
                (2 * totals[there] - moved) / len(tables[there])
                - (2 * totals[here] + moved) / len(tables[here])
            )
            temperature = _HOT + (_COLD - _HOT) * step / steps
            if repeat_cost * repeats + spread_cost * spread <= -temperature * log(1 - rng.random()):
                tables[here][tables[here].index(one)] = other
                tables[there][tables[there].index(other)] = one
                table_of[one], table_of[other] = there, here
                totals[here] += moved
                totals[there] -= moved
        return tables
