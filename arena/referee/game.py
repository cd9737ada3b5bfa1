"""One game, from the deal to the record."""

import random
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, Protocol

import msgspec

from arena.engine.chance import derive_seed, seat_seed
from arena.engine.game import MOVES, Game, GameError
from arena.engine.record import Fault, Fixture, GameRecord, Move
from arena.engine.state import State, View, as_integer
from arena.engine.values import Options
from arena.errors import UsageError
from arena.sandbox.failures import BotFault

MAX_MOVES = 100_000  # in one game of a plugin, whose rules might never end


class Player(Protocol):
    def begin(self, seat: int, seed: int) -> None: ...

    def choose(self, state: State) -> tuple[int, int]:
        """A move that has been checked to be legal, and the CPU microseconds that it took."""

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None: ...


def play(game: Game, options: Options, fixture: Fixture, key: bytes, players: Sequence[Player]) -> GameRecord:
    """`key` holds all the game's chance: its shuffles, and each seat's seed.

    The house bots do not know a plugin's game, so its own stand-in takes each of the fixture's empty seats.
    Raises GameError for a mistake of the game or of a stand-in, which must never count against a bot.
    """
    with _blaming(game, "failed to start"):
        state = game.start(len(players), options, game.deal(key, len(players), options))
    advance: Callable[[int], None] = state.advance
    if not game.built_in:
        players = [
            StandIn(game) if bot is None else it for bot, it in zip(fixture.seats, players, strict=True)
        ]
        advance = _watched(game, state)
    for seat, player in enumerate(players):
        player.begin(seat, seat_seed(key, seat))
    choosers: list[Callable[[State], tuple[int, int]]] = [player.choose for player in players]
    moves: list[Move] = []
    faults: list[Fault] = []
    while not state.over:
        seat = state.seat
        try:
            move, cpu_us = choosers[seat](state)
        except BotFault as fault:
            if fixture.seats[seat] is None:
                raise GameError(
                    f"A stand-in for {game.title} failed ({fault.kind}): {fault.message}"
                ) from None
            check_view(game, state.view(seat))
            faults.append(Fault(seat, len(moves), fault.kind, fault.message, fault.traceback))
            choosers[seat] = _any_legal_move(derive_seed(key, "fault", seat))
            continue
        moves.append((seat, state.phase, move, cpu_us))
        advance(move)

    faulted = tuple(sorted(fault.seat for fault in faults))
    places = state.places_with_faults(faulted)
    for player in players:
        player.finish(state, places, faulted)
    return GameRecord(fixture, game.rules_version, state.shuffles, moves, faults, state.scores, places)


@contextmanager
def _blaming(game: Game, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error} ({where.filename}, line {where.lineno})"
        raise GameError(f"The game {game.name} {what}. {cause}") from error


def _watched(game: Game, state: State) -> Callable[[int], None]:
    """`state.advance`, with a check of what a plugin's rules then ask for."""
    made = count(1)

    def advance(move: int) -> None:
        with _blaming(game, f"failed on the move {move}"):
            state.advance(move)
        check_turn(game, state)
        if next(made) > MAX_MOVES:
            raise GameError(f"The game {game.name} has not ended after {MAX_MOVES:,} moves.")

    check_turn(game, state)
    return advance


def check_turn(game: Game, state: State) -> None:
    """Raise GameError unless the state asks for something that a bot can answer, or has whole scores."""
    if state.over:
        scores = state.scores
        if not (type(scores) is tuple and [type(score) for score in scores] == [int] * state.players):
            raise GameError(
                f"The game {game.name} must score with a tuple of one int a seat, not {scores!r}."
            )
        if not state.shuffles:
            raise GameError(f"The game {game.name} did not add the shuffles that it used to `shuffles`.")
    elif state.seat not in range(state.players):
        raise GameError(f"The game {game.name} gave the turn to seat {state.seat!r} of {state.players}.")
    elif not state.legal or any(type(move) is not int or move not in MOVES for move in state.legal):
        raise GameError(
            f"The game {game.name} offers the moves {state.legal!r}, but there must be at least one,"
            f" and each must be an int from 0 to {MOVES[-1]}."
        )


def check_view(game: Game, view: View) -> None:
    """Raise GameError if a view cannot reach a bot, as when its `history` does not list an event's class."""
    try:
        msgspec.msgpack.decode(msgspec.msgpack.encode(view), type=game.view_type)
    except (msgspec.MsgspecError, TypeError) as error:
        raise GameError(f"A view of {game.name} does not fit the types of its fields: {error}.") from None


def _any_legal_move(seed: int) -> Callable[[State], tuple[int, int]]:
    draw = random.Random(seed).random  # the one method whose stream Python promises to keep
    return lambda state: (state.legal[int(draw() * len(state.legal))], 0)


class Trusted:
    """A `choose` function called in this process. It has no limits, and its exceptions are ours."""

    def __init__(self, choose: Callable[[Any], Any]) -> None:
        self._choose = choose

    def begin(self, seat: int, seed: int) -> None:
        pass

    def choose(self, state: State) -> tuple[int, int]:
        started = time.perf_counter_ns()
        value = self._choose(state.view(state.seat))
        move = as_integer(value)
        if move is None or move not in state.legal:
            raise UsageError(f"seat {state.seat} returned {value!r}, but the legal moves were {state.legal}")
        return move, (time.perf_counter_ns() - started) // 1000

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        pass


class StandIn:
    """A plugin's own stand-in, called in this process."""

    def __init__(self, game: Game) -> None:
        self._game, self._rng = game, random.Random(0)

    def begin(self, seat: int, seed: int) -> None:
        self._rng.seed(seed)

    def choose(self, state: State) -> tuple[int, int]:
        with _blaming(self._game, "has a stand-in that failed"):
            return Trusted(self.move).choose(state)

    def move(self, view: View) -> int:
        """As a bot's `choose`."""
        return self._game.stand_in(view, self._rng)

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        pass
