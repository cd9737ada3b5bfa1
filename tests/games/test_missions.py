"""A worked example of every Mission effect. Seat 0 deals, so it bids first and leads."""

import pytest

from arena import JOKER
from arena.games.pili.missions import MISSIONS
from tests.games.positions import all_views, play, stacked_pili


def events(state, seat, kind):
    """The fields after `round`, for each event of that kind in the first round."""
    history = state.view(seat).history
    return [tuple(e.to_dict().values())[2:] for e in history if (e.kind, e.round) == (kind, 0)]


def play_out(state):
    """Finish the round with everyone's first legal move, and return the Pilis."""
    number = state.round
    while state.round == number:
        state.apply(state.legal[0])
    return state.scores


def three_hands(mission):
    """Seat 0 holds 1, 2, 3 and so on, seat 1 holds 11, 12, 13, and seat 2 holds 21, 22, 23."""
    return stacked_pili(mission, *(range(low, low + MISSIONS[mission].cards) for low in (1, 11, 21)))


def test_every_effect_has_an_example():
    tested = {name.removeprefix("test_").replace("_", "-") for name in globals()}
    assert {mission.effect for mission in MISSIONS.values()} <= tested


def test_pass_left():
    state = play(three_hands(2), 0, 0, 0)
    assert (state.seat, state.phase, state.view(0).pass_to) == (0, "pass", 1)
    state.apply(6)
    assert (state.seat, state.legal, state.view(0).passing) == (0, (1, 2, 3, 4, 5), (6,))
    state.apply(1)
    assert state.view(1).hand == (11, 12, 13, 14, 15, 16)  # nothing arrives until everyone has chosen
    play(state, 11, 12, 25, 26)
    assert state.hands == ((2, 3, 4, 5, 25, 26), (1, 6, 13, 14, 15, 16), (11, 12, 21, 22, 23, 24))
    assert events(state, 0, "pass") == [(0, 1, (1, 6)), (1, 2, None), (2, 0, (25, 26))]
    assert (state.seat, state.phase, state.view(0).pass_to) == (0, "play", None)


def test_pass_right():
    state = play(three_hands(3), 0, 0, 0)
    assert state.view(0).pass_to == 2
    play(state, 1, 11, 21)
    assert state.hands == ((2, 3, 4, 5, 11), (12, 13, 14, 15, 21), (1, 22, 23, 24, 25))


def test_hand_left():
    state = play(three_hands(5), 0, 0, 0)
    assert state.hands == ((21, 22, 23, 24), (1, 2, 3, 4), (11, 12, 13, 14))
    assert state.phase == "play"
    assert events(state, 1, "pass") == [(0, 1, (1, 2, 3, 4)), (1, 2, (11, 12, 13, 14)), (2, 0, None)]


def test_hand_right():
    assert play(three_hands(6), 0, 0, 0).hands == ((11, 12, 13), (21, 22, 23), (1, 2, 3))


def test_no_zero():
    state = three_hands(7)
    assert state.legal == (1, 2, 3, 4)
    assert play(state, 1, 1).legal == (1, 3, 4)  # 2 would make the bids add up


def test_no_one():
    state = three_hands(9)
    assert state.legal == (0, 2, 3)
    assert play(state, 0, 0).legal == (0, 2)


def test_forehead():
    state = stacked_pili(11, [7], [40], [JOKER])
    assert (state.view(0).hand, state.view(0).visible_hands) == ((), (None, (40,), (JOKER,)))
    assert events(state, 0, "see") == [(1, (40,)), (2, (JOKER,))]
    play(state, 0, 0, 0)
    assert (state.view(0).hand, state.view(0).visible_hands) == ((7,), (None, (40,), (JOKER,)))
    assert events(state, 0, "see")[2:] == [(0, (7,))]


def test_extra_card():
    state = stacked_pili(13, [10, 20], [30, 40], next_cards=[15, 5])
    assert (state.view(0).tricks, state.legal) == (3, (0, 1, 2, 3))
    assert play(state, 1).legal == (0, 1, 3)
    assert play(state, 1).hands == ((10, 15, 20), (5, 30, 40))
    assert events(state, 0, "see") == [(0, (10, 20)), (0, (15,))]
    assert play_out(state) == (0, 1)


def test_open_hands():
    state = three_hands(15)
    assert state.view(1).visible_hands == (None, None, None)
    play(state, 0, 0, 0, 4)
    assert state.view(1).visible_hands == ((1, 2, 3), None, (21, 22, 23, 24))


def test_simultaneous():
    state = play(stacked_pili(17, [1, 2, 3, 4], [11, 12, 13, JOKER], [21, 22, 23, 24]), 0, 0, 0, 4)
    before = state.view(2)
    state.apply(JOKER)
    assert state.view(2) == before  # not even the phase gives the Joker away
    state.apply(30)
    assert (state.view(2).trick, events(state, 2, "play"), events(state, 2, "joker")) == ((), [], [])
    assert [card.to_dict() for card in state.view(1).trick] == [{"seat": 1, "card": JOKER, "value": 30}]
    state.apply(24)
    assert events(state, 2, "play") == [(2, 24), (0, 4), (1, JOKER)]
    assert events(state, 2, "joker") == [(1, 30)]
    assert state.won == (0, 1, 0)


