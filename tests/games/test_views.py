"""What bots and scripts are promised about views, events, states and exported games."""

import copy
import json
import pickle
import random

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

import arena
from arena import ArenaError, PiliView, StealView, new_game, play_game
from tests.games.positions import PILI, STEAL, all_views, play, random_play, stacked_pili, stacked_steal

both_games = pytest.mark.parametrize("game", [STEAL, PILI])
CLOCKS = {"time_left": 3.0, "move_time": 1.0, "bank_left": 2.0}


def some_views(game):
    """Views from all through a game that is long enough to meet most Missions."""
    state = new_game(game, 3, seed=1, options={"limit": 50} if game == PILI else None)
    return [at.view(at.seat) for at in random_play(state, random.Random(1))][::7]


def as_json(view):
    return json.loads(json.dumps(view.to_dict()))


def test_every_field_of_steal_the_pile():
    view = play(stacked_steal("5A29", "5533", "5978"), 5, 5, 3).view(1)
    assert type(view) is StealView
    assert as_json(view) == CLOCKS | {
        "game": STEAL, "options": {}, "players": 2, "seat": 1, "round": 0, "phase": "play",
        "legal": [7, 8, 9], "hand": [7, 8, 9], "hand_sizes": [2, 3],
        "centre": [1, 2, 3, 9], "tops": [None, 5], "piles": [0, 3],
        "stock": 40, "decks": 1, "deal_sizes": [4, 4, 4, 4, 4, 4],
        "history": [
            {"kind": "open", "round": 0, "seat": None, "cards": [1, 2, 5, 9]},
            {"kind": "see", "round": 0, "seat": 1, "cards": [5, 7, 8, 9]},
            {"kind": "play", "round": 0, "seat": 0, "card": 5, "took": 1, "stolen_from": None},
            {"kind": "play", "round": 0, "seat": 1, "card": 5, "took": 2, "stolen_from": 0},
            {"kind": "play", "round": 0, "seat": 0, "card": 3, "took": 0, "stolen_from": None},
        ],
    }  # fmt: skip


def test_every_field_of_pili_pili():
    state = stacked_pili(39, [1, 2, 3, 4, 56], [11, 12, 13, 14, 15])
    view = play(state, 1, 2, 56, 9, 11, 0, 12, 1, 15).view(0)
    mission = {"number": 39, "effect": "swap", "cards": 5, "count": 0, "numbers": [], "expert": True}
    first_trick = [{"seat": 0, "card": 56, "value": 9}, {"seat": 1, "card": 11, "value": 11}]
    assert type(view) is PiliView
    assert as_json(view) == CLOCKS | {
        "game": PILI, "options": {"missions": "all", "limit": 50}, "players": 2, "seat": 0, "round": 0,
        "phase": "play", "legal": [2, 3, 4, 12], "hand": [2, 3, 4, 12], "hand_sizes": [4, 3],
        "dealer": 0, "leader": 1, "limit": 50, "tricks": 5, "mission": mission,
        "bids": [1, 2], "won": [0, 1], "pilis": [0, 0], "pending_pilis": [0, 0],
        "trick": [{"seat": 1, "card": 15, "value": 15}], "visible_hands": [None, None],
        "pass_to": None, "passing": [], "named": [None, None],
        "history": [
            {"kind": "round", "round": 0, "seat": None, "mission": mission, "dealer": 0},
            {"kind": "see", "round": 0, "seat": 0, "cards": [1, 2, 3, 4, 56]},
            {"kind": "bid", "round": 0, "seat": 0, "value": 1},
            {"kind": "bid", "round": 0, "seat": 1, "value": 2},
            {"kind": "play", "round": 0, "seat": 0, "card": 56},
            {"kind": "joker", "round": 0, "seat": 0, "value": 9},
            {"kind": "play", "round": 0, "seat": 1, "card": 11},
            {"kind": "trick", "round": 0, "seat": 1, "plays": first_trick},
            {"kind": "name", "round": 0, "seat": 1, "to": 0},
            {"kind": "pass", "round": 0, "seat": 1, "to": 0, "cards": [12]},
            {"kind": "pass", "round": 0, "seat": 0, "to": 1, "cards": [1]},
            {"kind": "play", "round": 0, "seat": 1, "card": 15},
        ],
    }  # fmt: skip


def test_a_score_event_holds_the_new_totals():
    view = play(stacked_pili(11, [7], [40]), 1, 1, 7, 40).view(0)
    [score] = [event.to_dict() for event in view.history if event.kind == "score"]
    assert score == {"kind": "score", "round": 0, "seat": None, "pilis": (1, 0)}


def assert_read_only(value):
    if isinstance(value, tuple):
        for item in value[-12:]:
            assert_read_only(item)
    elif isinstance(value, dict):
        for change in (lambda: value.update(limit=1), lambda: value.__setitem__("limit", 1), value.clear):
            with pytest.raises(TypeError, match="read-only"):
                change()
    elif not isinstance(value, int | float | str | None):
        for name in value.to_dict():
            with pytest.raises(AttributeError):
                setattr(value, name, 0)
            assert_read_only(getattr(value, name))


