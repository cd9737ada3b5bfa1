"""`load_bot`, `play_game`, `evaluate` and `state_at`."""

import os
import random
import shutil
import sys
from statistics import fmean

import numpy as np
import pytest

import arena
from arena import ArenaError, evaluate, load_bot, play_game, state_at
from tests.desk import FIRST_LEGAL

PILI, STEAL = "pili-pili", "steal-the-pile"
WITH_HELPER = """
import helper

def choose(view):
    from tactics import late
    with open("place.txt") as file:
        return view.legal[helper.PLACE + late.PLACE + int(file.read())]
"""


def write_folder(desk, name, place):
    desk.write(f"{name}/bot.py", WITH_HELPER)
    desk.write(f"{name}/helper.py", f"PLACE = {place}")
    desk.write(f"{name}/tactics/late.py", f"PLACE = {place}")
    desk.write(f"{name}/place.txt", str(place))


def test_bots_with_helpers_of_one_name_stay_apart_from_each_other_and_the_caller(desk, monkeypatch):
    write_folder(desk, "ada", 0)
    write_folder(desk, "bo", 1)
    shutil.make_archive("cy", "zip", "bo")
    monkeypatch.setitem(sys.modules, "helper", os)
    before = desk.contents(), list(sys.path)
    bots = [load_bot(name) for name in ("ada", desk.folder / "bo", "cy.zip")]
    view = arena.new_game(PILI, 2, 1, {"missions": "none"}).view(0)
    assert [choose(view) for choose in bots * 2] == [0, 3, 3] * 2
    assert sys.modules["helper"] is os and not {"bot", "tactics"} & set(sys.modules)
    assert (desk.contents(), sys.path) == before and desk.folder.samefile(".")


def test_a_name_is_a_house_bot_an_entered_bot_or_a_version(desk):
    desk.write("bots/ada.py", "def choose(view):\n    return view.legal[-1]\n")
    view = arena.new_game(PILI, 2, 1).view(0)
    assert load_bot("ada")(view) == view.legal[-1]
    assert load_bot("greedy") is arena.house_bot("greedy")
    with pytest.raises(ArenaError, match="no versions"):
        load_bot("ada@1")


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("def choose(): pass", "one argument"),
        ("def choose(view, *, depth): pass", "one argument"),
        ("async def choose(view): pass", "remove 'async'"),
        ("def choose(view, depth=2, *, wide=True): return 7", None),
        ("def choose(*arguments): return 7", None),
        ("import functools\nchoose = functools.partial(lambda move, view: move, 7)", None),
    ],
)
def test_choose_may_be_any_function_that_can_be_called_with_a_view(desk, code, problem):
    desk.write("ada.py", code)
    if problem:
        with pytest.raises(ArenaError, match=problem):
            load_bot("ada.py")
    else:
        assert load_bot("ada.py")(None) == 7


def test_a_bot_that_cannot_be_loaded_says_where(desk):
    desk.write("ada.py", "\n1 / 0\n")
    with pytest.raises(ArenaError, match=r"ZeroDivisionError.*ada\.py, line 2") as caught:
        load_bot("ada.py")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_play_game_gives_each_seat_its_own_copy_and_calls_game_over(desk, capsys):
    code = "seats = set()\n\ndef game_over(result):\n    seats.add(result.seat)\n    print(seats)\n\n"
    path = desk.write("ada.py", code + FIRST_LEGAL)
    assert play_game(STEAL, ["ada.py", path], 1)["seats"] == ["ada", "ada"]
    assert capsys.readouterr().out == "{0}\n{1}\n"


def test_play_game_seeds_numpy_and_puts_it_back():
    def moves(seed):
        bots = [lambda view: np.random.choice(view.legal), "greedy"]
        return [move["move"] for move in play_game(STEAL, bots, seed)["moves"]]

    np.random.seed(1)
    first, draw = moves(1), np.random.random()
    assert first == moves(1)
    np.random.seed(1)
    assert np.random.random() == draw


def test_evaluate_is_the_same_with_any_workers_and_rotates_its_deals():
    def highest(view):
        return random.choice(view.legal[-2:])

    result = evaluate(highest, ["greedy", "random"], game=PILI, players=4, deals=8, seed=1)
    assert result == evaluate(highest, ["greedy", "random"], game=PILI, players=4, deals=8, seed=1, workers=2)
    assert (result["games"], len(result["per_deal"]), result["share"]) == (32, 8, fmean(result["per_deal"]))
    assert result["low"] < result["share"] < result["high"] < 0.6

    level = evaluate("greedy", "greedy", game=STEAL, players=3, deals=5)
    assert level["per_deal"] == [0.5] * 5 and level["low"] < 0.5 < level["high"]
    assert evaluate("greedy", "random", game=PILI, deals=20, seed=1)["low"] > 0.6


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_s_exception_reaches_the_caller(workers):
    with pytest.raises(ZeroDivisionError):
        evaluate(lambda view: 1 / 0, "greedy", game=PILI, deals=4, workers=workers)


def test_state_at_is_the_true_state_and_can_be_played_past_the_real_game():
    record = play_game(PILI, [lambda view: view.legal[-1]] * 2, 1, {"limit": 5})
    assert state_at(record, 0).hands == arena.new_game(PILI, 2, 1).hands
    end = state_at(record, len(record["moves"]))
    assert end.over and list(end.scores) == record["scores"]
    state, choose = state_at(record, np.int64(0)), arena.house_bot("counter")
    while not state.over:
        state.apply(choose(state.view(state.seat)))
    assert state.round > end.round


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: play_game(PILI, "greedy"),
        lambda: play_game(PILI, None),
        lambda: play_game(PILI, ["greedy"]),
        lambda: play_game(PILI, ["greedy", 7]),
        lambda: play_game(PILI, ["greedy", "gredy"]),
        lambda: play_game(PILI, ["greedy"] * 2, options=["limit"]),
        lambda: load_bot(None),
        lambda: evaluate("greedy", [], game=PILI),
        lambda: evaluate("greedy", None, game=PILI),
        lambda: evaluate("greedy", "random", game="poker"),
        lambda: evaluate("greedy", "random", game=PILI, players="two"),
        lambda: evaluate("greedy", "random", game=PILI, deals=0),
        lambda: evaluate("greedy", "random", game=PILI, workers=-1),
        lambda: state_at({}, 0),
        lambda: state_at(play_game(STEAL, ["greedy"] * 2), 49),
        lambda: state_at(play_game(STEAL, ["greedy"] * 2), "3"),
    ],
)
def test_a_wrong_argument_raises_arena_error(mistake):
    with pytest.raises(ArenaError):
        mistake()
