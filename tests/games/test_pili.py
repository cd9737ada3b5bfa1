"""Pili Pili without a Mission."""

import random

import pytest

from arena import JOKER, new_game
from tests.games.positions import PILI, play, random_play, stacked_pili


def plain(limit=50):
    return stacked_pili(None, [1, 2, 3, 4, JOKER], [11, 12, 13, 14, 15], [21, 22, 23, 24, 25], limit=limit)


def test_the_last_bidder_may_not_make_the_bids_add_up():
    assert play(plain(), 2).legal == (0, 1, 2, 3, 4, 5)
    assert play(plain(), 2, 1).legal == (0, 1, 3, 4, 5)
    assert play(plain(), 2, 4).legal == (0, 1, 2, 3, 4, 5)


def test_a_joker_is_valued_at_once():
    view = play(plain(), 0, 0, 0, JOKER).view(0)
    assert (view.phase, view.legal, view.trick[0].value) == ("joker", tuple(range(57)), None)


@pytest.mark.parametrize(("value", "winner"), [(0, 2), (21, 2), (22, 0), (56, 0)])
def test_the_joker_loses_a_tie_and_the_winner_leads(value, winner):
    state = play(plain(), 0, 0, 0, JOKER, value, 11, 21)
    assert state.seat == state.view(0).leader == winner


def test_the_joker_loses_a_tie_with_an_earlier_card_too():
    assert play(plain(), 0, 0, 0, 1, 11, 21, 22, JOKER, 22, 12).won == (0, 0, 2)


@pytest.mark.parametrize(("limit", "places"), [(3, (1, 1, 3)), (4, None)])
def test_misses_are_scored_and_the_limit_ends_the_game(limit, places):
    state = play(plain(limit), 1, 1, 2, 1, 11, 21, 22, 2, 12, 23, 3, 13, 24, 4, 14, 25, JOKER, 0, 15)
    assert (state.scores, state.places) == ((1, 1, 3), places)
    if not state.over:
        assert (state.round, state.seat, state.view(0).dealer, state.phase) == (1, 1, 1, "bid")


@pytest.mark.parametrize(("missions", "expected"), [("none", {None}), ("standard", set(range(1, 23)))])
def test_the_missions_option_chooses_the_deck(missions, expected):
    views = [new_game(PILI, 2, seed, {"missions": missions}).view(0) for seed in range(200)]
    assert {view.mission and view.mission.number for view in views} == expected


@pytest.mark.slow
def test_about_a_fifth_of_random_four_player_games_end_in_a_shared_win():
    rng, games, shared = random.Random(0), 3000, 0
    for seed in range(games):
        *_, last = random_play(new_game(PILI, 4, seed), rng)
        shared += last.places.count(1) > 1
    assert shared / games == pytest.approx(0.2, abs=0.03)
