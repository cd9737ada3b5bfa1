from hashlib import sha256

import pytest

from arena.schedule import round_robin
from arena.schedule.tiles import tiled_runs


def runs_of(field, seats, deals, most_games=1200, most_bots=48):
    tables = round_robin(range(field), seats).tables
    return tables, list(tiled_runs(tables, deals, most_games, most_bots))


def most_alive(tables, run):
    """A process lives from its bot's first game in the run to its last."""
    first, last = {}, {}
    for at, (table, _) in enumerate(run):
        for bot in tables[table - 1]:
            first.setdefault(bot, at)
            last[bot] = at
    return max(sum(first[bot] <= at <= last[bot] for bot in first) for at in first.values())


@pytest.mark.parametrize(
    ("field", "seats", "deals", "games"),
    [(49, 2, 1, 1200), (130, 2, 1, 5000), (60, 2, 7, 100), (50, 2, 9, 4), (70, 3, 2, 1200), (53, 12, 3, 20)],
)
def test_tiles_hold_each_deal_once_within_both_caps(field, seats, deals, games):
    tables, runs = runs_of(field, seats, deals, games)
    every = [(table, deal) for table in range(1, len(tables) + 1) for deal in range(1, deals + 1)]
    assert sorted(pair for run in runs for pair in run) == every
    assert max(map(len, runs)) <= games
    assert max(most_alive(tables, run) for run in runs) <= 48


@pytest.mark.parametrize(
    ("field", "seats", "most_bots", "starts_a_deal"),
    [(100, 2, 48, 0.07), (200, 2, 48, 0.07), (200, 3, 128, 0.2)],
)
def test_a_start_serves_many_games(field, seats, most_bots, starts_a_deal):
    tables, runs = runs_of(field, seats, 1, most_bots=most_bots)
    starts = sum(len({bot for table, _ in run for bot in tables[table - 1]}) for run in runs)
    assert starts / len(tables) < starts_a_deal


def test_the_cuts_never_change_as_stored_tournaments_resume_by_them():
    cuts = [runs_of(60, 2, 2)[1], runs_of(60, 3, 2)[1], runs_of(150, 4, 1, most_bots=128)[1]]
    assert sha256(repr(cuts).encode()).hexdigest()[:16] == "98bda36d05641b3a"
