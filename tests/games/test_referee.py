"""A real tournament's export, played again by a referee that shares no code with the arena."""

import copy
import subprocess
import sys

import pytest

from arena import play_game
from tests.desk import ROOT
from tests.games.positions import DIVISIONS, PILI, STEAL
from tests.games.referee import check_export

CLUMSY = """
    import random

    def choose(view):
        return -1 if random.random() < 0.01 else random.choice(view.legal)
"""


@pytest.mark.slow
def test_every_game_of_all_18_divisions_follows_the_rules(desk):
    desk.write("clumsy.py", CLUMSY)
    desk("run clumsy.py random --players all --deals 10 --seed referee --workers 1 --no-site")
    games = desk.games()
    for game in games:
        check_export(game)
    assert {(game["game"], len(game["seats"])) for game in games} == set(DIVISIONS)
    assert len(games) == 10 * sum(players for _, players in DIVISIONS)
    missions = {shuffle["mission"] for game in games if game["game"] == PILI for shuffle in game["shuffles"]}
    assert missions == set(range(1, 41))
    assert {move["phase"] for game in games for move in game["moves"]} == {
        "play",
        "bid",
        "joker",
        "pass",
        "name",
    }
    assert any(game["faults"] for game in games)


@pytest.mark.parametrize(("missions", "deck"), [("all", 40), ("standard", 22), ("none", 1)])
def test_games_that_outlast_the_mission_deck_follow_the_rules(missions, deck):
    game = play_game(PILI, ["counter"] * 2, seed=1, options={"missions": missions, "limit": 50})
    assert len(game["shuffles"]) > deck
    check_export(game)


@pytest.mark.parametrize("name", [STEAL, PILI])
@pytest.mark.parametrize(
    ("alter", "complaint"),
    [
        (lambda game: game["moves"][0].update(move=99), "is illegal"),
        (lambda game: game["moves"][0].update(seat=1), "out of turn"),
        (lambda game: game["moves"].pop(), "stop before the end"),
        (lambda game: game["moves"].append(game["moves"][0]), "after the end"),
        (lambda game: game["shuffles"].append(game["shuffles"][0]), "left over"),
        (lambda game: game.update(scores=[score + 1 for score in game["scores"]]), "scores are wrong"),
        (lambda game: game.update(places=[3, 3, 3]), "places are wrong"),
    ],
)
def test_the_referee_catches_an_altered_game(name, alter, complaint):
    game = play_game(name, ["random"] * 3, seed=1)
    altered = copy.deepcopy(game)
    alter(altered)
    check_export(game)
    with pytest.raises(AssertionError, match=complaint):
        check_export(altered)


def test_the_referee_imports_nothing_of_the_arena():
    code = "import sys, tests.games.referee; sys.exit('arena' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