@pytest.mark.parametrize(("bid", "pilis"), [(2, 3), (1, 6), (3, 6)])
def test_shed(bid, pilis):
    # A first round without a Mission leaves seat 0 with five Pilis. In the second it wins two tricks.
    first = {"mission": None, "cards": list(range(1, 57))}
    state = stacked_pili(19, [1, 2, 3, 54, 55], [11, 12, 13, 14, 15], before=[first])
    assert play_out(play(state, 5, 5)) == (5, 0)
    assert play_out(play(state, 0, bid)) == (pilis, 3)


def test_shed_stops_at_no_pilis():
    assert play_out(play(three_hands(19), 1, 0, 5)) == (1, 0, 0)


def test_blind_bid():
    state = three_hands(21)
    assert (state.view(0).hand, state.view(0).hand_sizes, events(state, 0, "see")) == ((), (3, 3, 3), [])
    assert play(state, 0, 0, 0).view(0).hand == (1, 2, 3)


@pytest.mark.parametrize(("value", "winner"), [(0, 1), (9, 1), (10, 0), (56, 0)])
def test_inverted(value, winner):
    state = stacked_pili(23, [10, 11, 12, 13, 14], [20, 21, 22, 23, JOKER], [30, 31, 32, 33, 34])
    assert play(state, 0, 0, 0, 10, JOKER, value, 30).seat == winner


def test_glance():
    state = stacked_pili(26, [50, 3, 20, 1, 55], [11, 12, 13, 14, 15])
    assert state.view(0).hand == (3, 20, 50)
    assert play(state, 0, 0).view(0).hand == (1, 3, 20, 50, 55)
    assert events(state, 0, "see") == [(0, (3, 20, 50)), (0, (1, 55))]


def test_blind_play():
    state = stacked_pili(28, [30, JOKER, 10], [2, 3, 1])
    assert all_views(state) == all_views(stacked_pili(28, [10, 30, JOKER], [1, 2, 3]))
    assert play(state, 0, 0).legal == (30,)
    assert play(state, 30, 2).legal == (JOKER,)
    assert play(state, JOKER).legal == tuple(range(57))


def test_first_last():
    state = play(stacked_pili(30, [50, 1, 2, 3, 4], [11, 12, 13, 14, 15]), 1, 3, 50, 11)
    assert (state.view(0).pending_pilis, state.scores) == ((1, 0), (0, 0))
    assert play_out(state) == (1, 2)  # seat 1 wins the last trick, and one too many
    assert play_out(play(three_hands(30), 1, 0, 5)) == (1, 0, 2)


def test_no_repeat():
    state = three_hands(32)
    assert state.legal == (0, 1, 2, 3, 4, 5)
    assert play(state, 1).legal == (0, 2, 3, 4, 5)
    assert play(state, 0).legal == (1, 2, 3, 5)  # only the latest bid is barred, and 4 would add up


def test_high_low():
    state = play(stacked_pili(34, [5, 10, 15, 20, JOKER], [1, 2, 3, 4, 6]), 0, 0)
    assert state.legal == (5, 20, JOKER)
    assert play(state, 20).legal == (1, 6)
    assert play(state, 1).legal == (5, 15, JOKER)
    assert play(state, 15, 2, 10, 3).legal == (5, JOKER)
    assert play(state, 5, 4).legal == (JOKER,)


def test_hot_cards():
    state = play(stacked_pili(37, [10, 41, 42, 43, JOKER], [20, 1, 2, 3, 30]), 4, 0)
    assert play(state, 10, 20).view(0).pending_pilis == (0, 1)  # two hot cards cost one Pili
    assert play(state, 1, JOKER, 50).view(0).pending_pilis == (0, 1)  # a Joker worth 50 is not the 50
    assert play(state, 41, 30).view(0).pending_pilis == (1, 1)
    assert play_out(state) == (1, 2)


def test_swap():
    state = play(three_hands(39), 0, 0, 0, 1, 11, 21)
    assert (state.seat, state.phase, state.legal) == (2, "name", (0, 1))
    assert (play(state, 0).seat, state.phase, state.view(2).pass_to) == (2, "pass", 0)
    assert (play(state, 22).seat, state.legal, state.view(0).pass_to) == (0, (2, 3, 4, 5), 2)
    assert (play(state, 2).seat, state.phase) == (2, "play")
    assert state.hands == ((3, 4, 5, 22), (12, 13, 14, 15), (2, 23, 24, 25))
    assert events(state, 0, "pass") == [(2, 0, (22,)), (0, 2, (2,))]
    assert events(state, 1, "pass") == [(2, 0, None), (0, 2, None)]
    play_out(state)
    assert len(events(state, 1, "name")) == 4  # of five tricks


def test_tether():
    state = play(three_hands(40), 1, 0, 2)
    assert (state.seat, state.phase, state.legal) == (0, "name", (1, 2))
    assert play(state, 2, 0, 1).view(1).named == (2, 0, 1)
    assert play_out(state) == (1 + 3, 0 + 1, 3 + 0)  # a named seat's own tether is not passed on
