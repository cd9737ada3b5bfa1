from types import SimpleNamespace

import pytest

import arena
from arena.engine.game import Game, Tour
from arena.engine.registry import GAMES
from arena.entries.check import check_as_completed, check_entries, check_entry
from arena.sources.intake import read_bot
from tests.desk import FIRST_LEGAL, read_settings, wait_for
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
            "loads",
            *(f"plays Steal the Pile for {players}" for players in (2, 3, 4, 12)),
            *(f"plays Pili Pili for {players}" for players in (2, 3, 4, 8)),
            *("meets every Mission and phase", "time headroom", "memory headroom"),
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
    del found["strength at Steal the Pile"]  # whether a few games can tell is up to the bot's unseeded moves
    warned = {name for name, step in found.items() if step["status"] == "warn"}
    assert warned == {"game_over", "time headroom", "memory headroom", "repeats under one seed"}


def test_too_few_games_give_no_figure_of_strength(desk):
    code = f"""{PRELUDE}
GAMES = ["steal-the-pile"]

def choose(view):
    spin(0.011)
    return view.legal[0]
"""
    step = steps(desk, code, 0, "--players 2")["strength at Steal the Pile"]
    assert step["status"] == "warn"
    assert "2 games against greedy cannot tell" in step["detail"]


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


@pytest.mark.parametrize("flags", ["", "--game steal-the-pile", "--players 3,5"])
def test_every_table_that_is_played_is_checked(desk, flags):
    *_, last = steps(desk, PRELUDE + in_a_move("if view.players == 3: os._exit(1)"), 1, flags)
    assert last == "plays Steal the Pile for 3"


@pytest.mark.slow
def test_a_bot_for_one_ladder_meets_only_its_tables_and_options(desk):
    rules = "view.players == 4 and view.options['limit'] == 3 and view.mission.effect in ('swap', 'shed')"
    ladder = {"game": "pili-pili", "players": 4, "option": {"limit": 3, "missions": "swap,shed"}}
    ada = desk.write("ada.py", in_a_move(f"assert {rules}"))
    heard = []
    report = check_entry(
        read_bot(ada), read_settings(**ladder), SimpleNamespace(stepped=heard.append), ["pili-pili"]
    )
    assert report.ok and heard == report.to_dict()["steps"]
    assert [step["name"] for step in heard[1:3]] == ["plays Pili Pili for 4", "meets every Mission and phase"]
    assert arena.submit_bot(ada, **ladder)["status"] == "new"
    assert not arena.check_bots(ada, game="pili-pili", players=4)[0]["ok"]


@pytest.mark.slow
def test_a_failure_is_reproduced_with_its_tables_and_options(desk):
    code = in_a_move("assert view.players != 5 or view.options.get('missions') != 'none'")
    *_, failed = steps(desk, code, 1, "--players 5 --option missions=none").values()
    again = failed["reproduce"].partition(";")[0].removeprefix("arena")
    assert desk(f"{again} --json", 1).json[0]["steps"][-1]["view"] == failed["view"]


def test_a_plugin_s_tour_keeps_to_what_is_played():
    class Toured(type(GAMES["pili-pili"])):
        tour_for = Game.tour_for

        def tour(self, key):
            return Tour("tour", "all of it", [(2, 0, key), (3, 1, key)], {"limit": 1})

    game = Toured()
    assert game.tour_for(b"k", (2, 3), game.read_options({})) == game.tour(b"k")
    tour = game.tour_for(b"k", (3, 4), game.read_options({"limit": 4}))
    assert (tour.deals, tour.options) == ([(3, 1, b"k")], {"limit": 4}) and "1 of its 2" in tour.done
    assert game.tour_for(b"k", (4,), game.read_options({})) is None


@pytest.fixture
def hurried(monkeypatch):
    """A check of six seconds. Without its limit on time, each bot below would outlast the test's timeout."""
    monkeypatch.setattr("arena.entries.check._SECONDS", 6)


PATIENT = "--move-time 600 --players 2,3"
TABLES = [f"plays {title} for {players}" for title in ("Steal the Pile", "Pili Pili") for players in (2, 3)]


