import tracemalloc
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.schedule import Seating
from arena.scoring import Meeting, Outcome, score_division, shares, swiss_points
from tests.scoring.simulated import by_bot, dice, played, stream

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def test_a_share_counts_ties_half_and_ignores_stand_ins():
    assert shares((4, None, 7, 9), (2, 1, 2, 4)) == {4: 0.75, 7: 0.75, 9: 0.0}
    assert shares((4, None), (2, 1)) == {4: 0.5}


@seeded
@given(st.integers(2, 7), st.integers(2, 12), st.integers(0, 999))
def test_the_sums_agree_with_a_plain_count(field, seats, seed):
    games = list(stream(played(range(field), seats, 3, dice(seed))))
    score = score_division(games, range(field))
    for row in score.rows:
        own = [(game, game.seats.index(row.bot)) for game in games if row.bot in game.seats]
        taken = [(seat, shares(game.seats, game.places)[row.bot]) for game, seat in own]
        assert (row.games, row.deals) == (len(own), len(own) // seats)
        assert row.points == pytest.approx(fmean(share for _, share in taken))
        assert row.wins == pytest.approx(sum((g.places[seat] == 1) / g.places.count(1) for g, seat in own))
        assert score.by_seat[row.bot] == pytest.approx(
            [fmean(share for sat, share in taken if sat == seat) for seat in range(seats)]
        )


def test_wins_faults_seats_and_meetings():
    games = [Outcome(1, 1, 1, (5, 8, None), (1, 3, 1), (1,)), Outcome(1, 1, 1, (8, None, 5), (2, 1, 2), ())]
    score = score_division(games, [8, 5])
    assert [(row.bot, row.wins, row.faults, row.deals) for row in score.rows] == [
        (5, 0.5, 0, 1),
        (8, 0, 1, 1),
    ]
    assert score.head_to_head == {(5, 8): Meeting(2, 0.75), (8, 5): Meeting(2, 0.25)}
    assert score.by_seat == {5: (1, None, 0.5), 8: (0.5, 0, None)}
    assert score.seat_wins == (0.25, 0.5, 0.25)


@pytest.mark.parametrize("rounds", [None, []])
def test_the_order_of_deals_changes_nothing(rounds):
    deals = played(range(7), 3, 40, dice(1))  # Several batches.
    expected = score_division(stream(deals), range(7), rounds=rounds)
    Random(0).shuffle(deals)
    assert score_division(stream(deal[::-1] for deal in deals), range(6, -1, -1), rounds=rounds) == expected


@seeded
@given(st.permutations(range(20, 26)), st.integers(2, 7), st.integers(0, 999), st.sampled_from([None, []]))
def test_the_numbering_of_bots_changes_nothing(names, seats, seed, rounds):
    games = [g._replace(swiss_round=g.table) for g in stream(played(range(6), seats, 2, dice(seed)))]
    renamed = [g._replace(seats=tuple(None if bot is None else names[bot] for bot in g.seats)) for g in games]
    after = by_bot(score_division(renamed, names, rounds=rounds))
    for row in score_division(games, range(6), rounds=rounds).rows:
        twin = after[names[row.bot]]
        assert replace(twin, bot=row.bot, close_to=row.close_to) == row
        assert set(twin.close_to) == {names[bot] for bot in row.close_to}


def test_copies_of_a_deterministic_bot_finish_exactly_level():
    games = stream(played([0, 1], 2, 25, lambda bot, seat, deal: (deal * deal + seat) % 3))
    one, other = score_division(games, [0, 1]).rows
    assert (one.rank, one.points, one.rating, one.close_to) == (1, 0.5, 1500, (1,))
    assert replace(other, bot=0, close_to=(1,)) == one


def test_unplayed_then_benched_bots_rank_last_without_a_rating():
    games = stream(played([0, 1, 2], 2, 5, lambda bot, seat, deal: bot))
    rows = score_division(games, range(4), benched=[0]).rows
    assert [(row.bot, row.rank, row.benched) for row in rows] == [
        (2, 1, False),
        (1, 2, False),
        (3, 3, False),
        (0, 4, True),
    ]
    assert {(row.rating, row.low, row.high, row.close_to) for row in rows[2:]} == {(None, None, None, ())}


def test_a_benched_bot_is_outside_the_fit():
    games = list(stream(played(range(4), 4, 20, dice(2))))
    without = [game._replace(seats=tuple(bot or None for bot in game.seats)) for game in games]
    benched, absent = score_division(games, range(4), benched=[0]), score_division(without, [1, 2, 3])
    assert [(r.rating, r.low, r.high) for r in benched.rows[:3]] == [
        (r.rating, r.low, r.high) for r in absent.rows
    ]


@pytest.mark.parametrize("rounds", [None, []])
@pytest.mark.parametrize(("benched", "ratings"), [([0], [1500, None]), ([0, 1], [None, None])])
def test_a_division_with_nobody_to_compare(benched, ratings, rounds):
    score = score_division(stream(played([0, 1], 2, 2, dice(0))), [0, 1], benched=benched, rounds=rounds)
    assert [row.rating for row in score.rows] == [row.high for row in score.rows] == ratings


def test_no_games_yet():
    score = score_division([], [3, 4])
    assert [(row.rank, row.points, row.rating, row.games) for row in score.rows] == [(1, 0, None, 0)] * 2
    assert (score.head_to_head, score.seat_wins) == ({}, ())


@pytest.mark.slow
def test_memory_does_not_grow_with_the_deals():
    def peak(deals):
        tracemalloc.start()
        score_division((Outcome(1, 1, deal, (0, 1), (1, 2), ()) for deal in range(deals)), [0, 1])
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(40_000) < 1.2 * peak(4_000)


def test_swiss_points_and_buchholz():
    rounds = [Seating(((0, 1), (2, 3)), 4), Seating(((0, 4), (2, 1)), 3)]
    games = [
        Outcome(1, 1, 1, (0, 1), (1, 2), ()),
        Outcome(1, 1, 1, (1, 0), (1, 1), ()),
        Outcome(1, 2, 1, (2, 3), (1, 2), ()),
        Outcome(1, 2, 1, (3, 2), (1, 2), ()),
        Outcome(2, 1, 1, (0, 4), (1, 2), ()),  # The round's other table has yet to play.
    ]
    points, buchholz = swiss_points(iter(games), range(5), rounds)
    assert points == {0: 2, 1: 0, 2: 0.5, 3: 1.5, 4: 1}
    assert buchholz == {0: 1, 1: 2, 2: 1.5, 3: 0.5, 4: 2}
    score = score_division(games, range(5), rounds=rounds)
    assert {row.bot: (row.points, row.buchholz) for row in score.rows} == {
        bot: (points[bot], buchholz[bot]) for bot in range(5)
    }
    assert {bot: earned for (number, bot), earned in score.round_points.items() if number == 2} == {
        0: 1,
        3: 1,
        4: 0,
    }


def test_swiss_points_are_the_fraction_of_the_table_beaten():
    games = [Outcome(1, 1, 1, (0, 1, None, 2, 3), (2, 3, 1, 3, 5), ())]
    points, buchholz = swiss_points(games, range(4), [Seating(((0, 1, 2, 3),), None)])
    assert points == {0: 1, 1: 0.5, 2: 0.5, 3: 0}
    assert buchholz == {0: 1 / 3, 1: 0.5, 2: 0.5, 3: 2 / 3}
