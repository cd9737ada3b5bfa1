"""What a bot that hangs or crashes costs itself, and that it costs its rivals nothing."""

import pytest

from arena.engine.record import Fault
from tests.desk import FIRST_LEGAL, SMALL

pytestmark = pytest.mark.slow

TIGHT = "--move-time 0.15 --time-bank 0 --seed 1"  # a busy host can stall an innocent move for 0.04 s
SPIN = "[0 for _ in iter(lambda end=time.process_time() + 5: time.process_time() < end, False)]"


def failing(condition, how=SPIN):
    """A bot that fails at its first move of a game, if the condition holds."""
    return f"""\
import os, random, time
print("started")
moved = False

def choose(view):
    global moved
    if not moved and {condition}:
        {how}
    moved = True
    return view.legal[0]

def game_over(result):
    global moved
    moved = False
"""


def messages(desk):
    return [fault["message"] for game in desk.games() for fault in game["faults"]]


def rows(desk, division=0):
    return {row["bot"]: row for row in desk("standings --json").json["divisions"][division]["rows"]}


def test_a_timeout_costs_that_game_and_no_other(desk):
    desk.write("flaky.py", failing("random.random() < 0.1"))
    desk(f"run flaky.py greedy {SMALL} --deals 50 {TIGHT}")
    assert 5 <= rows(desk)["flaky"]["faults"] <= 16
    assert not [message for message in messages(desk) if message.startswith(("forfeited", "benched"))]


def test_a_bot_that_always_hangs_is_started_only_for_its_trial(desk):
    desk.write("hangs.py", failing("True"))
    ran = desk(f"run hangs.py random greedy --players 2 --deals 20 {TIGHT} --no-site")
    assert "Benching hangs for Pili Pili" in ran.err
    assert desk("logs hangs").out.count("started") == 5 + 2
    for division in (0, 1):
        last = rows(desk, division)["hangs"]
        assert (last["rank"], last["rating"], last["faults"], last["games"]) == (3, None, 80, 80)


def test_two_unlucky_trial_games_do_not_bench_a_bot(desk):
    from arena.engine.chance import derive, root_key, seat_seed

    seeds = [seat_seed(derive(root_key("trial"), "steal-the-pile", number), 0) for number in (0, 1)]
    desk.write("unlucky.py", failing(f"random.random() in [random.Random(s).random() for s in {seeds}]"))
    desk(f"run unlucky.py greedy {SMALL} {TIGHT}")
    assert desk("logs unlucky").out.count("Fault in a trial game") == 2
    assert (rows(desk)["unlucky"]["benched"], messages(desk)) == (False, [])


def test_a_bot_that_keeps_hanging_is_stopped_for_the_sitting(desk):
    desk.write("picky.py", failing("view.players == 3"))
    desk(f"run picky.py greedy {SMALL} --players 2-4 --deals 6 {TIGHT}")
    stopped = [message for message in messages(desk) if message.startswith("forfeited")]
    assert stopped == ["forfeited: it had timed out in 4 of its 4 games in this sitting"] * 6
    assert len(messages(desk)) == 18
    assert [rows(desk, division)["picky"]["benched"] for division in range(3)] == [False, True, False]


@pytest.mark.parametrize("name", ["a", "z"])
def test_a_bot_that_always_crashes_leaves_identical_rivals_exactly_level(desk, name):
    desk.write(f"bots/{name}.py", failing("True", "os._exit(3)"))
    for rival in "bcd":
        desk.write(f"bots/{rival}.py", FIRST_LEGAL)
    desk(f"run {SMALL} --deals 6 --seed 1")
    found = rows(desk)
    assert {(found[bot]["rank"], found[bot]["points"], found[bot]["rating"]) for bot in "bcd"} == {
        (1, 0.5, 1500)
    }
    assert (found[name]["rank"], found[name]["faults"], found[name]["wins"]) == (4, 36, 0)
    assert {fault["kind"] for game in desk.games() for fault in game["faults"]} == {"crash"}


def test_a_bot_cannot_pass_its_own_failure_off_as_an_absence():
    assert Fault(0, 0, "timeout", "forfeited: it had already timed out twice in this sitting").is_absence
    assert not Fault(0, 0, "error", "forfeited: it had already timed out twice in this sitting").is_absence