@pytest.mark.slow
@pytest.mark.parametrize(("delay", "is_asleep"), [("time.sleep(0.3)", True), ("spin(0.3)", False)])
def test_a_slow_bot_passes_with_some_moves_at_every_table(desk, hurried, delay, is_asleep):
    found = steps(desk, PRELUDE + in_a_move(delay), 0, PATIENT)
    for name in (*TABLES, "meets every Mission and phase"):
        assert found[name]["status"] == "warn" and "the rest was left untried" in found[name]["detail"]
    assert "left untried" in found["strength at Pili Pili"]["detail"]
    assert ("asleep in a move for up to" in found["time headroom"]["detail"]) is is_asleep


@pytest.mark.slow
@pytest.mark.parametrize(
    "stall",
    [
        in_a_move("if view.players == 2: time.sleep(900)"),
        in_a_move("if view.players == 2: spin(500)"),
        f"{FIRST_LEGAL}def game_over(result):\n    if result.players == 2: time.sleep(900)\n",
    ],
)
def test_a_stall_at_one_table_is_no_fault_and_leaves_time_for_the_others(desk, hurried, stall):
    found = steps(desk, PRELUDE + stall, 0, f"{PATIENT} --game steal-the-pile")
    assert [found[name]["status"] for name in TABLES[:2]] == ["warn", "ok"]


@pytest.mark.slow
def test_a_bot_that_never_answers_within_its_limits_is_told_so(desk, hurried):
    found = steps(desk, PRELUDE + in_a_move("time.sleep(900)"), 0, PATIENT)
    assert "finished no move" in found["time headroom"]["detail"]
    assert "asleep" in found["time headroom"]["detail"]


@pytest.mark.slow
def test_a_move_may_outlast_its_table_s_share_to_show_that_it_hangs(desk, monkeypatch):
    monkeypatch.setattr(
        "arena.entries.check._SECONDS", 20
    )  # two seconds a table, and a move may sleep for four
    *_, last = steps(desk, PRELUDE + in_a_move("time.sleep(900)"), 1, "--time-bank 0").values()
    assert last["name"] == TABLES[0] and "slept or waited for 4 s" in last["detail"]


@pytest.mark.slow
def test_a_game_is_not_cut_short_while_the_bank_is_running_out(desk, monkeypatch):
    monkeypatch.setattr("arena.entries.check._SECONDS", 12)
    *_, last = steps(
        desk, PRELUDE + in_a_move("spin(0.3)"), 1, "--move-time 0.1 --time-bank 1 --players all"
    ).values()
    assert "used up its CPU time" in last["detail"]


@pytest.mark.slow
def test_a_slow_import_is_not_paid_for_at_every_table(desk, hurried):
    found = steps(desk, f"{PRELUDE}time.sleep(7)\n{FIRST_LEGAL}", 0, "--players 2,3")
    assert [found[name]["status"] for name in TABLES] == ["ok"] * 4
    assert "left untried" in found["repeats under one seed"]["detail"]


@pytest.mark.slow
def test_a_report_need_not_wait_for_a_slower_bot_s(desk, hurried):
    slow = desk.write("slow.py", PRELUDE + in_a_move("time.sleep(0.5)"))
    entries = [read_bot(slow), read_bot(desk.write("broken.py", "def"))]
    settings = read_settings(game="steal-the-pile", players=2, workers=2)
    assert [(index, report.ok) for index, report in check_as_completed(entries, settings)] == [
        (1, False),
        (0, True),
    ]
    assert [report.bot for report in check_entries(entries, settings)] == ["slow", "broken"]


@pytest.mark.slow
def test_import_enters_each_bot_as_soon_as_it_has_passed(desk):
    desk.write("class/ada.py", PRELUDE + in_a_move("time.sleep(2)"))
    desk.write("class/bo.py")
    with desk.started("import class --game steal-the-pile --players 2 --workers 2"):
        wait_for((desk.folder / "bots/bo.py").exists)
        assert not (desk.folder / "bots/ada.py").exists()
