"""Ratings from running sums, against those of a tournament."""

import numpy as np
import pytest

from arena.scoring import Outcome, score_division, sums
from arena.scoring.board import Board
from arena.scoring.bradley_terry import ELO_PER_STRENGTH
from arena.scoring.sums import Pair, PairSums, sum_up
from benchmarks.ladder import drawn_pairs, error_ratios
from tests.scoring.test_absences import without


def season(rng, strengths, seats, tables=40, deals=6, luck=0.0):
    """`luck` is how much a deal favours a seat, which rotation cancels."""
    for table in range(tables):
        bots = rng.choice(len(strengths), seats, replace=False)
        for deal in range(deals):
            cards = luck * rng.normal(size=seats)
            for rotation in range(seats):
                seated = np.roll(bots, rotation)
                places = (-(strengths[seated] + cards + rng.gumbel(size=seats))).argsort().argsort() + 1
                yield Outcome(1, table, deal, tuple(seated.tolist()), tuple(places.tolist()), ())


def rated(games, bots, seats, **field):
    board = Board("cards", seats)
    board.add(*sum_up(games))
    board.set_field(bots, **field)
    board.rate()
    return board


@pytest.mark.parametrize("seats", [2, 4])
def test_the_figures_are_those_of_a_tournament_but_for_the_pin(seats):
    rng = np.random.default_rng(1)
    games = list(season(rng, rng.normal(0, 0.6, 8), seats))
    ours = rated(games, range(8), seats).score().rows
    theirs = score_division(games, range(8)).rows
    shift = 1500 - next(row.rating for row in theirs if row.bot == 0)
    for one, other in zip(ours, theirs, strict=True):
        assert (one.bot, one.rank, one.games, one.deals) == (other.bot, other.rank, other.games, other.deals)
        assert one.rating == pytest.approx(other.rating + shift, abs=0.02)
        assert (one.points, one.wins) == pytest.approx((other.points, other.wins))


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "deals"), [(2, 8), (4, 4), (3, 1)])
def test_intervals_cover_the_gap_to_the_anchor(seats, deals):
    rng, inside = np.random.default_rng(2), []
    for _ in range(100):
        strengths = rng.normal(0, 0.6, 8)
        found = rated(season(rng, strengths, seats, 30, deals), range(8), seats)
        truth = 1500 + ELO_PER_STRENGTH * (strengths - strengths[0])
        inside += (np.abs(found.ratings - truth) <= found.margins)[1:].tolist()
    assert 0.93 <= np.mean(inside) <= 0.99


def test_luck_that_rotation_cancels_narrows_the_intervals():
    rng = np.random.default_rng(3)
    plain, lucky = (rated(season(rng, np.zeros(4), 2, 20, 30, luck), range(4), 2) for luck in (0, 6))
    assert lucky.margins.sum() < 0.65 * plain.margins.sum()


def test_old_versions_hold_the_graph_together():
    """0 and 2 never met, but 0 beats the retired 1 as often as 1 beats 2."""
    games = [
        Outcome(1, table, deal, (table, table + 1), (2, 1) if deal % 4 == 0 else (1, 2), ())
        for table in range(2)
        for deal in range(400)
    ]
    linked, cut = rated(games, [0, 2], 2), rated(games, [0, 2], 2, disqualified=[1])
    assert linked.ratings[1] == pytest.approx(1500 - 2 * 191, abs=3) and linked.margins[1] < 60
    assert cut.ratings[1] == 1500 and cut.margins[1] > 500


def test_stand_ins_and_absent_bots_are_compared_with_nobody():
    pairs, totals = sum_up(
        [
            Outcome(1, 1, 1, (0, 1, 2, None), (2, 3, 4, 1), (2,), (2,)),
            Outcome(1, 1, 1, (1, 2, None, 0), (1, 4, 2, 3), (1,)),
        ]
    )
    assert [pair[:4] for pair in pairs] == [(0, 1, 2, 2), (0, 2, 1, 2), (1, 2, 1, 2)]
    assert {bot: (own.games, own.wins, own.faults) for bot, own in totals.items()} == {
        0: (2, 0, 0),
        1: (2, 1, 0),
        2: (2, 0, 2),
    }


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_every_fault_rule_is_that_of_a_tournament(seats):
    """0 fails until it is stopped, 1 is stopped once, and 2 faults now and then."""
    games = []
    for game in season(np.random.default_rng(4), np.zeros(6), seats, tables=60):
        game = without(game, 2, absent=False) if game.deal == 0 else game
        game = without(game, 1) if game.table == 7 and not game.faulted else game
        game = game._replace(faulted=(), absent=()) if 0 in game.seats else game
        games.append(without(game, 0, absent=game.deal > 1))
    ours, theirs = rated(games, range(6), seats).score().rows, score_division(games, range(6)).rows
    assert [(row.bot, row.benched) for row in ours] == [(row.bot, row.bot == 0) for row in theirs]
    for one, other in zip(ours, theirs, strict=True):
        assert (one.games, one.faults, one.wins) == pytest.approx((other.games, other.faults, other.wins))
        # A ladder averages over pairs and a tournament over games, which differs where a seat is empty.
        assert one.points == pytest.approx(other.points, abs=1e-9 if seats == 2 else 0.02)
    gaps = [[row.rating - rows[0].rating for row in rows[:-1]] for rows in (ours, theirs)]
    assert gaps[0] == pytest.approx(gaps[1], abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("authors", "seats"), [(20, 2), (400, 2), (100, 4)])
def test_the_errors_of_a_large_ladder_are_within_a_tenth_of_the_exact_ones(authors, seats):
    current = [0, 1, 2, *range(903 - authors, 903)]
    intervals, _ = error_ratios(PairSums(drawn_pairs(authors, 900, seats)), current, seats, most_exact=100)
    assert 0 < np.abs(intervals - 1).max() < 0.1


def test_sums_find_each_pair_again(monkeypatch):
    monkeypatch.setattr(sums, "_MOST_UNSORTED", 5)
    rng, found, expected = np.random.default_rng(5), PairSums([(3, 40, 1, 0, 0, 0)]), {(3, 40): 1}
    for pairs in rng.integers(0, 12, (60, 4, 2)).tolist():
        found.add(Pair(one, 30 + other, 1, 0, 0, 0) for one, other in pairs)
        for one, other in pairs:
            expected[one, 30 + other] = expected.get((one, 30 + other), 0) + 1
    assert sorted(found.rows[:, :3].tolist()) == sorted([*pair, games] for pair, games in expected.items())
