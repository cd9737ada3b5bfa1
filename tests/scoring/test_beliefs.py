"""Ratings from running sums, against those of a tournament."""

import numpy as np
import pytest

from arena.scoring import Outcome, score_division
from arena.scoring.beliefs import believe
from arena.scoring.bradley_terry import ELO_PER_STRENGTH
from arena.scoring.pairs import PairTally, sum_up
from arena.scoring.pinned import Pinned, ranked_rows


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


def pinned(games, bots, seats, **options):
    tally = PairTally()
    tally.add(sum_up(games)[0])
    return Pinned(believe(tally, bots, seats, **options), 0)


@pytest.mark.parametrize("seats", [2, 4])
def test_the_figures_are_those_of_a_tournament_but_for_the_pin(seats):
    rng = np.random.default_rng(1)
    games = list(season(rng, rng.normal(0, 0.6, 8), seats))
    ours = ranked_rows(pinned(games, range(8), seats), range(8), sum_up(games)[1], ())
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
        found = pinned(season(rng, strengths, seats, 30, deals), range(8), seats)
        truth = 1500 + ELO_PER_STRENGTH * (strengths - strengths[0])
        inside += (np.abs(found.ratings - truth) <= found.margins)[1:].tolist()
    assert 0.93 <= np.mean(inside) <= 0.99


def test_luck_that_rotation_cancels_narrows_the_intervals():
    rng = np.random.default_rng(3)
    plain, lucky = (pinned(season(rng, np.zeros(4), 2, 20, 30, luck), range(4), 2) for luck in (0, 6))
    assert lucky.margins.sum() < 0.65 * plain.margins.sum()


def test_old_versions_hold_the_graph_together():
    """0 and 2 never met, but 0 beats the retired 1 as often as 1 beats 2."""
    games = [
        Outcome(1, table, deal, (table, table + 1), (2, 1) if deal % 4 == 0 else (1, 2), ())
        for table in range(2)
        for deal in range(400)
    ]
    linked, cut = pinned(games, [0, 2], 2), pinned(games, [0, 2], 2, without=[1])
    assert linked.ratings[1] == pytest.approx(1500 - 2 * 191, abs=3) and linked.margins[1] < 60
    assert cut.ratings[1] == 1500 and cut.margins[1] > 500


def test_stand_ins_and_absent_bots_are_compared_with_nobody():
    pairs, forms = sum_up(
        [
            Outcome(1, 1, 1, (0, 1, 2, None), (2, 3, 4, 1), (2,), (2,)),
            Outcome(1, 1, 1, (1, 2, None, 0), (1, 4, 2, 3), (1,)),
        ]
    )
    assert [pair[:4] for pair in pairs] == [(0, 1, 2, 2), (0, 2, 1, 2), (1, 2, 1, 2)]
    assert {bot: (form.games, form.wins, form.faults) for bot, form in forms.items()} == {
        0: (2, 0, 0),
        1: (2, 1, 0),
        2: (2, 0, 2),
    }
