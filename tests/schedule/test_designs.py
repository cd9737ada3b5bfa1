import subprocess
import sys
from collections import Counter
from itertools import combinations
from math import comb

import pytest

from arena.schedule import round_robin, seating


def meetings(tables):
    return Counter(pair for table in tables for pair in combinations(sorted(table), 2))


@pytest.mark.parametrize("seats", range(2, 13))
def test_every_pair_meets_about_equally_and_every_bot_plays_equally(seats):
    for field in [*range(2, 41), 101]:
        bots = range(5, 5 + 3 * field, 3)
        tables = round_robin(bots, seats).tables
        met = meetings(tables)
        assert set(met) == set(combinations(bots, 2))
        assert max(met.values()) - min(met.values()) <= 2
        assert {len(set(table)) for table in tables} == {min(field, seats)}
        assert len(set(Counter(bot for table in tables for bot in table).values())) == 1


@pytest.mark.parametrize("seats", range(2, 13))
def test_every_bot_sits_in_every_seat_equally_often(seats):
    for field in range(2, 41):
        sat = Counter(
            place
            for table in round_robin(range(field), seats).tables
            for rotation in range(seats)
            for place in enumerate(seating(table, seats, field, rotation))
        )
        assert len({sat[seat, bot] for seat in range(seats) for bot in range(field)}) == 1


@pytest.mark.parametrize(("field", "seats"), [(3, 3), (13, 3), (10, 4), (14, 12), (60, 2)])
def test_every_group_plays_while_affordable(field, seats):
    design = round_robin(range(field), seats)
    assert design.name == "every group"
    assert len(set(design.tables)) == len(design.tables) == comb(field, seats)


def test_thirty_bots_at_six_seats_need_sixty_tables():
    design = round_robin(range(30), 6)
    assert (design.name, len(design.tables)) == ("balanced design", 60)


@pytest.mark.slow
def test_a_thousand_bots_all_meet():
    assert len(meetings(round_robin(range(1000), 6).tables)) == comb(1000, 2)


def test_scheduling_loads_no_heavy_library():
    code = "import sys, arena.schedule; print({'numpy', 'networkx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
