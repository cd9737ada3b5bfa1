import json
import signal

import pytest

from tests.desk import ANY_LEGAL, wait_for

HEADS_UP = "--game pili-pili --players 2 --seed 1"


@pytest.mark.slow
def test_a_clear_winner_is_named_whatever_the_workers(desk):
    duel = desk(f"duel random greedy {HEADS_UP} --json --workers 1").json
    assert duel == desk(f"duel random greedy {HEADS_UP} --json --workers 2").json
    assert (duel["verdict"], duel["winner"], duel["games"]) == ("better", "greedy", 2 * duel["deals"])
    assert duel["low"] <= duel["edge"] <= duel["high"] < 0
    assert desk.contents() == {}


@pytest.mark.slow
def test_two_versions_of_one_bot_are_level(desk):
    desk.write("old/ada.py")
    desk.write("ada.py")
    out = desk(f"duel ada.py old/ada.py {HEADS_UP} --margin 0.1").out
    assert "ada.py and old/ada.py are level: any edge is below 0.1." in out
    assert "an edge of +0.000 over 0.5 (95% interval" in out


@pytest.mark.slow
def test_the_cap_leaves_it_undecided(desk):
    desk.write("ada.py", ANY_LEGAL)
    duel = desk("duel ada.py random --max-deals 2 --json").json
    assert (duel["verdict"], duel["winner"], duel["games"]) == ("undecided", None, 2 * 2 * (2 + 3 + 4))


@pytest.mark.slow
def test_faults_are_shown(desk):
    desk.write("ada.py", "def choose(view):\n    return 1 / 0\n")
    out = desk(f"duel ada.py random {HEADS_UP}").out
    assert "random is better than ada" in out and "ZeroDivisionError" in out


@pytest.mark.slow
def test_a_duel_that_cannot_be_played_says_why(desk):
    desk.write("broken.py", "def choose(")
    desk.write("pili.py", f"GAMES = ['pili-pili']\n{ANY_LEGAL}")
    desk.refuses("duel broken.py greedy", 1, "broken could not be loaded", "SyntaxError")
    desk.refuses("duel pili.py greedy --game steal-the-pile", 2, "in common. Add --game pili-pili")
    desk.refuses("duel random greedy --margin 0.7", 2, "margin")
    desk.refuses("duel pili.py greedy --save pili.py", 2, "overwrite")
    desk.refuses("duel pili.py greedy --game pili-pili --save none/duel.jsonl", 1, "none/duel.jsonl")


@pytest.mark.slow
def test_output_and_a_fault_s_traceback_are_shown_and_saved(desk):
    desk.write(
        "ada.py",
        "def choose(view):\n    print('holding', view.hand)\n    return view.legal[0] // view.seat\n",
    )
    desk.write("bo.py", f"print('bo is ready')\n{ANY_LEGAL}")
    out = desk("duel ada.py bo.py --game steal-the-pile --players 2-3 --max-deals 2 --save duel.jsonl").out
    for text in ('File "ada.py", line 3, in choose', "holding (", "bo is ready"):
        assert text in out
    games = [json.loads(line) for line in (desk.folder / "duel.jsonl").read_text().splitlines()]
    assert [game["id"] for game in games] == list(range(1, 11))
    assert "holding (" in desk("replay 10 --from duel.jsonl --logs ada").out
    assert "but the game has" not in desk.spawn("debug 10 bo.py --from duel.jsonl").out


@pytest.mark.slow
def test_ctrl_c_prints_and_saves_the_result_so_far(desk):
    saved = desk.folder / "duel.jsonl"
    line = f"duel greedy greedy {HEADS_UP} --margin 0.00001 --max-deals 100000 --json --save duel.jsonl"
    with desk.started(line, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_for(lambda: saved.exists() and saved.stat().st_size)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    duel = json.loads(out)
    assert (process.returncode, duel["verdict"], duel["interrupted"]) == (130, "undecided", True), err
    assert len(saved.read_text().splitlines()) == duel["games"] > 0
