"""The base that plugins build on, with games that each make one mistake."""

import random
import sys
import types

import pytest

from arena.engine import plugins, registry
from arena.engine.game import GameError
from arena.engine.record import Fixture
from arena.errors import ArenaError
from arena.plugin.testing import Conformance
from arena.referee import game as referee
from arena.referee.job import Job
from arena.sandbox.limits import Limits
from arena.sandbox.process import BotFault
from tests.docs import blocks, page

(_, HIGH_CARD), _ = blocks(page("games"), "python")
TAKE = "        self.held[self.seat].remove(move)\n"


@pytest.fixture
def install(monkeypatch):
    """Make the game of the docs known to this process for one test, with one piece of it replaced."""

    def install(old="", new=""):
        assert old in HIGH_CARD
        module = types.ModuleType("high_card")
        monkeypatch.setitem(sys.modules, "high_card", module)
        exec("import random\n" + HIGH_CARD.replace(old, new, 1), vars(module))
        monkeypatch.setattr(plugins, "installed", lambda: {"high-card": plugins.Plugin("high_card:HighCard")})
        monkeypatch.setattr(registry.GAMES, "_loaded", dict(registry.GAMES._loaded))
        monkeypatch.setattr(registry.GAMES, "_broken", {})

    return install


def failures():
    suite = type("Suite", (Conformance,), {"game": "high-card", "deals": 1})()
    failed = set()
    for name in (name for name in dir(suite) if name.startswith("test_")):
        try:
            getattr(suite, name)()
        except Exception:
            failed.add(name)
    return failed


def test_the_sound_game_passes(install):
    install()
    assert failures() == set()


@pytest.mark.parametrize(
    ("old", "new", "test"),
    [
        ("cards[5 * seat : 5 * seat + 5])", "random.sample(cards, 5))", "the_deal_is_the_only_chance"),
        ("self.events[seat].append(See", "self.announce(See", "hidden_cards_stay_hidden"),
        ("self.trick.values())", "self.held[seat - 1] if any(self.won) else ())", "hidden_cards_stay_hidden"),
        ("tuple[See | Played, ...]", "tuple[See, ...]", "a_view_reaches_a_bot_whole"),
        ('"won": self.scores', '"won": self.won', "a_view_reaches_a_bot_whole"),
        (
            "tuple(self.held[0])",
            "tuple(self.held[0][::-1])",
            "random_games_end_and_list_their_moves_in_order",
        ),
        (TAKE, TAKE + "        self.events[0][:] = []\n", "a_history_only_grows"),
        ("self.shuffles += cards", "self.shuffles += deal(1)", "an_export_replays_to_the_same_game"),
        (
            "    def advance",
            "    def copy(self):\n        return self\n\n    def advance",
            "a_copy_is_independent_and_has_the_same_future",
        ),
    ],
)
def test_the_suite_finds_a_mistake(install, old, new, test):
    install(old, new)
    assert f"test_{test}" in failures()


@pytest.mark.parametrize("slots", ["", "__slots__ = ('trick', 'won')", "__slots__ = ('won', '__dict__')"])
def test_a_copy_is_whole_whatever_slots_are_declared(install, slots):
    install("    view_type = HighCardView\n", f"    view_type = HighCardView\n    {slots}\n")
    state = registry.new_game("high-card", 2, seed=1)
    twin = state.copy()
    while not twin.over:
        twin.apply(twin.legal[0])
    assert (sum(twin.won), state.won, state.trick, len(state.events[0])) == (5, [0, 0], {}, 1)


class Faulting(referee.Trusted):
    def choose(self, state):
        raise BotFault("timeout", "it never answered")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tuple(self.held[0])", "(3, 256)", "from 0 to 255"),
        ("self.legal = tuple(self.held[self.seat])", "self.legal = (-1,)", "from 0 to 255"),
        (TAKE, "        1 / 0\n", "failed on the move .* ZeroDivisionError"),
        (TAKE, "        return\n", "has not ended"),
        (
            "    def deck",
            "    def stand_in(self, view, rng):\n        return 0\n\n    def deck",
            "stand-in .* returned 0",
        ),
        (
            "    def deck",
            "    def stand_in(self, view, rng):\n        {}[1]\n\n    def deck",
            "stand-in .* KeyError",
        ),
        ("tuple[See | Played, ...]", "tuple[Played, ...]", "does not fit the types"),
        ("return tuple(self.won)", "return list(self.won)", "a tuple of one int"),
    ],
)
def test_a_games_mistake_is_an_error_and_no_bots_fault(install, monkeypatch, old, new, message):
    install(old, new)
    monkeypatch.setattr(referee, "MAX_MOVES", 100)
    game, players = registry.find_game("high-card"), [Faulting(None), None]
    with pytest.raises(GameError, match=message):
        referee.play(
            game, game.read_options({}), Fixture(1, 1, 1, 1, (0, None)), random.randbytes(32), players
        )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('game = "high-card"', 'game = "High Card"', "must be the same name"),
        ("range(2, 5)", "range(1, 5)", "starts at 2"),
        ("    def deck", "    def cards", "abstract .* deck"),
        ("class HighCard(Game)", "class HighCard", "not a subclass"),
        ("won: tuple[int, ...]", "won: list[int] | tuple[int, ...]", "TypeError"),
    ],
)
def test_a_broken_plugin_says_why_and_harms_no_other_game(install, old, new, message):
    install(old, new)
    with pytest.raises(ArenaError, match=f"does not load .* {message}"):
        registry.find_game("high-card")
    assert tuple(registry.GAMES) == registry.DEFAULT_GAMES


def test_a_worker_refuses_a_job_made_under_other_rules(install, monkeypatch):
    install()
    job = Job("high-card", {}, [], [], {}, "", Limits(), 0)
    monkeypatch.setattr(type(registry.GAMES["high-card"]), "rules_version", 2)
    with pytest.raises(ArenaError, match="needs version 1 of the rules of High Card, but version 2"):
        job.run(None, print)
