"""`view.sample()`: a full state that agrees with all that the seat knows, and rests on nothing else."""

import pickle
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from arena import JOKER, ArenaError, new_game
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
    stacked_steal,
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


def assert_true_hands_can_be_fixed(positions, rng):
    for position, seat in positions:
        state = position.state()
        view = state.view(seat)
        if view.phase != state.phase:
            continue  # under `simultaneous`, a rival's Joker still seems to be in their hand
        whole = dict(enumerate(state.hands))
        some = {at: rng.sample(hand, rng.randint(0, len(hand))) for at, hand in whole.items()}
        assert view.sample(rng, hands=whole).hands == state.hands
        sample = view.sample(rng, hands=some)
        assert sample.view(seat) == view
        assert all(Counter(cards) <= Counter(sample.hands[at]) for at, cards in some.items())


@every_mission
def test_the_true_hands_or_any_part_of_them_can_be_fixed_under_every_mission(mission):
    for players in (2, 3, 5):
        positions = random_positions(PILI, players, mission, mission, count=10)
        assert_true_hands_can_be_fixed(positions, random.Random(players))


@pytest.mark.parametrize("players", [2, 4, 12])
def test_the_true_hands_can_be_fixed_in_steal_the_pile(players):
    assert_true_hands_can_be_fixed(random_positions(STEAL, players, 1, count=20), random.Random(0))


def test_a_fixed_card_may_have_moved_on_in_a_swap_but_only_where_it_could():
    state = stacked_pili(39, [55, 1, 2, 3, 4], [11, 12, 13, 14, 54], [21, 22, 23, 24, 25])
    play(state, 1, 1, 1, 55, 11, 21, 1, 4, 12)  # seat 0 gives the 4 to seat 1
    with pytest.raises(ArenaError, match="Seat 2 cannot hold 4: you know that it is elsewhere"):
        state.view(0).sample(hands={2: [4]})
    play(state, 1, 54, 22, 2, 13, 23)  # seat 1 swaps with seat 2
    for seat in (1, 2):
        assert 4 in state.view(0).sample(random.Random(0), {seat: [4]}).hands[seat]


def test_a_fixed_card_of_a_blind_hand_may_come_at_any_turn():
    view = play(stacked_pili(28, [30, 10, 20], [1, 2, 3]), 0, 0).view(0)
    assert {play(view.sample(random.Random(n), {1: [50]}), 30).legal == (50,) for n in range(30)} == {
        True,
        False,
    }


@pytest.mark.parametrize(
    ("game", "hands", "words"),
    [
        (PILI, {1: [55]}, "it has been played"),
        (PILI, {1: [1]}, "you hold it"),
        (PILI, {1: [57]}, "no such card"),
        (PILI, {1: [40], 2: [40]}, "already given to seat 1"),
        (PILI, {1: range(30, 36)}, "its hand size is 5"),
        (PILI, {0: [40]}, "it is your own"),
        (PILI, {3: [40]}, "no seat 3"),
        (PILI, {1: 40}, "list of integers"),
        (PILI, {1: [4.0]}, "list of integers"),
        (PILI, [[40]], "must be a dict"),
        (STEAL, {1: [7, 7]}, "no unseen 7"),
        (STEAL, {1: [14]}, "no unseen 14"),
        (STEAL, {0: [7, 7, 7]}, "it is your own"),
    ],
)
def test_impossible_hands_are_refused(game, hands, words):
    pili = play(stacked_pili(10, [55, 1, 2, 3, 4], [11, 12, 13, 14, 54], [21, 22, 23, 24, 25]), 0, 0, 0, 55)
    view = (pili if game == PILI else stacked_steal("2347", "77AK", "5689")).view(0)
    with pytest.raises(ArenaError, match=words):
        view.sample(hands=hands)
