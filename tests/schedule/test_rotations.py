from collections import Counter
from itertools import permutations

import pytest

from arena.schedule import seating


def neighbours(table, seats, deals):
    circles = [seating(table, seats, deal, 0) for deal in deals]
    return Counter((circle[seat - 1], circle[seat]) for circle in circles for seat in range(seats))


def cycle_length(seats):
    return seats - 1 if seats % 2 else 2 * (seats - 1)


@pytest.mark.parametrize("seats", range(2, 13))
def test_each_bot_holds_each_seat_once_a_deal(seats):
    for entrants in range(2, seats + 1):
        table = range(10, 10 + entrants)
        expected = Counter([*table, *[None] * (seats - entrants)])
        for deal in (1, 2, 999):
            games = [seating(table, seats, deal, rotation) for rotation in range(seats)]
            assert all(Counter(game) == expected for game in games)
            assert all(Counter(seat) == expected for seat in zip(*games, strict=True))


@pytest.mark.parametrize("seats", range(2, 13))
def test_everyone_follows_everyone_equally_over_a_cycle(seats):
    length = cycle_length(seats)
    for first in (1, 1 + length):
        followed = neighbours(range(seats), seats, range(first, first + length))
        assert followed == dict.fromkeys(permutations(range(seats), 2), length // (seats - 1))


def test_stand_ins_move_too():
    followed = neighbours((7, 9), 4, range(1, 7))
    assert followed[7, 9] == followed[9, 7] == 2
    assert followed[7, None] == followed[9, None] == 4


def test_every_order_of_five_turns_up():
    games = {seating(range(5), 5, deal, rotation) for deal in range(1, 245) for rotation in range(5)}
    assert len(games) == 120


@pytest.mark.parametrize(("table", "rotation"), [((1, 2, 3), 0), ((1, 2), 2), ((1, 2), -1)])
def test_an_impossible_seating_is_refused(table, rotation):
    with pytest.raises(ValueError, match="cannot seat"):
        seating(table, 2, 1, rotation)
