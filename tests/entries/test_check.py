import pytest

from tests.desk import FIRST_LEGAL
from tests.sandbox.gallery import PRELUDE, in_a_move


def steps(desk, code, status, flags=""):
    desk.write("ada.py", code)
    (report,) = desk(f"check ada.py --json {flags}", status).json
    assert report["ok"] is (status == 0)
    return {step["name"]: step for step in report["steps"]}


@pytest.mark.slow
def test_the_starter_passes_every_step(desk):
    desk("new ada")
    (report,) = desk("check ada.py --json").json
    assert [(step["name"], step["status"]) for step in report["steps"]] == [
        (name, "ok")
        for name in (
            *("loads", "plays Steal the Pile for 2", "plays Steal the Pile for 12", "plays Pili Pili for 2"),
            *("plays Pili Pili for 8", "meets every Mission and phase", "time headroom", "memory headroom"),
            *("repeats under one seed", "strength at Steal the Pile", "strength at Pili Pili"),
        )
    ]


@pytest.mark.slow
def test_the_tour_meets_every_mission_and_phase(desk):
    code = """
        missions, phases = set(), set()

        def choose(view):
            if view.game == "pili-pili":
                missions.add(view.mission.number)
                phases.add(view.phase)
            assert (len(missions), len(phases)) != (40, 5)
            return view.legal[0]
    """
    assert steps(desk, code, 1)["meets every Mission and phase"]["status"] == "fail"


@pytest.mark.slow
def test_a_failure_shows_the_line_and_the_view_and_can_be_reproduced(desk):
    desk.write("ada.py", in_a_move("if view.phase == 'name': print('stuck'); view.hand[99]"))
    out = desk("check ada.py", 1).out
    for shown in ('File "ada.py", line 2', "view.hand[99]", "phase='name'", "stuck", "IndexError"):
        assert shown in out
    save, debug = out.partition("To reproduce it:")[2].split("\n")[1].split(";")
    desk(save.strip().removeprefix("arena"), 1)
    again = desk.spawn(debug.strip().removeprefix("arena"), 1).out
    assert "phase='name'" in again and "IndexError" in again


@pytest.mark.parametrize(
    ("code", "step", "detail"),
    [
        ("def choose(view)", "loads", "SyntaxError"),
        (in_a_move("return '2'"), "plays Steal the Pile for 2", "returned '2' (str)"),
        (PRELUDE + in_a_move("spin(view.players // 12)"), "plays Steal the Pile for 12", "timeout"),
    ],
)
def test_it_stops_at_the_step_that_fails(desk, code, step, detail):
    *_, last = steps(desk, code, 1, "--move-time 0.1 --time-bank 0").values()
    assert (last["name"], last["status"]) == (step, "fail") and detail in last["detail"]


@pytest.mark.slow
def test_close_calls_are_warnings(desk):
    code = f"""{PRELUDE}
import secrets
GAMES = ["steal-the-pile"]
hoard = b"x" * (150 << 20)
first = [0.3]

def choose(view):
    spin(first.pop() if first else 0)
    return secrets.choice(view.legal)

def game_over(result):
    result.winner
"""
    found = steps(desk, code, 0, "--move-time 0.5 --memory 210")
    warned = {name for name, step in found.items() if step["status"] == "warn"}
    assert warned == {"game_over", "time headroom", "memory headroom", "repeats under one seed"}


def test_one_failure_among_several_fails_the_command(desk):
    desk.write("entries/good.py", f"GAMES = ['steal-the-pile']\n{FIRST_LEGAL}")
    desk.write("entries/torn.zip", "torn")
    assert {r["bot"]: r["ok"] for r in desk("check entries --json", 1).json} == {"good": True, "torn": False}


@pytest.mark.slow
def test_what_a_bot_prints_is_shown(desk):
    desk.write(
        "ada.py", "GAMES = ['steal-the-pile']\ndef choose(view):\n    print(view)\n    return view.legal[0]\n"
    )
    out = desk("check ada.py").out
    assert "output: the first 40 lines of what it printed" in out and "hand=" in out


@pytest.mark.slow
def test_a_check_can_be_limited_to_one_game(desk):
    code = "def choose(view):\n    return view.legal[0] if view.game == 'steal-the-pile' else None\n"
    assert "plays Pili Pili for 2" not in steps(desk, code, 0, "--game steal-the-pile")
    failed = steps(desk, f"GAMES = ['steal-the-pile']\n{code}", 1, "--game pili-pili")
    assert "must play pili-pili" in failed["loads"]["detail"]
