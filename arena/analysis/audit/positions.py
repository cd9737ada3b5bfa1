"""Asking every bot for its move in the same positions. Its games could not show that: no two are alike."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from arena.engine.chance import derive, derive_seed
from arena.engine.record import follow
from arena.engine.registry import find_game
from arena.engine.state import State, View
from arena.engine.values import Options
from arena.referee.game import Player
from arena.referee.sitting import Bot, Sitting, WorkerContext
from arena.sandbox.limits import Limits
from arena.sandbox.process import BotFault
from arena.sources.house import STAND_IN, house_bot

POSITIONS = 1500  # unforced ones, for each card game
NO_ANSWER = -1
_SECONDS = 20  # of a bot's time for each card game; a slow bot is asked about fewer positions
_STRAY = 0.2  # the share of random moves in the games that make the positions

Choices = NDArray[np.int16]  # a move for each position


class _Script(NamedTuple):
    """One game, and the seat that is asked about it."""

    options: Options
    players: int
    key: bytes
    seat: int
    moves: list[tuple[int, str, int]]


@dataclass(frozen=True)
class Positions:
    """Whole games, so that a bot that remembers what it has seen gets its views in order."""

    game: str
    scripts: Sequence[_Script]

    def views(self) -> Iterator[View]:
        for script in self.scripts:
            for state in self._turns(script):
                if len(state.legal) > 1:
                    yield state.view(script.seat)

    def ask(self, player: Player, name: str, has_time: Callable[[], bool] = lambda: True) -> Choices:
        """Each bot has its own seeds, so that two that choose at random do not seem to agree."""
        answers = []
        for script in self.scripts:
            player.begin(script.seat, derive_seed(script.key, name))
            is_playing = True
            for state in self._turns(script):
                try:
                    move = player.choose(state)[0] if is_playing and has_time() else NO_ANSWER
                except BotFault:
                    move, is_playing = NO_ANSWER, False
                if len(state.legal) > 1:
                    answers.append(move)
        return np.array(answers, np.int16)

    def _turns(self, script: _Script) -> Iterator[State]:
        states = follow(_start(self.game, script), script.moves)
        return (state for state in states if not state.over and state.seat == script.seat)


def make_positions(game: str, tables: Sequence[tuple[int, Options]], key: bytes) -> Positions:
    """From games between stand-ins, at each of those table sizes and options in turn."""
    rules, scripts, found = find_game(game), [], 0
    for number in count():
        players, options = tables[number % len(tables)]
        script = _Script(options, players, derive(key, game, number), number // len(tables) % players, [])
        state, rng = _start(game, script), Random(script.key)
        while not state.over:
            view = state.view(state.seat)
            if rng.random() < _STRAY:
                move = rng.choice(view.legal)
            else:
                move = house_bot(STAND_IN)(view) if rules.built_in else rules.stand_in(view, rng)
            found += state.seat == script.seat and len(view.legal) > 1
            script.moves.append((state.seat, state.phase, move))
            state.apply(move)
        scripts.append(script)
        if found >= POSITIONS or number >= POSITIONS:
            break
    return Positions(game, scripts)


def plain_choices(positions: Positions) -> list[Choices]:
    """What the stand-in would do, with ties broken either way."""
    rules, views = find_game(positions.game), list(positions.views())
    choose = house_bot(STAND_IN) if rules.built_in else lambda view: rules.stand_in(view, Random(0))
    return [
        np.array([choose(replace(view, legal=view.legal[::step])) for view in views], np.int16)
        for step in (1, -1)
    ]


def _start(game: str, script: _Script) -> State:
    rules = find_game(game)
    return rules.start(script.players, script.options, rules.deal(script.key, script.players, script.options))


@dataclass(frozen=True)
class Asking:
    """A worker's task: one bot's choices."""

    name: str
    bot: Bot
    positions: Positions
    limits: Limits

    def __str__(self) -> str:
        return f"the audit of {self.name!r}"

    @property
    def hashes(self) -> Collection[str]:
        return {self.bot.sha256}

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> Choices:
        with closing(Sitting(context, self.bot, self.limits, 0)) as sitting:
            return self.positions.ask(sitting, self.name, lambda: sitting.waited < _SECONDS)
