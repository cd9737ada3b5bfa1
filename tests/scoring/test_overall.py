"""The overall rating."""

from dataclasses import replace
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from arena.scoring import overall, score_division
from arena.scoring.estimate import Order, Rivals
from benchmarks.intervals import champions_found, overall_counts
from tests.scoring.simulated import by_bot, dice, divisions_of, played, stream


def division(bots, seed=0, seats=2, deals=10, benched=(), score=None):
    return score_division(stream(played(bots, seats, deals, score or dice(seed))), bots, benched=benched)


def test_it_is_the_mean_over_each_card_game_and_then_over_the_card_games():
    one, two, other = (division(range(4), seed) for seed in range(3))
    [table] = overall([("a", one), ("a", two), ("b", other)])
    ratings = [row.rating for row in table.rows]
    assert table.game is None and ratings == sorted(ratings, reverse=True)
    for row in table.rows:
        own = [by_bot(score)[row.bot].rating for score in (one, two, other)]
        assert row.rating == pytest.approx(fmean(own, [1, 1, 2]), abs=0.002)
        shares = [1 / (1 + 10 ** ((it.rating - row.rating) / 400)) for it in table.rows if it is not row]
        assert row.low < row.points == pytest.approx(fmean(shares)) and row.points < row.high


@pytest.mark.parametrize("seed", range(6))
def test_with_one_division_it_is_that_division(seed):
    score = division(range(5), seed, seats=2 + seed % 3, deals=1 + seed)
    assert [
        (row.bot, row.rank, row.rating, row.rating_low, row.rating_high, row.close_to)
        for row in overall([("a", score)])[0].rows
    ] == [(row.bot, row.rank, row.rating, row.low, row.high, row.close_to) for row in score.rows]


def test_only_bots_in_every_division_are_listed_or_else_each_card_game_has_a_table():
    [table] = overall([("a", division([1, 9, 2])), ("b", division([2, 1]))])
    assert by_bot(table).keys() == {1, 2}
    tables = overall([("a", division([1, 2])), ("b", division([3, 1])), ("c", score_division([], [1]))])
    assert [(table.game, set(by_bot(table))) for table in tables] == [("a", {1, 2}), ("b", {1, 3})]


def test_a_division_yet_to_start_could_go_either_way():
    sure = division([1, 2], deals=40, score=lambda bot, seat, deal: bot if deal % 4 else -bot)
    assert overall([("a", sure)])[0].rows[0].close_to == ()
    assert overall([("a", sure), ("b", score_division([], [1, 2]))])[0].rows[0].close_to == (1,)


def test_small_leads_in_many_divisions_add_up():
    score = division([0, 1], deals=30, score=lambda bot, seat, deal: bot if deal <= 18 else -bot)
    assert overall([("a", score)])[0].rows[0].close_to == (0,)
    assert overall([("a", score)] * 12)[0].rows[0].close_to == ()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(some.integers(2, 5), some.integers(2, 4), some.sampled_from([1, 5, 60]), some.booleans())
def test_being_benched_is_worse_than_losing_every_game(field, seats, deals, has_hopeless_rival):
    bots, luck = range(field), dice(deals)

    def score(bot, seat, deal):
        return -2 if bot == 0 else -1 if bot == 1 and has_hopeless_rival else luck(bot, seat, deal)

    won = "a", division(bots, deals=60, score=lambda bot, seat, deal: -bot)
    lost, benched = (
        by_bot(overall([won, ("b", division(bots, 0, seats, deals, out, score))])[0]) for out in ((), [0])
    )
    assert benched[0].benched and not lost[0].benched
    assert benched[0].rank >= lost[0].rank and benched[0].points <= lost[0].points
    assert all(benched[0].rating - benched[it].rating < lost[0].rating - lost[it].rating for it in bots[1:])


def test_bots_benched_everywhere_share_the_last_place():
    [table] = overall([("a", division([1, 2, 3], seats=3, benched=[2, 3]))] * 2)
    assert [(row.bot, row.rank, row.close_to) for row in table.rows] == [
        (1, 1, ()),
        (2, 2, (3,)),
        (3, 2, (2,)),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_the_numbering_of_bots_changes_nothing(seed):
    names = [14, 11, 15, 10, 13, 12]
    after = by_bot(overall(divisions_of(names, seed))[0])
    for bot, row in by_bot(overall(divisions_of(range(6), seed))[0]).items():
        other = after[names[bot]]
        assert replace(other, bot=bot, close_to=row.close_to, low=row.low, high=row.high) == row
        assert (other.low, other.high) == pytest.approx((row.low, row.high))
        assert set(other.close_to) == {names[it] for it in row.close_to}


def test_rivals_are_the_bots_of_their_runs():
    order = Order([7, 3, 9, 1, 4])
    for count in (0, 2, 4):
        for edges in combinations(range(6), count):
            bots = [bot for at, bot in enumerate(order.bots) if np.searchsorted(edges, at, "right") % 2]
            rivals = Rivals(order, edges)
            assert list(rivals) == bots and len(rivals) == len(bots)
            assert [bot for bot in (*order.bots, 8) if bot in rivals] == bots


@pytest.mark.long
@pytest.mark.parametrize(("field", "fields"), [(4, 150), (8, 80), (30, 20)])
def test_in_simulation_intervals_cover_and_a_clear_place_is_right(field, fields):
    counts = overall_counts(field, 40, fields)
    assert 0.93 <= counts["ratings"] / (field * fields) <= 0.97
    assert counts["wrongly clear"] <= 0.05 * counts["clear"]


@pytest.mark.long
def test_in_simulation_it_names_its_champion_as_often_as_places_do_with_twice_the_games():
    by_rating, by_places, _ = champions_found(4, particular=30, fields=400)
    assert by_rating >= by_places
