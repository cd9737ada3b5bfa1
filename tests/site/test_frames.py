"""A replay's frames against the rules' own states and views."""

import random
from itertools import pairwise

import pytest

from arena.engine.record import replay
from arena.engine.registry import GAMES
from arena.games.pili.events import JOKER
from arena.games.pili.missions import MISSIONS
from arena.site.frames import frames_of

RANKS = ["A", *map(str, range(2, 11)), "J", "Q", "K"]


def played(name, players, shuffles, seed):
    """An exported game of random moves. `shuffles` gives each round's, in its exported form."""
    game, rng, used = GAMES[name], random.Random(seed), {}

    def deal(round):
        return game.import_shuffle(used.setdefault(round, shuffles(rng)))

    state, moves = game.start(players, game.read_options({}), deal), []
    while not state.over:
        moves.append({"seat": state.seat, "phase": state.phase, "move": rng.choice(state.legal)})
        state.apply(moves[-1]["move"])
    return {
        "game": name,
        "rules_version": 1,
        "options": {},
        "seats": [f"bot{s}" for s in range(players)],
        "shuffles": list(used.values()),
        "moves": moves,
        "faults": [],
        "scores": list(state.scores),
        "places": list(state.places),
    }


def positions(record):
    """Each state of the game, with the last frame before the next move."""
    *frames, _ = frames_of(record)
    assert [f.links[0] for f in frames if f.mover is not None] == [
        f"move={n}" for n in range(len(record["moves"]))
    ]
    before_moves = [frame for frame, after in pairwise(frames) if after.mover is not None]
    return zip(replay(record), [*before_moves, frames[-1]], strict=True)


def seen(cards, seat):
    return [card for card in cards if card.seen >> seat & 1]


@pytest.mark.parametrize("players", [2, 5, 12])
def test_steal_the_pile(players):
    deck = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"] * (1 + (players > 6))
    record = played("steal-the-pile", players, lambda rng: {"cards": rng.sample(deck, len(deck))}, players)

    def ranks(cards):
        return tuple(RANKS.index(card.face[:-1]) + 1 if card.face else None for card in cards)

    for state, frame in positions(record):
        view, seats = state.view(0), frame.position.seats
        assert ranks(spot.card for spot in frame.position.centre) == view.centre
        assert ranks(seat.front[0].card for seat in seats) == view.tops
        assert [seat.counts for seat in seats] == [(("Pile", str(size)),) for size in view.piles]
        assert tuple(ranks(seat.hand) for seat in seats) == state.hands
        assert all(card.seen == 1 << number for number, seat in enumerate(seats) for card in seat.hand)


def test_of_equal_ranks_the_earliest_dealt_is_played():
    deck = [rank + suit for rank in "A23456789TJQK" for suit in "HSDC"]  # seat 0 gets the four twos
    frames = frames_of(played("steal-the-pile", 2, lambda rng: {"cards": deck}, 0))
    assert frames[1].position.centre[-1].card.face == "2♥"
    assert frames[3].position.seats[0].front[0].card.face == "2♠"


@pytest.mark.parametrize("mission", {m.effect: m.number for m in MISSIONS.values()}.values())
def test_each_seat_sees_what_its_view_held_in_pili_pili(mission):
    def shuffle(rng):
        cards = rng.sample(range(1, JOKER), JOKER - 1)
        cards.insert(rng.randrange(3), JOKER)
        return {"mission": mission, "cards": cards}

    def numbers(cards):
        return tuple(JOKER if "★" in card.face else int(card.face) for card in cards)

    for state, frame in positions(played("pili-pili", 3, shuffle, mission)):
        seats, centre = frame.position.seats, [spot.card for spot in frame.position.centre]
        assert frame.position.notice.text == MISSIONS[mission].text
        assert tuple(numbers(seat.hand) for seat in seats) == state.hands
        for me, view in enumerate(map(state.view, range(3))):
            hands = [view.hand if seat == me else view.visible_hands[seat] or () for seat in range(3)]
            assert [numbers(seen(seat.hand, me)) for seat in seats] == hands
            assert numbers(seen([spot.card for seat in seats for spot in seat.front], me)) == view.passing
            if not any("fresh" in card.style for card in centre):  # a trick just won stays on show
                assert numbers(seen(centre, me)) == tuple(play.card for play in view.trick)
            assert dict(seats[me].counts)["Won"] == str(view.won[me])


def test_a_seat_is_told_only_what_it_saw():
    record = played("pili-pili", 3, lambda rng: {"mission": 17, "cards": list(range(1, 57))}, 0)
    first_play = frames_of(record)[4]
    words = f"bot0 plays {record['moves'][3]['move']}."
    assert list(first_play.words) == [words, words, *["bot0 plays a card face down."] * 2]


def test_a_rounds_last_move_shows_its_trick_and_its_score():
    record = played("pili-pili", 2, lambda rng: {"mission": 11, "cards": list(range(1, 57))}, 0)
    _, _, _, _, scored, dealt, *_ = frames_of(record)
    bids = [move["move"] for move in record["moves"][:2]]
    assert [(spot.card.face, "fresh" in spot.card.style) for spot in scored.position.centre] == [
        ("1", False),
        ("2", True),
    ]
    for seat, bid, won in zip(scored.position.seats, bids, (0, 1), strict=True):
        miss = abs(bid - won)
        assert seat.counts == (("Bid", str(bid)), ("Won", str(won)), ("Pilis", str(miss)), ("", f"+{miss}"))
    assert (dealt.links[0], dealt.position.centre) == ("round=2", ())
