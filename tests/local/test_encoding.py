import hashlib
import random
import re

import numpy as np
import pytest

import arena
from arena.games.pili import encoding as pili
from arena.games.pili.missions import MISSIONS
from arena.games.steal import encoding as steal
from tests.docs import section

LAYOUTS = {"steal-the-pile": steal.LAYOUT, "pili-pili": pili.LAYOUT}
DIVISIONS = [("steal-the-pile", n) for n in range(2, 13)] + [("pili-pili", n) for n in range(2, 9)]


def positions(game, players, seed, **options):
    state, draw = arena.new_game(game, players, seed, options), random.Random(seed).random
    while not state.over:
        yield state
        state.apply(state.legal[int(draw() * len(state.legal))])
    yield state


def blocks(view):
    """Each block's counts, as they were before they were divided."""
    layout, values = LAYOUTS[view.game], view.encode()
    return {
        block.name: np.rint(values[layout.starts[block.name] :][: block.size] * block.most)
        .astype(int)
        .tolist()
        for block in layout.blocks
    }


def cards(flags):
    return {card for card, flag in enumerate(flags, 1) if flag}


@pytest.mark.parametrize(
    ("game", "sizes", "digest"),
    [("steal-the-pile", (244, 14), "d49367ebd7efd7e7"), ("pili-pili", (933, 57), "ef6104f034e000dc")],
)
def test_the_layout_never_changes(game, sizes, digest):
    """Trained weights depend on it. If this fails, mend the code and not the digest."""
    found, missions = hashlib.sha256(), set()
    options = {"limit": 50} if game == "pili-pili" else {}
    for players in [players for name, players in DIVISIONS if name == game]:
        for at, state in enumerate(positions(game, players, players, **options)):
            view = state.view(state.seat if at % 3 else at % players)
            values, mask = view.encode(), view.mask()
            assert (values.dtype, mask.dtype, values.size, mask.size) == (np.float32, bool, *sizes)
            assert 0 <= values.min() <= values.max() <= 1
            assert tuple(mask.nonzero()[0]) == view.legal
            found.update(values.astype("<f4").tobytes() + mask.tobytes())
            missions.add(getattr(view, "mission", None))
    assert game != "pili-pili" or missions == set(MISSIONS.values())
    assert found.hexdigest()[:16] == digest


@pytest.mark.parametrize(("game", "players"), DIVISIONS)
def test_hidden_cards_never_change_an_encoding(game, players):
    rng, changed = random.Random(0), 0
    for seed in range(3 if game == "pili-pili" else 1):
        for state in positions(game, players, seed):
            view = state.view(state.seat)
            other = view.sample(rng)
            changed += other.hands != state.hands
            assert np.array_equal(other.view(view.seat).encode(), view.encode())
    assert changed


def test_steal_the_pile_is_relative_to_the_seat_and_counts_the_cards():
    for state in positions("steal-the-pile", 7, 1):
        view = state.view(state.seat)
        found, order = blocks(view), [(view.seat + step) % 7 for step in range(7)]
        assert found["piles"] == [view.piles[seat] for seat in order] + [0] * 5
        assert [cards(found["tops"][13 * n :][:13]) for n in range(7)] == [
            {view.tops[seat]} - {None} for seat in order
        ]
        hidden = [rank for seat in order[1:] for rank in state.hands[seat]] + list(state._stock)
        assert found["unseen"] == [hidden.count(rank) for rank in range(1, 14)]


@pytest.mark.parametrize("effect", pili.EFFECTS)
def test_pili_pili_remembers_where_each_card_is(effect):
    remembered = 0
    for state in positions("pili-pili", 3, 1, missions=effect):
        view = state.view(state.seat)
        found, order = blocks(view), [(view.seat + step) % 3 for step in range(3)]
        known = [cards(found["known"][56 * n :][:56]) for n in range(7)]
        places = [cards(found[name]) for name in ("hand", "unseen", "played", "trick", "passing")] + known
        assert sorted(card for place in places for card in place) == list(range(1, 57))
        assert (places[0], len(places[2])) == (set(view.hand), 3 * sum(view.won))
        assert found["bids"][:3] == [view.bids[seat] or 0 for seat in order]
        assert found["effect"].index(1) == pili.EFFECTS.index(view.mission.effect)
        if effect != "swap":  # where a card can move on unseen
            assert all(known[n] <= set(state.hands[seat]) for n, seat in enumerate(order[1:]))
        remembered += sum(map(len, known))
    assert bool(remembered) == effect.startswith(("pass-", "hand-", "forehead", "open-hands", "swap"))


def test_the_docs_give_the_layouts():
    rows = re.findall(
        r"^\| `(\w+)` \| (\d+) \| (\d+) \|.*\| (\d+) \|$",
        section("reference", "Bots that learn"),
        re.MULTILINE,
    )
    assert rows == [
        (block.name, str(layout.starts[block.name]), str(block.size), str(block.most))
        for layout in LAYOUTS.values()
        for block in layout.blocks
    ]
    assert tuple(dict.fromkeys(mission.effect for mission in MISSIONS.values())) == pili.EFFECTS


@pytest.mark.slow
def test_a_bot_in_the_sandbox_gets_what_training_gets(desk):
    move = "view.legal[sum(view.encode().tobytes()) % view.mask().sum()]"
    desk.write("ada.py", f"def choose(view):\n    return {move}")
    desk("run ada.py random --players 3 --deals 1 --no-site")
    choose = arena.load_bot("ada.py")
    for game in desk.games():
        seat = game["seats"].index("ada")
        made = [move["move"] for move in game["moves"] if move["seat"] == seat]
        assert (game["faults"], made) == ([], [choose(view) for view in arena.views(game, seat)])
