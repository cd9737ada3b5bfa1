"""The rule of earlier releases, which their tournaments keep."""

from dataclasses import replace

import numpy as np
import pytest

from arena.scoring import score_division
from arena.scoring.by_places.podium import judge_by_places
from arena.scoring.by_places.redraws import _nearly_always_ahead
from arena.scoring.by_places.table import overall_by_places as overall
from tests.formats.test_settling import board
from tests.scoring.simulated import by_bot, divisions_of, played, stream


def ordered(*bots, benched=()):
    """A division that the bots finish in the order given, beyond doubt."""
    games = stream(played(bots, len(bots), 40, lambda bot, seat, deal: -bots.index(bot)))
    return score_division(games, bots, benched=benched)


def summary(table):
    return [(row.bot, row.rank, row.points) for row in table.rows]


def test_card_games_weigh_the_same_however_many_divisions_they_have():
    [table] = overall([("a", ordered(1, 2, 3)), ("a", ordered(2, 1, 3)), ("b", ordered(3, 1, 2))])
    assert table.game is None
    assert summary(table) == [(1, 1, 0.625), (3, 2, 0.5), (2, 3, 0.375)]
    assert all(row.low == row.points == row.high and not row.close_to for row in table.rows)


def test_only_bots_in_every_division_are_listed():
    [table] = overall([("a", ordered(1, 9, 2)), ("b", ordered(2, 1))])
    assert summary(table) == [(1, 1, 0.5), (2, 1, 0.5)]
    assert [row.close_to for row in table.rows] == [(2,), (1,)]


def test_each_card_game_gets_a_table_when_too_few_entered_both():
    tables = overall([("a", ordered(1, 2)), ("b", ordered(3, 1))])
    assert [(table.game, summary(table)) for table in tables] == [
        ("a", [(1, 1, 1), (2, 2, 0)]),
        ("b", [(3, 1, 1), (1, 2, 0)]),
    ]


def test_a_division_of_one_is_skipped():
    assert overall([("a", ordered(1, 2)), ("b", score_division([], [1]))]) == overall([("a", ordered(1, 2))])
    assert overall([]) == []


def test_benched_bots_are_level_behind_the_rest():
    [table] = overall([("a", ordered(1, 2, 3, benched=[2, 3]))])
    assert [(row.rank, row.low, row.points, row.high, row.close_to) for row in table.rows] == [
        (1, 1, 1, 1, ()),
        (2, 0.25, 0.25, 0.25, (3,)),
        (2, 0.25, 0.25, 0.25, (2,)),
    ]


def test_a_division_yet_to_start_could_go_either_way():
    [table] = overall([("a", ordered(1, 2)), ("b", score_division([], [1, 2]))])
    assert [(row.low, row.points, row.high) for row in table.rows] == [(0.5, 0.75, 1), (0, 0.25, 0.5)]
    assert table.rows[0].close_to == (2,)


def test_small_leads_in_many_divisions_add_up():
    games = stream(played([0, 1], 2, 30, lambda bot, seat, deal: bot if deal <= 18 else -bot))
    division = score_division(games, [0, 1])
    assert division.rows[0].close_to == overall([("a", division)])[0].rows[0].close_to == (0,)
    assert overall([("a", division)] * 12)[0].rows[0].close_to == ()


@pytest.mark.parametrize("seed", range(12))
def test_the_numbering_of_bots_changes_nothing(seed):
    names = [14, 11, 15, 10, 13, 12]
    after = by_bot(overall(divisions_of(names, seed))[0])
    for bot, row in by_bot(overall(divisions_of(range(6), seed))[0]).items():
        assert replace(after[names[bot]], bot=bot, close_to=row.close_to) == row
        assert set(after[names[bot]].close_to) == {names[other] for other in row.close_to}


def test_the_short_cuts_among_redraws_agree_with_a_plain_count():
    rng = np.random.default_rng(0)
    spreads = rng.choice([0, 1, 8], (40, 1))
    points = (rng.integers(0, 30, (40, 1)) + spreads * rng.normal(size=(40, 2000))).astype(np.int32)
    plain = (points[None] >= points[:, None]).sum(axis=2) < 50
    assert (_nearly_always_ahead(points) == plain).all()


def test_settled_bots_that_each_clearly_won_a_division_are_level():
    boards = [board({(0, 1): 0.8}), board({(0, 1): 0.4}, game="dice")]
    assert [(it.bot, it.verdict) for it in judge_by_places(boards, [0, 1], 1, 0.02)] == [(0, "level")]
    assert [it.verdict for it in judge_by_places(boards[:1], [0, 1], 2, 0.02)] == ["clear", "clear"]
