"""What scripts pass to a game, and what they saved from an earlier version."""

import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from arena import ArenaError, new_game, play_game, views
from tests.games.positions import PILI, STEAL, all_views, play, random_play


def test_what_version_1_pickled_still_loads():
    kept = pickle.loads((Path(__file__).with_name("released") / "v1.pickle").read_bytes())
    assert len(kept) == 3
    for game, seed, moves, view, plain, options, result, state in kept:
        now = play(new_game(game, 3, seed), *moves)
        assert view == now.view(1) == view.sample().view(1)
        assert (view.to_dict(), view.options, view.history) == (plain, options, result.history)
        (*_, old), (*_, new) = (random_play(it.copy(), random.Random(0)) for it in (state, now))
        assert all_views(old) == all_views(new)


@pytest.mark.parametrize("game", [STEAL, PILI])
@pytest.mark.parametrize("generator", [np.random.default_rng, np.random.RandomState])
def test_a_sample_takes_numpys_generators(game, generator):
    view = new_game(game, 3, 1).view(0)
    first, again, other = (view.sample(generator(seed)).hands for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("call", "as_before"),
    [
        (lambda: new_game(PILI, "3"), ValueError),
        (lambda: new_game(None, 3), ValueError),
        (lambda: new_game(PILI, 3, options=7), TypeError),
        (lambda: new_game(PILI, 3, options=["limit"]), AttributeError),
        (lambda: new_game(PILI, 3, options={1: 2}), TypeError),
        (lambda: new_game(PILI, 3).apply(99), ValueError),
        (lambda: new_game(PILI, 3).view(3), ValueError),
        (lambda: new_game(PILI, 3).view(0).sample(5), AttributeError),
        (lambda: list(views(play_game(STEAL, ["greedy"] * 2), 2)), ValueError),
        (lambda: list(views("a line of text", 0)), ValueError),
    ],
)
def test_a_wrong_argument_raises_an_arena_error_of_the_kind_that_it_always_did(call, as_before):
    with pytest.raises(ArenaError) as raised:
        call()
    assert isinstance(raised.value, as_before)


@pytest.mark.parametrize(
    ("missions", "cards"),
    [
        ("swap", {39}),
        (17, {17}),
        (" Hot_Cards, 1 ,", {1, 36, 37, 38}),
        (["inverted", np.int64(23), "7-8"], {7, 8, 23, 24, 25}),
    ],
)
def test_chosen_missions_are_the_whole_deck(missions, cards):
    record = play_game(PILI, ["greedy"] * 2, 1, {"missions": missions, "limit": 30})
    drawn = [shuffle["mission"] for shuffle in record["shuffles"]]
    assert set(drawn[: len(cards)]) == set(drawn) == cards
    *_, view = views(record, 0)
    *_, last = random_play(view.sample(), random.Random(0))
    assert {event.mission.number for event in last.view(0).history if event.kind == "round"} == cards


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"missions": "invertd"}, "Did you mean 'inverted'"),
        *(({"missions": wrong}, "from 1 to 40") for wrong in (0, 41, "9-3", "", "all,swap", True)),
        ({"missions": "shed,swap", "limit": 11}, "might never end"),
    ],
)
def test_missions_that_cannot_be_played_are_refused(options, message):
    with pytest.raises(ArenaError, match=message):
        new_game(PILI, 2, options=options)