@both_games
def test_a_view_is_read_only_all_the_way_down(game):
    for view in some_views(game):
        assert_read_only(view)


@both_games
def test_a_view_is_a_snapshot(game):
    state = new_game(game, 3, seed=1)
    view = state.view(0)
    before = view.to_dict()
    list(random_play(state, random.Random(1)))
    assert view.to_dict() == before


@both_games
def test_a_view_survives_pickling_copying_and_the_wire(game):
    for view in some_views(game):
        sent = msgspec.msgpack.decode(msgspec.msgpack.encode(view), type=type(view))
        assert pickle.loads(pickle.dumps(view)) == copy.deepcopy(view) == sent == view
    assert pickle.loads(pickle.dumps(view.options)) == view.options


@both_games
def test_the_clocks_do_not_count_when_views_are_compared(game):
    first, second, *_ = some_views(game)
    later = replace(first, move_time=0.5, bank_left=0.25)
    assert later.time_left == 0.75
    assert (later == first, later != first, hash(later) == hash(first)) == (True, False, True)
    assert (second == first, second != first, first == first.to_dict()) == (False, True, False)


@both_games
def test_a_view_prints_one_field_to_a_line(game):
    view = some_views(game)[2]
    lines = str(view).splitlines()
    assert [line.partition("=")[0].strip() for line in lines[1:-1]] == list(view.to_dict())
    assert f"    history=<{len(view.history)} events>," in lines


@both_games
def test_only_the_seat_on_turn_has_legal_moves(game):
    for state in random_play(new_game(game, 3, seed=1), random.Random(1)):
        legal = [view.legal for view in all_views(state)]
        assert legal == [state.legal if seat == state.seat else () for seat in range(3)]


@both_games
def test_numpy_integers_are_integers(game):
    state, plain = new_game(game, np.int64(3), seed=1), new_game(game, 3, seed=1)
    state.apply(np.uint8(state.legal[-1]))
    plain.apply(plain.legal[-1])
    assert as_json(state.view(np.int64(1))) == as_json(plain.view(1))
    with pytest.raises(ValueError, match="not a legal move"):
        state.apply(np.True_)


@both_games
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))])
def test_states_and_samples_can_be_copied_and_pickled(game, duplicate):
    for state in (new_game(game, 3, seed=1), some_views(game)[4].sample(random.Random(1))):
        before = all_views(state)
        *_, ended = random_play(duplicate(state), random.Random(1))
        assert all_views(state) == before
        assert all_views(list(random_play(state, random.Random(1)))[-1]) == all_views(ended)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("pilipili", 2), "Did you mean 'pili-pili'"),
        ((PILI, 9), "for 2 to 8 players, not 9"),
        ((STEAL, "3"), "for 2 to 12 players, not '3'"),
        ((STEAL, 2, 1, {"limit": 3}), "no option 'limit'"),
        ((PILI, 2, 1, {"limit": 51}), "from 1 to 50, not 51"),
        ((PILI, 2, 1, {"missions": "some"}), "one of all, standard, none"),
    ],
)
def test_a_game_that_cannot_be_started_says_why(arguments, message):
    with pytest.raises(ValueError, match=message):
        new_game(*arguments)


@pytest.mark.parametrize("seat", [-1, 2, "0", 1.0, None, True])
def test_a_seat_that_does_not_exist_is_refused(seat):
    with pytest.raises(ValueError, match="there is no seat"):
        new_game(STEAL, 2).view(seat)
    with pytest.raises(ValueError, match="there is no seat"):
        next(arena.views(play_game(STEAL, ["random"] * 2), seat))


def test_without_a_seed_each_deal_is_new():
    assert new_game(STEAL, 12).hands != new_game(STEAL, 12).hands


@both_games
def test_an_exported_game_gives_back_the_views_that_a_seat_was_given(game):
    given = []

    def choose(view):
        given.append(view)
        return random.choice(view.legal)

    record = json.loads(json.dumps(play_game(game, ["random", choose, "greedy"], seed=1)))
    assert list(arena.views(record, 1)) == given
    third = [at for at, move in enumerate(record["moves"]) if move["seat"] == 1][2]
    record["faults"] = [{"seat": 1, "at": third}]
    assert list(arena.views(record, 1)) == given[:3]


@both_games
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda record: record["moves"][3].update(move=99), "move 3 breaks the rules"),
        (lambda record: record["moves"].pop(), "stop before the end"),
        (lambda record: record["shuffles"].pop(), "a shuffle is missing"),
        (lambda record: record["shuffles"][0]["cards"].pop(), "full deck"),
        (lambda record: record.update(rules_version=99), "upgrade card-arena"),
        (lambda record: record.pop("options"), "it has no 'options'"),
        (lambda record: record.pop("seats"), "it has no 'seats'"),
        (lambda record: record.pop("faults"), "it has no 'faults'"),
    ],
)
def test_a_spoilt_export_is_refused_with_the_reason(game, spoil, message):
    record = play_game(game, ["random"] * 2, seed=1)
    spoil(record)
    with pytest.raises(ArenaError, match=message):
        list(arena.views(record, 0))
