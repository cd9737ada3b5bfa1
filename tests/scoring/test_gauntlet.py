from random import Random

import pytest

from arena.schedule import seating
from arena.scoring import Outcome
from arena.scoring.gauntlet import Grade, overall_table, score_gauntlet
from tests.scoring.simulated import by_bot, game

REFERENCES = (0, 1)


def games_of(bot, deals, score, seats=2):
    tables = [[bot, *(REFERENCES[(first + n) % 2] for n in range(seats - 1))] for first in REFERENCES]
    return [
        game(number, deal, tuple(table[at] for at in seating(range(seats), seats, deal, turn)), score)
        for number, table in enumerate(tables, 1)
        for deal in range(1, deals + 1)
        for turn in range(seats)
    ]


def test_the_worked_example_of_the_docs():
    won = iter([2, 2, 2, 2, 2, 1, 1, 1, 1, 0])
    games = []
    for deal, wins in enumerate(won, 1):
        games += [Outcome(1, 1, deal, (1, 0), (1, 2) if turn < wins else (2, 1), ()) for turn in range(2)]
    score, grades = score_gauntlet({1: games}, [0], 10)
    (row,) = score.rows
    assert (row.points, round(row.rating), round(row.low), round(row.high)) == (0.7, 1639, 1453, 1816)
    assert grades[1].share.interval == pytest.approx((0.43, 0.88), abs=0.005)


@pytest.mark.parametrize("seats", [2, 4])
def test_classmates_change_nothing_but_rank_and_closeness(seats):
    rng = Random(0)
    games = {bot: games_of(bot, 8, lambda *_: rng.randrange(4), seats) for bot in (2, 3, 4)}
    (alone,) = score_gauntlet({3: games[3]}, REFERENCES, 8)[0].rows
    among = by_bot(score_gauntlet(games, REFERENCES, 8)[0])[3]
    assert vars(among) | {"rank": 1, "close_to": ()} == vars(alone)


def test_a_bot_that_wins_or_ties_everything_has_a_finite_rating_and_an_interval():
    games = {2: games_of(2, 5, lambda bot, *_: bot), 3: games_of(3, 5, lambda *_: 0)}
    unbeaten, level = score_gauntlet(games, REFERENCES, 5)[0].rows
    assert (unbeaten.points, level.points, level.rating) == (1, 0.5, 1500)
    assert 1500 < unbeaten.low < unbeaten.rating < 2200
    assert level.low < 1480 < 1520 < level.high


def test_an_entrant_s_forfeits_are_losses_and_a_reference_s_count_for_nothing():
    def forfeit(outcome, bot):
        seat = outcome.seats.index(bot)
        return outcome._replace(places=(1, 2) if seat else (2, 1), faulted=(seat,), absent=(seat,))

    level = {bot: games_of(bot, 4, lambda *_: 0) for bot in (2, 3)}
    games = {
        2: [forfeit(it, 2) if it.deal > 2 else it for it in level[2]],
        3: [forfeit(it, it.table - 1) if it.deal > 2 else it for it in level[3]],
    }
    rows = by_bot(score_gauntlet(games, REFERENCES, 4)[0])
    assert (rows[2].points, rows[3].points) == (0.25, 0.5)


def test_an_entrant_has_no_grade_until_all_its_games_are_played():
    score, grades = score_gauntlet({2: games_of(2, 3, lambda bot, *_: bot)[:-2]}, REFERENCES, 3)
    assert (grades, score.rows[0].rating) == ({}, None)


@pytest.mark.slow
@pytest.mark.parametrize(("deals", "chances"), [(30, (0.5, 0.5)), (30, (0.99, 0.85)), (3, (0.9, 0.2))])
def test_intervals_hold_the_true_share_and_equal_bots_are_rarely_told_apart(deals, chances):
    rng, bots = Random(1), range(2, 202)

    def outcomes(bot):
        for table, chance in enumerate(chances):
            for deal in range(1, deals + 1):
                luck = rng.random()  # shared by half of the deals' two games, as cards are
                for _ in range(2):
                    won = (luck if deal % 2 else rng.random()) < chance
                    yield Outcome(1, table + 1, deal, (bot, table), (1, 2) if won else (2, 1), ())

    divisions = [score_gauntlet({bot: outcomes(bot) for bot in bots}, REFERENCES, deals)[1] for _ in range(2)]
    mixed = {bot: Grade.mixed([(1, divisions[0][bot]), (3, divisions[1][bot])]) for bot in bots}
    for grades in (divisions[0], mixed):
        rows = overall_table(None, grades).rows
        assert sum(row.low <= sum(chances) / 2 <= row.high for row in rows) / len(rows) > 0.92
        assert sum(len(row.close_to) for row in rows) / (len(rows) * (len(rows) - 1)) > 0.92
