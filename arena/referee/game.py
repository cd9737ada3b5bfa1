"""One game, from the deal to the record."""

import random
import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from arena.engine.chance import derive_seed, seat_seed
from arena.engine.record import Fault, Fixture, GameRecord, Move
from arena.engine.state import Game, State, as_integer
from arena.engine.view import Options
from arena.sandbox.process import BotFault


class Player(Protocol):
    def begin(self, seat: int, seed: int) -> None: ...

    def choose(self, state: State) -> tuple[int, int]:
        """A move that has been checked to be legal, and the CPU microseconds that it took."""

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None: ...


def play(game: Game, options: Options, fixture: Fixture, key: bytes, players: Sequence[Player]) -> GameRecord:
    """`key` holds all the game's chance: its shuffles, and each seat's seed."""
    state = game.start(len(players), options, game.deal(key, len(players), options))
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
            faults.append(Fault(seat, len(moves), fault.kind, fault.message, fault.traceback))
            choosers[seat] = _any_legal_move(derive_seed(key, "fault", seat))
            continue
        moves.append((seat, state.phase, move, cpu_us))
        state.advance(move)

    faulted = tuple(sorted(fault.seat for fault in faults))
    places = state.places_with_faults(faulted)
    for player in players:
        player.finish(state, places, faulted)
    return GameRecord(fixture, game.rules_version, state.shuffles, moves, faults, state.scores, places)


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
            raise ValueError(f"seat {state.seat} returned {value!r}, but the legal moves were {state.legal}")
        return move, (time.perf_counter_ns() - started) // 1000

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        pass
