"""The built-in games, at every player count: the shared suite, and an independent referee."""

import pickle
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import new_game
from arena.engine.registry import DEFAULT_GAMES, GAMES
from arena.plugin.testing import Conformance
from tests.games.positions import (
    DIVISIONS,
    PILI,
    STEAL,
    all_views,
    every_division,
    every_mission,
    random_game,
    random_positions,
    seeds,
)
from tests.games.referee import MISSIONS, RANKS, REFEREES

quick = settings(max_examples=8)
pili_options = st.fixed_dictionaries(
    {"missions": st.sampled_from(["all", "standard", "none"]), "limit": st.integers(1, 50)}
)


class TestStealThePile(Conformance):
    game = STEAL
    deals = 2


class TestPiliPili(Conformance):
    game = PILI
    options = ({}, {"missions": "swap,simultaneous,forehead,blind-play", "limit": 3})
    deals = 2


def test_the_suite_covers_every_division():
    assert [(name, players) for name in DEFAULT_GAMES for players in GAMES[name].players] == DIVISIONS


def assert_steal_cards_conserved(state, shuffles):
    view = state.view(0)
    deck = [RANKS.index(card[0]) + 1 for card in shuffles[0]["cards"]]
    shown = [*view.history[0].cards, *(event.card for event in view.history if event.kind == "play")]
    held = [card for hand in state.hands for card in hand]
    assert Counter(shown + held) == Counter(deck[: len(deck) - view.stock])
    assert len(view.centre) + sum(view.piles) == len(shown)


def assert_pili_cards_conserved(state, shuffles):
    shuffle, views = shuffles[state.round], all_views(state)
    effect, size = MISSIONS[shuffle["mission"]]
    dealt = state.players * (size + (effect == "extra-card" and state.phase != "bid"))
    tricks = [event for event in views[0].history if event.kind == "trick" and event.round == state.round]
    played = [play.card for plays in (state.trick, *(trick.plays for trick in tricks)) for play in plays]
    held = [card for cards in (*state.hands, *(view.passing for view in views)) for card in cards]
    assert sorted(played + held) == sorted(shuffle["cards"][:dealt])


@every_division
@quick
@given(seed=seeds)
def test_cards_are_conserved(game, players, seed):
    assert_conserved = {STEAL: assert_steal_cards_conserved, PILI: assert_pili_cards_conserved}[game]
    whole = random_game(game, players, random.Random(seed))
    state = whole.after(0).state()
    for _, _, move in whole.moves:
        assert_conserved(state, whole.shuffles)
        state.apply(move)
    assert_conserved(state, whole.shuffles)


@every_division
@quick
@given(seed=seeds, options=pili_options)
def test_a_legal_move_always_exists_and_the_game_ends(game, players, seed, options):
    state, rng = new_game(game, players, seed, options if game == PILI else None), random.Random(seed)
    for _ in range(10_000):
        assert state.legal and list(state.legal) == sorted(set(state.legal))
        assert state.places is None
        state.apply(rng.choice(state.legal))
        if state.over:
            break
    assert state.over and state.legal == () and 1 in state.places


def assert_turns_match_the_referee(whole):
    state = whole.after(0).state()
    referee = REFEREES[whole.game](whole.players, whole.options, whole.shuffles)
    turns, move = referee.turns(), None
    for _, _, following in whole.moves:
        assert (state.seat, state.phase, list(state.legal)) == turns.send(move)
        assert list(state.scores) == referee.scores
        state.apply(move := following)
    with pytest.raises(StopIteration):
        turns.send(move)
    assert list(state.scores) == referee.scores


@every_division
@quick
@given(seed=seeds)
def test_the_moves_offered_are_those_of_the_rules(game, players, seed):
    assert_turns_match_the_referee(random_game(game, players, random.Random(seed)))


@every_mission
def test_the_moves_offered_under_each_mission_are_those_of_the_rules(mission):
    rng = random.Random(mission)
    for players in [*range(2, 9)] * 3:
        assert_turns_match_the_referee(random_game(PILI, players, rng, mission))


def assert_unseen_cards_stay_secret(positions, rng):
    for position, seat in positions:
        view, twin = position.state().view(seat), position.twin(seat, rng).state().view(seat)
        assert view.to_dict() == twin.to_dict()
        assert pickle.loads(pickle.dumps(view)) == twin  # which also compares the private fields


@every_division
@quick
@given(seed=seeds)
def test_changing_unseen_cards_leaves_view_and_history_unchanged(game, players, seed):
    assert_unseen_cards_stay_secret(random_positions(game, players, seed), random.Random(seed))


@every_mission
@settings(max_examples=12)
@given(players=st.integers(2, 8), seed=seeds)
def test_no_mission_gives_an_unseen_card_away(mission, players, seed):
    assert_unseen_cards_stay_secret(random_positions(PILI, players, seed, mission), random.Random(seed))


def test_no_position_of_a_simultaneous_trick_gives_the_joker_away():
    rng = random.Random(0)
    for _ in range(10):
        whole = random_game(PILI, 3, rng, mission=17)
        positions = [(whole.after(length), seat) for length in range(len(whole.moves)) for seat in range(3)]
        assert_unseen_cards_stay_secret(positions, rng)


@every_division
def test_a_twin_does_differ_in_its_hidden_cards(game, players):
    rng = random.Random(1)
    position = random_game(game, players, rng).after(1)
    assert position.twin(0, rng).state().hands != position.state().hands


def test_another_seed_gives_another_deal():
    assert all(new_game(game, 3, 1).shuffles != new_game(game, 3, 2).shuffles for game in (STEAL, PILI))
