"""Swiss rounds: bots of like points sit together, and meet again as seldom as they can."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import ceil
from random import Random

from arena.schedule.annealing import group
from arena.schedule.matching import pair


@dataclass(frozen=True)
class Seating:
    tables: tuple[tuple[int, ...], ...]
    bye: int | None


def swiss_table_count(field: int, seats: int) -> int:
    """The tables in each round. An odd bot out gets a bye at two seats; at more, stand-ins fill up."""
    return field // 2 if seats == 2 else ceil(field / seats)


def default_rounds(field: int, seats: int) -> int:
    """Two more than a knockout would take, unless fewer would let every bot meet every other."""
    if field <= seats:
        return 1
    knockout = (field - 1).bit_length()
    to_meet_all = ceil((field - 1) / (seats - 1))
    return max(3, min(knockout + 2, to_meet_all))


def swiss_round(
    bots: Sequence[int],
    seats: int,
    points: Mapping[int, float],
    buchholz: Mapping[int, float],
    earlier: Sequence[Seating],
    seed: bytes,
) -> Seating:
    """The next round, leaders' table first. The seed orders bots that are level on points and Buchholz."""
    rng = Random(int.from_bytes(seed + len(earlier).to_bytes(4)))
    lots = {bot: rng.random() for bot in sorted(bots)}
    ranked = sorted(bots, key=lambda bot: (-points.get(bot, 0), -buchholz.get(bot, 0), lots[bot]))

    # From here on, a bot is known by its position in the standings.
    levels = [points.get(bot, 0.0) for bot in ranked]
    met = _meetings(ranked, earlier)
    bye = None
    if seats == 2:
        tables, bye = pair(levels, met, _due_a_bye(ranked, earlier))
    else:
        tables = group(levels, met, swiss_table_count(len(ranked), seats), rng)
    return Seating(
        tuple(tuple(ranked[position] for position in table) for table in sorted(map(sorted, tables))),
        None if bye is None else ranked[bye],
    )


def _meetings(ranked: Sequence[int], earlier: Sequence[Seating]) -> list[list[int]]:
    positions = {bot: position for position, bot in enumerate(ranked)}
    met = [[0] * len(ranked) for _ in ranked]
    for played in earlier:
        for table in played.tables:
            for one, other in permutations([positions[bot] for bot in table if bot in positions], 2):
                met[one][other] += 1
    return met


def _due_a_bye(ranked: Sequence[int], earlier: Sequence[Seating]) -> list[int]:
    if len(ranked) % 2 == 0:
        return []
    byes = Counter(played.bye for played in earlier)
    fewest = min(byes[bot] for bot in ranked)
    return [position for position, bot in enumerate(ranked) if byes[bot] == fewest]
