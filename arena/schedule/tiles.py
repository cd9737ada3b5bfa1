"""Cutting a large round robin into tiles: groups of tables that share their bots.

A job starts a process for each of its bots. Tables in schedule order, (0, 1), (0, 2), (0, 3) and so on, bring
a new bot with nearly every game. A tile of two blocks of 34 bots holds 1,156 tables for 68 starts.

A stored tournament is cut again when it is resumed, so these cuts must never change.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil, isqrt

Tables = Sequence[Sequence[int]]


def tiled_runs(
    tables: Tables, deals: int, most_games: int, most_bots: int
) -> Iterator[list[tuple[int, int]]]:
    """Every (table, deal), counting from 1, in runs that keep at most `most_bots` processes alive at once."""
    for tile in tiles(tables, deals, most_games, most_bots):
        for first in range(1, deals + 1, most_games):  # more than once only for a tile of one table
            some_deals = range(first, min(first + most_games, deals + 1))
            yield [(index + 1, deal) for index in tile for deal in some_deals]


def tiles(tables: Tables, deals: int, most_games: int, most_bots: int) -> Iterator[list[int]]:
    """Each tile's indexes into `tables`."""
    most_tables = max(1, most_games // deals)
    cut = _pairs_of_blocks if len(tables[0]) == 2 else _dense_groups
    return cut(tables, most_tables, most_bots)


def _pairs_of_blocks(tables: Tables, most_tables: int, most_bots: int) -> Iterator[list[int]]:
    """Split the field into equal blocks, and give each pair of blocks a tile.

    In schedule order a bot of the first block plays all its games in a row, so only the second stays alive.
    """
    bots = sorted({bot for table in tables for bot in table})
    blocks = ceil(len(bots) / max(1, min(isqrt(most_tables), most_bots - 1)))
    block_of = {bot: place * blocks // len(bots) for place, bot in enumerate(bots)}
    found = defaultdict(list)
    for index, (one, other) in enumerate(tables):
        found[frozenset((block_of[one], block_of[other]))].append(index)
    return iter(found.values())


def _dense_groups(tables: Tables, most_tables: int, most_bots: int) -> Iterator[list[int]]:
    """For more seats, where a balanced design spreads each table over many blocks.

    Grow a group of bots, always by the one that completes the most tables, and give it every table it holds.
    """
    left: dict[int, dict[int, None]] = defaultdict(dict)  # each bot's tables that no tile has yet, in order
    for index, table in enumerate(tables):
        for bot in table:
            left[bot][index] = None
    for index, table in enumerate(tables):
        if index in left[table[0]]:
            tile = _grow(table, tables, left, most_tables, most_bots)
            for taken in tile:
                for bot in tables[taken]:
                    del left[bot][taken]
            yield sorted(tile)


def _grow(
    first: Sequence[int], tables: Tables, left: dict[int, dict[int, None]], most_tables: int, most_bots: int
) -> list[int]:
    tile: list[int] = []
    group: set[int] = set()
    lacking: dict[int, int] = {}  # by table: how many of its bots are outside the group
    completes: dict[int, int] = {}  # by bot outside the group: the tables that lack only it
    waiting = list(first)
    while waiting and len(group) + len(waiting) <= max(most_bots, len(first)) and len(tile) < most_tables:
        bot = waiting.pop()
        group.add(bot)
        completes.pop(bot, None)
        for index in left[bot]:
            lacking[index] = count = lacking.get(index, len(tables[index])) - 1
            if count == 0:
                tile.append(index)
            elif count == 1:
                (last,) = (other for other in tables[index] if other not in group)
                completes[last] = completes.get(last, 0) + 1
        if not waiting and completes:
            waiting = [max(completes, key=completes.__getitem__)]
        elif not waiting:
            nearest = min(filter(lacking.get, lacking), key=lacking.__getitem__, default=None)
            waiting = [] if nearest is None else [bot for bot in tables[nearest] if bot not in group]
    return tile[:most_tables]
