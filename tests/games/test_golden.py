"""One whole game of each kind, in words. A change to a shuffle, a rule or an event shows up as a diff.

After a change that was meant, rewrite the files with `python -m tests.games.test_golden`.
"""

import random
from pathlib import Path

import pytest

from arena import play_game
from arena.engine.story import story
from tests.games.positions import PILI, STEAL
from tests.games.referee import check_export

NAMES = ("North", "East", "South")
SEEDS = {STEAL: 1, PILI: 34}


def golden_file(game):
    return Path(__file__).with_name("golden") / f"{game}.txt"


def golden_game(game):
    draw = random.Random(0).random  # the one method whose stream Python promises to keep
    return play_game(game, [lambda view: view.legal[int(draw() * len(view.legal))]] * 3, SEEDS[game])


def playthrough(game):
    record = golden_game(game) | {"seats": NAMES}
    lines = [line for step in story(record, [None]) for line in step.tellings[0].lines]
    return "\n".join([*lines, f"Scores: {record['scores']}. Places: {record['places']}.", ""])


@pytest.mark.parametrize("game", SEEDS)
def test_the_playthrough_is_unchanged(game):
    check_export(golden_game(game))
    assert playthrough(game) == golden_file(game).read_text()


if __name__ == "__main__":
    for name in SEEDS:
        golden_file(name).write_text(playthrough(name))
