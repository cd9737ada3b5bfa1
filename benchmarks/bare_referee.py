"""The share of CPU time that thinking would get if a referee did next to nothing else.

It forks each bot, plays by the real rules, and sends each view down a pipe. It has no sandbox, limits, clock,
seeds, histories, store or site.

python -m benchmarks.bare_referee GAMES_A_SITTING < bot.py
"""

import ctypes
import gc
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from time import process_time
from typing import Any

import msgspec

from arena.engine.game import Game
from arena.engine.registry import DEFAULT_GAMES, GAMES
from arena.sandbox.paths import environment
from arena.sandbox.preloading import use_huge_pages
from arena.sandbox.turns import taking_turns
from arena.sandbox.wire import encode

_GAMES_A_DIVISION = 60
_fork = ctypes.PyDLL(None).fork  # which leaves out Python's handlers, as the sandbox's does


def cpu_a_move(source: str, games_a_sitting: int) -> float:
    """In seconds, thinking included. Importing the bot is not counted."""
    command = [sys.executable, "-m", "benchmarks.bare_referee", str(games_a_sitting)]
    return float(subprocess.check_output(command, input=source.encode(), env=os.environ | environment()))


def _start(choose: Callable[[Any], int], decode: Callable[[bytes], Any]) -> tuple[int, int, int]:
    (asked, ask), (answered, answer) = os.pipe(), os.pipe()
    if not (pid := _fork()):
        os.close(ask)
        while request := os.read(asked, 4096):
            os.write(answer, choose(decode(request)).to_bytes())
        os._exit(0)
    os.close(asked)
    os.close(answer)
    return pid, ask, answered


def _play(game: Game, bots: list[tuple[int, int, int]], games: int) -> int:
    """The number of moves."""
    moves, seats, options = 0, len(bots), game.read_options({})
    for _ in range(games):
        state, sent = game.start(seats, options, game.deal(os.urandom(32), seats, options)), [0] * seats
        while not state.over:
            seat = state.seat
            events, (_, ask, answered) = state.events[seat], bots[seat]
            os.write(ask, encode(state.build_view(seat, events[sent[seat] :], 1.0, 2.0)))
            sent[seat] = len(events)
            state.advance(os.read(answered, 1)[0])
            moves += 1
    for pid, ask, answered in bots:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        os.close(ask)
        os.close(answered)
    return moves


def _cpu_seconds() -> float:
    return process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(source: str, games_a_sitting: int) -> None:
    bot: dict[str, Any] = {}
    exec(source, bot)
    use_huge_pages()
    gc.freeze()
    started, moves = _cpu_seconds(), 0
    with taking_turns():
        for game in map(GAMES.__getitem__, DEFAULT_GAMES):
            decode = msgspec.msgpack.Decoder(game.view_type).decode
            for seats in (2, 3, 4) * round(_GAMES_A_DIVISION / games_a_sitting):
                moves += _play(game, [_start(bot["choose"], decode) for _ in range(seats)], games_a_sitting)
    print((_cpu_seconds() - started) / moves)


if __name__ == "__main__":
    main(sys.stdin.read(), int(sys.argv[1]))
