from itertools import pairwise, permutations
from math import isfinite, log
from pathlib import Path
from random import Random
from statistics import fmean

import choix
import pytest
from scipy import stats

from arena.schedule import Seating, swiss_round
from arena.scoring import Outcome, overall, score_division, swiss_points
from arena.scoring.student import t_95
from tests.scoring.simulated import by_bot, dice, played, stream


def choix_ratings(games, field):
    """The recipe in docs/scoring.md."""
    data = [
        (one, other)
        for game in games
        for (one, place), (other, theirs) in permutations(zip(game.seats, game.places, strict=True), 2)
        if None not in (one, other)
        for _ in range((place < theirs) + (place <= theirs))
    ]
    return 1500 + 400 / log(10) * choix.opt_pairwise(field, data, alpha=0.2)


@pytest.mark.parametrize(
    ("field", "seats", "deals", "skill"),
    [(2, 2, 1, 1), (5, 2, 10, 0.3), (3, 5, 6, 0.5), (6, 4, 2, 0.2), (14, 6, 1, 0.1), (4, 2, 20, 10)],
)
def test_ratings_agree_with_choix(field, seats, deals, skill):
    games = list(stream(played(range(field), seats, deals, dice(field, skill))))
    rows = by_bot(score_division(games, range(field)))
    assert [rows[bot].rating for bot in range(field)] == pytest.approx(choix_ratings(games, field), abs=0.01)


@pytest.mark.parametrize("deals", [1, 30, 3000])
def test_unbeaten_and_winless_bots_stay_finite_and_in_order(deals):
    rows = score_division(stream(played(range(4), 4, deals, lambda bot, seat, deal: bot)), range(4)).rows
    assert [(row.bot, row.rank) for row in rows] == [(3, 1), (2, 2), (1, 3), (0, 4)]
    assert all(isfinite(row.high - row.low) and row.low < row.rating < row.high for row in rows)
    assert fmean(row.rating for row in rows) == pytest.approx(1500)
    assert all(bool(row.close_to) == (deals == 1) for row in rows)


def test_all_ties_are_level_but_not_certain():
    rows = score_division(stream(played(range(3), 3, 30, lambda *_: 0)), range(3)).rows
    assert {(row.rank, row.points, row.rating, len(row.close_to)) for row in rows} == {(1, 0.5, 1500, 2)}
    one_won = stream(played(range(3), 3, 30, lambda bot, seat, deal: bot == 0 and deal == 1))
    shift = score_division(one_won, range(3)).rows[0].rating - 1500
    assert (rows[0].high - 1500) / t_95(29) == pytest.approx(shift, rel=0.02)


def test_repeating_a_deal_s_games_adds_no_certainty():
    deals = played(range(3), 3, 60, dice(5))
    once = score_division(stream(deals), range(3)).rows[0]
    repeated = score_division(stream(deal * 4 for deal in deals), range(3)).rows[0]
    assert repeated.high - repeated.low == pytest.approx(once.high - once.low, rel=0.02)


def test_close_bots_are_judged_by_their_gap_and_not_by_overlap():
    roll = dice(3, skill=0.4)
    games = stream(played(range(3), 3, 100, lambda bot, seat, deal: roll(bot, seat, deal) if bot else -1))
    first, second, _ = score_division(games, range(3)).rows
    assert first.low < second.high  # Bot 0 is hard to rate, which blurs the mean that the others hang from.
    assert first.close_to == second.close_to == ()


def test_groups_that_never_met_cannot_be_told_apart():
    games = [
        Outcome(1, table, deal, (2 * table, 2 * table + 1), (1, 2) if deal % 4 else (2, 1), ())
        for table in (0, 1)
        for deal in range(200)
    ]
    assert set(by_bot(score_division(games, range(4)))[0].close_to) == {2, 3}


@pytest.mark.slow
def test_intervals_cover_the_truth():
    rows = [
        row
        for seed in range(250)
        for row in score_division(stream(played(range(4), 2, 12, dice(seed, skill=0))), range(4)).rows
    ]
    assert 0.93 <= fmean(row.low <= 1500 <= row.high for row in rows) <= 0.97


@pytest.mark.slow
def test_swiss_intervals_allow_for_the_lucky_meeting_the_lucky():
    bots, held = range(16), []
    for seed in range(40):
        rng, games, rounds = Random(seed), [], []
        for number in range(1, 7):
            rounds.append(swiss_round(bots, 2, *swiss_points(games, bots, rounds), rounds, bytes([seed])))
            games += [
                Outcome(number, index, deal, table, (1, 2) if rng.random() < 0.5 else (2, 1), ())
                for index, table in enumerate(rounds[-1].tables)
                for deal in range(9)
            ]
        held += [row.low <= 1500 <= row.high for row in score_division(games, bots, rounds=rounds).rows]
    assert fmean(held) >= 0.93


@pytest.mark.slow
def test_a_thousand_bots_in_a_chain_keep_their_order():
    games = [Outcome(1, bot, 1, (bot, bot + 1), (1, 2), ()) for bot in range(999)]
    rows = score_division(games, range(1000), rounds=[Seating((), None)]).rows
    assert (rows[0].bot, rows[-1].bot) == (0, 999)
    ratings = [row.rating for row in sorted(rows, key=lambda row: row.bot)]
    assert all(above >= below for above, below in pairwise(ratings))


def test_student_s_t_agrees_with_scipy():
    for freedom in [*range(1, 210), 1000, 10**6]:
        assert t_95(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-9)


def test_the_worked_example_in_the_docs():
    ada_wins = [2, 2, 2, 2, 2, 1, 1, 1, 1, 0]
    games = stream(played([0, 1], 2, 10, lambda bot, seat, deal: 0.5 if bot else seat < ada_wins[deal - 1]))
    score = score_division(games, [0, 1])
    page = (Path(__file__).parents[2] / "docs" / "scoring.md").read_text(encoding="utf-8")
    assert " | ".join(map(str, ada_wins)) in page
    for row, name in zip(score.rows, ("ada", "≈ bo"), strict=True):
        assert (
            f"| {row.rank} | {name} | {row.points:.2f} | {row.rating:.0f} | {row.low:.0f} | {row.high:.0f} |"
            in page
        )
    assert score.rows[1].close_to == (0,)
    assert overall([("a game", score)])[0].rows[0].low < 0.5
