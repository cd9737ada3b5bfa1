"""The base that plugins build on, with games that each make one mistake."""

import random
import sys
import types

import pytest

import arena
from arena.engine import plugins, registry
from arena.engine.game import GameError
from arena.engine.record import Fixture
from arena.errors import ArenaError
from arena.plugin import STANDARD_DECK, Presenter, rank_of, suit_of
from arena.plugin.testing import Conformance
from arena.referee import game as referee
from arena.referee.job import Job
from arena.sandbox.limits import Limits
from arena.sandbox.process import BotFault
from tests.docs import blocks, page

(_, HIGH_CARD), _ = blocks(page("games"), "python")
TAKE = "        self.held[self.seat].remove(move)\n"
SAMPLED = "sample_key(rng), hands)\n"
FROM_THE_DECK = "a_sample_deals_from_what_is_left_of_the_deck"
SUITED = """
from arena.plugin import STANDARD_DECK as DECK, StandardPresenter

class Game(Game):
    presenter = StandardPresenter()
"""


@pytest.fixture
def install(monkeypatch):
    """Make the game of the docs known to this process for one test, with one piece of it replaced."""

    def install(old="", new=""):
        assert old in HIGH_CARD
        module = types.ModuleType("high_card")
        module.__file__ = "/nowhere/high_card.py"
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
        (
            SAMPLED,
            f"{SAMPLED}        held = [h if h is held[self.seat] else [*held[self.seat-1]] for h in held]\n",
            FROM_THE_DECK,
        ),
        ("[*self.hand, *(play.card for play in plays)]", "self.hand", FROM_THE_DECK),
        ("[card for card in DECK if", "[card for card in range(1, 99) if", FROM_THE_DECK),
        ("sample_key(rng), hands)", "b'', hands)", FROM_THE_DECK),
        ("sample_key(rng), hands)", "sample_key(rng))", "a_sample_holds_the_hands_that_it_is_given"),
        (
            "        return state\n",
            "        state.finish = lambda: None\n        return state\n",
            "a_sample_plays_on",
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


def test_the_standard_deck_is_named_alike_in_a_hand_a_prompt_a_sentence_and_a_drawing(install):
    install("DECK = range(1, 21)", SUITED)
    game, names = registry.find_game("high-card"), ["ada", "bo"]
    state = game.start(2, {}, lambda _: bytes([0, 12, 22, 40, 51, 1, 13, 26, 38, 50]))
    prompt = game.presenter.prompt(state.view(0), names)
    assert prompt.choices == "A♠, K♠, 10♥, 2♣, K♣; type as for A♠"
    assert [prompt.answers[typed] for typed in ("10h", "10♥", "2c", "40")] == [22, 22, 40, 40]
    state.apply(22)
    assert game.presenter.describe(state.events[1][-1], names) == "ada: play (card 10♥)."
    assert game.presenter.describe_table(state.view(1), names) == ["trick: 10♥", "won: 0 0"]
    position = game.presenter.draw(state)
    assert "trick 10♥" in position.notice.text
    assert [(card.face, card.style) for card in position.seats[1].hand][:2] == [("2♠", ""), ("A♥", "red")]
    assert len({(suit_of(card), rank_of(card)) for card in STANDARD_DECK}) == 52
    assert [(rank_of(card), rank_of(card, ace_high=True)) for card in (13, 14, 25)] == [
        (1, 14),
        (2, 2),
        (13, 13),
    ]
    assert failures() == set()


def test_a_move_that_is_no_card_keeps_its_number():
    presenter = type("Few", (Presenter,), {"card_name": lambda _, card: "JQK"[card]})()
    assert [presenter.move_name(*move) for move in (("play", 1), ("bid", 1), ("play", 9))] == ["Q", "1", "9"]


def test_new_writes_a_bot_for_the_games_that_are_named_or_else_the_competitions(install, desk):
    install()
    desk("new ada --game 'High Card'")
    desk("new bo --game high-card --game pili-pili --from random")
    desk.write("competition.toml", 'game = ["pili-pili"]')
    desk("new cy")
    for bot, games in {"ada": ["high-card"], "bo": ["high-card", "pili-pili"], "cy": ["pili-pili"]}.items():
        exec((desk.folder / f"{bot}.py").read_text(), module := {})
        assert module["GAMES"] == games and not arena.play_game(games[0], [module["choose"]] * 2)["faults"]
    assert "`view.trick`, `view.won`" in (desk.folder / "ada.py").read_text()
    desk.refuses("new di --game high-card --from counter", 2, "does not play High Card")
    desk.refuses("new di --game high-card --lang c", 2, "Python")
    desk.refuses("new di --game hi-card", 2, "'high-card'")


def test_a_package_may_have_its_own_starter_which_the_suite_tries(install, desk):
    install()
    sys.modules["high_card"].__file__ = str(desk.write("high_card/__init__.py", ""))
    desk.write("high_card/starter.py", "def choose(view):\n    return max(view.legal)\n")
    assert (
        arena.new_bot("ada", game="high-card").read_text()
        == "def choose(view):\n    return max(view.legal)\n"
    )
    assert failures() == {"test_the_starter_enters_the_game_and_plays"}
