"""`view.sample()`: a full state that agrees with all that the seat knows, and rests on nothing else."""

import pickle
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from arena import JOKER, new_game
from tests.games.positions import (
    PILI,
    STEAL,
    all_views,
    every_division,
    every_mission,
    play,
    random_game,
    random_play,
    random_positions,
    seeds,
    stacked_pili,
)

quick = settings(max_examples=8)
tables = st.integers(2, 8)


def future(state):
    *_, last = random_play(state.copy(), random.Random(0))
    return state.hands, all_views(last)


def assert_samples_agree(whole, rng, share):
    """For that share of the game's views, and then for another seat's view of the sample."""
    state = whole.after(0).state()
    for _, _, move in [*whole.moves, (None, None, None)]:
        for seat in range(whole.players):
            if rng.random() < share:
                view = state.view(seat)
                sample = view.sample(rng)
                assert sample.view(seat) == view
                assert (sample.over, sample.places, sample.seat == seat and not sample.over) == (
                    state.over,
                    state.places,
                    bool(view.legal),
                )
                other = sample.view(rng.randrange(whole.players))
                assert other.sample(rng).view(other.seat) == other
        if move is not None:
            state.apply(move)


@every_division
@quick
@given(seed=seeds)
def test_a_sample_gives_back_the_view(game, players, seed):
    rng = random.Random(seed)
    assert_samples_agree(random_game(game, players, rng), rng, share=0.6 / players**1.5)


@every_mission
@quick
@given(players=tables, seed=seeds)
def test_a_sample_gives_back_the_view_under_every_mission(mission, players, seed):
    rng = random.Random(seed)
    assert_samples_agree(random_game(PILI, players, rng, mission), rng, share=2 / players**1.5)


def assert_known_cards_stay(position, seat, rng):
    referee, state = position.referee(), position.state()
    sample = state.view(seat).sample(rng)
    for holder, hand in enumerate(referee.hands):
        if holder == seat or holder not in referee.choosing:
            assert referee.located[seat].intersection(hand) <= set(sample.hands[holder])
    held = [card for hand in sample.hands for card in hand]
    view = state.view(seat)
    played = [event.card for event in view.history if event.kind == "play" and event.round == view.round]
    cards = [*held, *played, *view.passing]
    assert len(cards) == len(set(cards))


@every_mission
@quick
@given(players=tables, seed=seeds)
def test_every_card_whose_place_is_known_is_in_that_place(mission, players, seed):
    for position, seat in random_positions(PILI, players, seed, mission):
        assert_known_cards_stay(position, seat, random.Random(seed))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_swapped_cards_are_followed_through_every_position(players):
    rng = random.Random(players)
    for _ in range(12):
        whole = random_game(PILI, players, rng, mission=39)
        assert_samples_agree(whole, rng, share=1)
        for length in range(len(whole.moves)):
            assert_known_cards_stay(whole.after(length), rng.randrange(players), rng)


def test_a_card_may_have_moved_on_in_a_swap_that_we_did_not_see():
    state = stacked_pili(39, [55, 1, 2, 3, 4], [11, 12, 13, 14, 54], [21, 22, 23, 24, 25])
    play(state, 1, 1, 1, 55, 11, 21, 1, 4, 12)  # seat 0 gives the 4 to seat 1

    def holders():
        samples = [state.view(0).sample(random.Random(seed)) for seed in range(60)]
        return {seat for sample in samples for seat, hand in enumerate(sample.hands) if 4 in hand}

    assert holders() == {1}
    play(state, 1, 54, 22, 2, 13, 23)  # seat 1 swaps with seat 2
    assert holders() == {1, 2}


@pytest.mark.parametrize("players", range(2, 13))
@quick
@given(seed=seeds)
def test_a_sample_of_steal_the_pile_deals_exactly_the_unseen_cards(players, seed):
    for position, seat in random_positions(STEAL, players, seed, count=2):
        view = position.state().view(seat)
        *_, last = random_play(view.sample(random.Random(seed)), random.Random(seed))
        history = last.view(seat).history
        cards = [*history[0].cards, *(event.card for event in history if event.kind == "play")]
        assert Counter(cards) == dict.fromkeys(range(1, 14), 4 * view.decks)


def assert_the_view_alone_decides(positions, seed):
    for position, seat in positions:
        view = position.state().view(seat)
        twin = position.twin(seat, random.Random(seed)).state().view(seat)
        sent = pickle.loads(pickle.dumps(replace(twin, bank_left=0.25)))
        assert future(view.sample(random.Random(seed))) == future(sent.sample(random.Random(seed)))


@every_division
@settings(max_examples=4)
@given(seed=seeds)
def test_a_sample_depends_on_the_view_alone(game, players, seed):
    assert_the_view_alone_decides(random_positions(game, players, seed, count=3), seed)


@every_mission
@settings(max_examples=5)
@given(players=tables, seed=seeds)
def test_a_sample_depends_on_the_view_alone_under_every_mission(mission, players, seed):
    assert_the_view_alone_decides(random_positions(PILI, players, seed, mission, count=3), seed)


@pytest.mark.parametrize("game", [STEAL, PILI])
def test_without_a_generator_a_sample_follows_the_random_module(game):
    view = new_game(game, 3, seed=1).view(0)
    hands = []
    for seed in (1, 1, 2):
        random.seed(seed)
        hands.append(view.sample().hands)
    assert hands[0] == hands[1] != hands[2]


def test_every_unseen_card_is_as_likely_as_the_next():
    view, rng = stacked_pili(13, [1, 2], [3, 4]).view(0), random.Random(0)
    held, drawn = Counter(), Counter()
    for _ in range(2700):
        sample = view.sample(rng)
        held.update(sample.hands[1])
        drawn.update(play(sample, 0, 0).hands[0][2:])
    assert set(held) == set(drawn) == set(range(3, JOKER + 1))
    # Chi-squared with 53 degrees of freedom passes 91 once in a thousand times.
    assert sum((count - 100) ** 2 / 100 for count in held.values()) < 91
    assert sum((count - 50) ** 2 / 50 for count in drawn.values()) < 91


def test_the_order_of_a_blind_hand_is_sampled_too():
    view = stacked_pili(28, [30, 10, 20], [1, 2, 3]).view(0)
    firsts = {play(view.sample(random.Random(seed)), 0, 0).legal for seed in range(30)}
    assert firsts == {(10,), (20,), (30,)}


def test_a_sample_draws_only_the_missions_that_are_left():
    rng = random.Random(0)
    state = new_game(PILI, 2, seed=1, options={"missions": "standard", "limit": 50})
    view = next(at.view(0) for at in random_play(state, rng) if at.round == 10)
    drawn = {event.mission.number for event in view.history if event.kind == "round"}
    following = {
        next(at for at in random_play(view.sample(rng), rng) if at.round == 11).view(0).mission.number
        for _ in range(100)
    }
    assert following == set(range(1, 23)) - drawn
