"""The tests that every game must pass, for its author to run with pytest."""

import inspect
import json
import pickle
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar

from arena.engine.chance import derive, root_key
from arena.engine.game import MOVES, Game
from arena.engine.record import Fixture, export, replay
from arena.engine.registry import find_game
from arena.engine.starter import games_line, starter_for
from arena.engine.state import State, View
from arena.engine.values import Event, Options
from arena.referee.game import MAX_MOVES, StandIn, Trusted, check_turn, check_view, play
from arena.site.viewer import standalone_page

__all__ = ["Conformance"]

_POSITIONS = 6  # of each game, for the tests that cost a whole game a position
_SAMPLES = 4  # of each of those positions


@dataclass(frozen=True)
class _Played:
    """A game of random moves, which the referee has already checked turn by turn."""

    game: Game
    players: int
    options: Options
    key: bytes
    record: dict[str, Any]

    @property
    def moves(self) -> list[int]:
        return [move["move"] for move in self.record["moves"]]

    def after(self, moves: int) -> State:
        state = self.game.start(
            self.players, self.options, self.game.deal(self.key, self.players, self.options)
        )
        for move in self.moves[:moves]:
            state.apply(move)
        return state

    def positions(self) -> Iterator[tuple[int, State]]:
        """Some, from the first to the last, each with the number of moves made."""
        for made in sorted({len(self.moves) * step // (_POSITIONS - 1) for step in range(_POSITIONS)}):
            yield made, self.after(made)

    def samples(self) -> Iterator[tuple[int, State, View, list[State]]]:
        """Each of those positions with one seat's view and some samples of it, if the game has samples."""
        for made, state in self.positions() if self.game.view_type.sample is not View.sample else ():
            view = state.view(made % self.players)
            yield made, state, view, [view.sample(random.Random(seed)) for seed in range(_SAMPLES)]


class Conformance:
    """Subclass it in a test file, under a name that starts with `Test`, and set `game`.

    Attributes:
        game: The name of an installed game.
        options: The sets of options to play with.
        deals: How many games to play with each of those, at each number of players.
        has_hidden_hands: Set it to False if all players see each other's cards from the start.
    """

    game: ClassVar[str]
    options: ClassVar[Sequence[Mapping[str, object]]] = ({},)
    deals: ClassVar[int] = 4
    has_hidden_hands: ClassVar[bool] = True
    _cache: ClassVar[list[_Played]]

    @classmethod
    def _games(cls) -> list[_Played]:
        if "_cache" not in vars(cls):
            game = find_game(cls.game)
            cases = product(game.players, map(game.read_options, cls.options), range(cls.deals))
            cls._cache = [_play(game, *case) for case in cases]
        return cls._cache

    def test_random_games_end_and_list_their_moves_in_order(self) -> None:
        for played in self._games():
            for state in replay(played.record):
                assert state.legal == tuple(sorted(set(state.legal))), (
                    f"`legal` must be an ascending tuple without repeats, not {state.legal!r}"
                )
            assert not state.legal and state.places, "a game must end by calling finish()"

    def test_the_deal_is_the_only_chance(self) -> None:
        for played in self._games():
            first, second = (played.after(len(played.moves)) for _ in range(2))
            assert (_views(first), first.scores) == (_views(second), second.scores), (
                "the same deal and moves must give the same game: take all chance from deal()"
            )

    def test_an_export_replays_to_the_same_game(self) -> None:
        for played in self._games():
            *_, state = replay(json.loads(json.dumps(played.record)))
            assert _views(state) == _views(played.after(len(played.moves))), (
                "`shuffles` must hold deal(0), deal(1) and so on, as far as they were used"
            )
            assert list(state.scores) == played.record["scores"]

    def test_the_shuffles_do_not_depend_on_the_moves(self) -> None:
        for played in self._games():
            first, second = (_play_out(played.after(0), seed).shuffles for seed in (1, 2))
            assert first.startswith(second) or second.startswith(first), (
                "every rotation of a deal must get the same shuffles, in the same order"
            )

    def test_an_illegal_move_changes_nothing(self) -> None:
        for played in self._games():
            for _, state in played.positions():
                before, legal = _views(state), state.legal[0] if state.legal else 1
                numbers = [move for move in MOVES if move not in state.legal][:20]
                wrong: list[Any] = [*numbers, -1, float(legal), str(legal), True, False, None, [legal]]
                for move in wrong:
                    with suppress(ValueError):
                        state.apply(move)
                        raise AssertionError(f"{move!r} was accepted, though only {state.legal} were legal")
                assert _views(state) == before

    def test_a_view_reaches_a_bot_whole(self) -> None:
        for played in self._games():
            for state in replay(played.record):
                check_view(played.game, state.view(state.seat))
            for _, state in played.positions():
                for view in _views(state):
                    assert pickle.loads(pickle.dumps(view)) == view
                    assert json.dumps(view.to_dict())
                    assert _can_hash(view), "a view and its events must hold tuples, and no lists or dicts"
                    assert view.options == played.options or not view.options

    def test_a_history_only_grows(self) -> None:
        for played in self._games():
            earlier: list[list[Any]] = [[] for _ in range(played.players)]
            for state in replay(played.record):
                for old, new in zip(earlier, state.events, strict=True):
                    assert new[: len(old)] == old, "a history must keep all of its events, in order"
                    assert all(isinstance(getattr(event, "kind", None), str) for event in new[len(old) :]), (
                        "every event needs a `kind`"
                    )
                earlier = [list(events) for events in state.events]

    def test_a_copy_is_independent_and_has_the_same_future(self) -> None:
        for played in self._games():
            for made, state in played.positions():
                ending = _views(_play_out(state.copy(), made))
                assert _views(state) == _views(played.after(made)), "playing on a copy changed the original"
                assert _views(_play_out(state, made)) == ending, "a copy must play on as the original does"

    def test_hidden_cards_stay_hidden(self) -> None:
        """Deal each game again with two cards exchanged, and compare what the seats are shown."""
        is_hidden = []  # for each change to the next seat's hand
        for played in self._games():
            for twin in _twins(played):
                state = played.after(0)
                for seat, (view, other) in enumerate(zip(_views(state), _views(twin), strict=True)):
                    rival = (seat + 1) % played.players
                    if state.hands[rival] != twin.hands[rival]:
                        is_hidden.append(view == other)
                _compare_views(state, twin, played.moves)
        if self.has_hidden_hands and is_hidden:
            assert any(is_hidden), (
                "a seat's first view, or its history, gives the next seat's hand away."
                " If that is meant, set has_hidden_hands = False"
            )

    def test_a_sample_agrees_with_its_view(self) -> None:
        for played in self._games():
            for _, _, view, (first, *_) in played.samples():
                assert first.view(view.seat) == view, "a sample must give its seat the view that it came from"
                assert _views(_play_out(first, 0)) == _views(_play_out(view.sample(random.Random(0)), 0)), (
                    "a sample must take all its chance from `rng`"
                )

    def test_a_sample_deals_from_what_is_left_of_the_deck(self) -> None:
        varies = []
        for played in self._games():
            deck = Counter(played.game.deck(played.players))
            # Unless a hand holds something else, as it does in a game that knows only the cards' ranks.
            is_of_deck = all(_held(state) <= deck for state in replay(played.record))
            for made, _, view, samples in played.samples():
                varies.append(len({sample.hands for sample in samples}) > 1)
                left = deck - _seen_to_go(played, made, view.seat)
                for sample in samples if is_of_deck else ():
                    assert not (extra := _held(sample) - deck), (
                        f"a sample holds {sorted(extra)} more often than the deck does: {sample.hands}"
                    )
                    assert not (extra := _held(sample) - left), (
                        f"a sample deals the cards {sorted(extra)}, which seat {view.seat} has seen go"
                    )
        if self.has_hidden_hands and varies:
            assert any(varies), "every sample of a view has the same hands: shuffle the unseen cards by `rng`"

    def test_a_sample_plays_on(self) -> None:
        for played in self._games():
            for made, state, view, (sample, *_) in played.samples():
                assert sample.over == state.over, "a sample must be over just when its game is"
                assert not view.legal or sample.seat == view.seat, (
                    "a sample must leave the turn with its seat"
                )
                sample.shuffles = sample.shuffles or state.shuffles  # a sample need not keep any
                rng = random.Random(made)
                for _ in range(MAX_MOVES):
                    check_turn(played.game, sample)
                    if sample.over:
                        break
                    check_view(played.game, sample.view(sample.seat))
                    sample.apply(rng.choice(sample.legal))
                assert sample.over, "a sample must play on to the end of the game"

    def test_a_sample_holds_the_hands_that_it_is_given(self) -> None:
        if "hands" not in inspect.signature(find_game(self.game).view_type.sample).parameters:
            return  # that is optional
        for played in self._games():
            for _, state, view, _ in played.samples():
                rival = (view.seat + 1) % played.players
                sample = view.sample(random.Random(0), hands={rival: state.hands[rival]})
                assert Counter(state.hands[rival]) <= Counter(sample.hands[rival]), "it must obey `hands`"
                assert sample.view(view.seat) == view

    def test_the_starter_enters_the_game_and_plays(self) -> None:
        game = find_game(self.game)
        bot: dict[str, Any] = {"__name__": "bot"}
        exec(starter_for([game]), bot)
        assert game.name in bot.get("GAMES", ()), f"starter.py needs the line {games_line([game])}"
        for played in self._games():
            seats = tuple(range(played.players))
            play(
                game,
                played.options,
                Fixture(1, 1, 1, 1, seats),
                played.key,
                [Trusted(bot["choose"])] * len(seats),
            )

    def test_the_stand_in_plays_legally_and_repeatably(self) -> None:
        for played in self._games():
            game, fixture = played.game, Fixture(1, 1, 1, 1, (None,) * played.players)
            first, second = (
                play(game, played.options, fixture, played.key, [StandIn(game) for _ in fixture.seats])
                for _ in range(2)
            )
            assert [move[:3] for move in first.moves] == [move[:3] for move in second.moves], (
                "a stand-in must take all its chance from `rng`"
            )

    def test_a_person_can_type_every_legal_move(self) -> None:
        for played in self._games():
            presenter, names = played.game.presenter, played.record["seats"]
            for state in replay(played.record):
                if not state.over:
                    view = state.view(state.seat)
                    assert all(isinstance(line, str) for line in presenter.describe_table(view, names))
                    assert set(presenter.prompt(view, names).answers.values()) == set(view.legal)

    def test_a_game_can_be_published(self) -> None:
        for played in self._games():
            assert f'data-move="{len(played.moves) - 1}"' in standalone_page(played.record)
            presenter, counts = played.game.presenter, [Counter[Any]() for _ in range(played.players)]
            presenter.count_figures(played.after(len(played.moves)).events[0], counts)
            for own in counts:
                presenter.figures(own, 1, "1 game")


def _play(game: Game, players: int, options: Options, number: int) -> _Played:
    key, rng = derive(root_key("conformance"), players, number), random.Random(number)
    bots = [Trusted(lambda view: rng.choice(view.legal))] * players
    record = play(game, options, Fixture(1, 1, 1, 1, tuple(range(players))), key, bots)
    names = [f"bot{seat}" for seat in range(players)]
    return _Played(game, players, options, key, export(record, key, "", game, options, names))


def _views(state: State) -> list[View]:
    return [state.view(seat) for seat in range(state.players)]


def _play_out(state: State, seed: int) -> State:
    rng = random.Random(seed)
    for _ in range(MAX_MOVES):
        if state.over:
            return state
        state.apply(rng.choice(state.legal))
    raise AssertionError(f"the game has not ended after {MAX_MOVES:,} moves")


def _held(state: State) -> Counter[int]:
    return Counter(card for hand in state.held for card in hand)


def _seen_to_go(played: _Played, moves: int, seat: int) -> Counter[int]:
    """The cards that have left all hands since the last shuffle, by the seat's own move or in its sight."""
    state, gone = played.after(0), Counter[int]()
    for move in played.moves[:moves]:
        mover, before, deal = state.seat, _held(state), (state.round, len(state.shuffles))
        told = len(state.events[seat])
        state.apply(move)
        named = {card for event in state.events[seat][told:] for card in _numbers_in(event)}
        left = before - _held(state)
        gone += Counter(
            {card: left[card] for card in left if card == move and (mover == seat or card in named)}
        )
        gone -= _held(state) - before
        if deal != (state.round, len(state.shuffles)):
            gone.clear()
    return gone


def _numbers_in(event: Event) -> Iterator[object]:
    for name in event.__struct_fields__[2:]:
        yield from value if isinstance(value := getattr(event, name), tuple) else [value]


def _can_hash(view: View) -> bool:
    with suppress(TypeError):
        return isinstance(hash(view), int)
    return False


def _twins(played: _Played) -> Iterator[State]:
    """The start of a game whose first shuffle has a card that is in some hand exchanged with another."""
    game, rng = played.game, random.Random(played.key)
    deal, hands = game.deal(played.key, played.players, played.options), played.after(0).hands
    size = len(game.deck(played.players))
    found = 0
    for _ in range(200):
        first = bytearray(deal(0))
        one, other = (-1 - at for at in rng.sample(range(size), 2))  # the cards end a packed shuffle
        first[one], first[other] = first[other], first[one]

        def changed(number: int, first: bytes = bytes(first)) -> bytes:
            return deal(number) if number else first

        twin = game.start(played.players, played.options, changed)
        if twin.hands != hands:
            yield twin
            if (found := found + 1) == _POSITIONS:
                return


def _compare_views(state: State, twin: State, moves: Sequence[int]) -> None:
    """Play both on, for as long as the same moves fit. Each seat's view may differ once its history has."""
    for move in moves:
        if (state.seat, state.phase) != (twin.seat, twin.phase) or move not in twin.legal:
            return
        state.apply(move)
        twin.apply(move)
        if (state.seat, state.phase) == (twin.seat, twin.phase):
            for view, other in zip(_views(state), _views(twin), strict=True):
                if (view.history, view.hand, view.legal) == (other.history, other.hand, other.legal):
                    assert view == other, (
                        f"seat {view.seat}'s view depends on cards that are in neither its hand nor its"
                        f" history. Hide them, or announce them in an event:\n{view}\n{other}"
                    )
