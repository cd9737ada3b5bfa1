"""Steal the Pile: worked examples, and the figures that random play is known to give."""

import random
from math import sqrt

import pytest

from arena import new_game
from tests.games.positions import STEAL, play, random_play, stacked_steal


def table(state):
    view = state.view(0)
    return view.centre, view.tops, view.piles, (view.history[-1].took, view.history[-1].stolen_from)


def opening():
    return stacked_steal("5529", "5533", "QK78")


def test_a_match_takes_every_open_pile_of_its_rank():
    assert opening().legal == (3, 5)
    assert table(play(stacked_steal("5529", "5333", "K788"), 5)) == ((2, 9), (5, None), (3, 0), (2, None))


def test_a_card_that_matches_nothing_is_a_new_open_pile():
    assert table(play(opening(), 3)) == ((2, 3, 5, 5, 9), (None, None), (0, 0), (0, None))


def test_matching_a_pile_steals_all_of_it():
    state = play(stacked_steal("5A29", "5533", "5978"), 5, 9, 3, 5)
    assert table(state) == ((1, 2, 3), (None, 5), (0, 5), (2, 0))


def test_matching_ones_own_pile_adds_one_card():
    assert table(play(stacked_steal("5A29", "5533", "5978"), 5, 7, 5)) == (
        (1, 2, 7, 9),
        (5, None),
        (3, 0),
        (0, None),
    )


def test_each_round_starts_one_seat_further_left():
    starters = {}
    for state in random_play(new_game(STEAL, 3, seed=1), random.Random(1)):
        starters.setdefault(state.round, state.seat)
    assert starters == {0: 0, 1: 1, 2: 2, 3: 0}


def test_the_smallest_piles_split_the_centre_and_the_rest_goes_to_nobody():
    endings = (list(random_play(new_game(STEAL, 4, seed), random.Random(seed)))[-1] for seed in range(999))
    state = next(state for state in endings if state.piles.count(0) == 2 and len(state.centre) == 5)
    assert state.scores == tuple(pile or 2 for pile in state.piles)


def random_results(players, games):
    """Wins by seat in per cent, and the mean open piles left, when each *card* in hand is equally likely."""
    rng, wins, left = random.Random(0), [0.0] * players, 0
    for seed in range(games):
        state = new_game(STEAL, players, seed)
        while not state.over:
            state.apply(rng.choice(state.held[state.seat]))
        places = state.places
        for seat, place in enumerate(places):
            wins[seat] += (place == 1) / places.count(1)
        left += len(state.centre)
    return [100 * won / games for won in wins], left / games


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wins", "left"), [([49.3, 50.7], 2.91), ([34.0, 33.7, 32.3], 3.39), ([25.9, 23.7, 24.3, 26.2], 3.63)]
)
def test_random_play_gives_the_known_figures(wins, left):
    games = 8000
    measured_wins, measured_left = random_results(len(wins), games)
    assert measured_wins == pytest.approx(wins, abs=3 * 50 / sqrt(games))  # three standard errors
    assert measured_left == pytest.approx(left, abs=0.06)


@pytest.mark.slow
def test_twelve_seats_are_far_from_equal():
    wins, _ = random_results(12, 3000)
    assert (min(wins), max(wins)) == pytest.approx((5, 12), abs=1.5)
