"""Games that a stopped bot never played, and games that a bot faulted in."""

import pytest

from arena.schedule import Seating
from arena.scoring import Outcome, score_division, swiss_points
from tests.scoring.simulated import by_bot, dice, played, stream


def without(game, bot, absent=True):
    """The game with that bot placed last for a fault."""
    if bot not in game.seats:
        return game
    seat = game.seats.index(bot)
    order = [99 if at == seat else place for at, place in enumerate(game.places)]
    places = tuple(1 + sum(other < own for other in order) for own in order)
    return game._replace(places=places, faulted=(seat,), absent=(seat,) if absent else ())


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_forfeits_count_for_nobody(seats):
    games = list(stream(played(range(5), seats, 40, dice(3, skill=0))))
    late = [game.table > 1 and 0 in game.seats for game in games]
    forfeited = [without(game, 0) if gone else game for game, gone in zip(games, late, strict=True)]
    replaced = [
        game._replace(seats=tuple(bot or None for bot in game.seats)) if gone else game
        for game, gone in zip(games, late, strict=True)
    ]
    found, expected = score_division(forfeited, range(5)), score_division(replaced, range(5))
    assert [(r.bot, r.points, r.rating, r.low, r.close_to) for r in found.rows] == [
        (r.bot, r.points, r.rating, r.low, r.close_to) for r in expected.rows
    ]
    assert found.head_to_head == expected.head_to_head
    assert by_bot(found)[0].faults == sum(late)


def test_a_deal_that_was_forfeited_in_only_one_rotation_counts_the_other():
    games = [Outcome(1, 1, 1, (0, 1), (1, 2), ()), Outcome(1, 1, 1, (1, 0), (1, 2), (1,), (1,))]
    rows = score_division(games, [0, 1]).rows
    assert [(row.bot, row.points, row.games, row.wins) for row in rows] == [(0, 1, 2, 1), (1, 0, 2, 0)]


def test_a_bot_that_failed_until_it_was_stopped_is_left_out_of_its_rivals_figures():
    games = list(stream(played(range(4), 2, 30, dice(4))))
    stopped = [without(game, 0, absent=game.table > 1 or game.deal > 4) for game in games]
    *rivals, last = score_division(stopped, range(4)).rows
    alone = score_division([game for game in games if 0 not in game.seats], [1, 2, 3]).rows
    assert [(r.bot, r.points, r.rating) for r in rivals] == [(r.bot, r.points, r.rating) for r in alone]
    assert [r.high for r in rivals] == pytest.approx([r.high for r in alone], abs=0.01)
    assert (last.bot, last.benched, last.rating, last.points) == (0, True, None, 0)


def test_nobody_wins_a_game_in_which_everybody_faulted():
    score = score_division([Outcome(1, 1, 1, (0, 1), (1, 1), (0, 1))], [0, 1])
    assert ([row.wins for row in score.rows], score.seat_wins) == ([0, 0], ())


def test_a_swiss_table_goes_by_the_games_that_were_played():
    games = [
        Outcome(1, 1, 1, (0, 1), (1, 2), ()),
        Outcome(1, 1, 2, (0, 1), (2, 1), (0,), (0,)),
        Outcome(1, 1, 3, (0, 1), (2, 1), (0,), (0,)),
        Outcome(1, 2, 1, (2, 3), (2, 1), (0,), (0,)),
    ]
    rounds = [Seating(((0, 1), (2, 3)), None)]
    assert swiss_points(games, range(4), rounds)[0] == {0: 1, 1: 0, 2: 0, 3: 1}
    half_played = score_division(games, range(4), rounds=rounds, table_games=3)
    assert half_played.round_points == {(1, 0): 1, (1, 1): 0}
