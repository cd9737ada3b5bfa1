"""The bot's side of the wire. It shares a process with the bot, so the referee relies on none of it."""

import faulthandler
import logging
import os
import signal
import sys
from functools import partial, reduce
from operator import or_
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from msgspec.structs import force_setattr

from arena.engine.registry import GAMES
from arena.engine.state import View, as_integer
from arena.engine.values import GameResult
from arena.sandbox import wire
from arena.sandbox.marks import Marker
from arena.sandbox.mistakes import explain, illegal_move
from arena.sandbox.module import BotModule, import_bot
from arena.sandbox.seeding import Seeder
from arena.sandbox.survey import survey, use_compiled

_REQUEST: Any = reduce(
    or_,
    [game.view_type for game in GAMES.values()],
    wire.Load | wire.Survey | wire.Compile | wire.Begin | wire.End,
)
_decode = msgspec.msgpack.Decoder(_REQUEST).decode


class _Logger(logging.Logger):
    """An installed library logs only its warnings, unless the bot sets that library's level itself."""

    _installed = tuple(os.path.join(folder, "") for folder in sys.path)  # noqa: PTH118

    def __init__(self, name: str, level: int | str = logging.NOTSET) -> None:
        super().__init__(name, level)
        top = name.partition(".")[0]
        if str(getattr(sys.modules.get(top), "__file__", "")).startswith(self._installed):
            if name != top:
                logging.getLogger(top)
            elif not level:
                self.level = logging.WARNING


class Server:
    """Made once in a helper, before any library is imported, so that its forks have less to do."""

    def __init__(self) -> None:
        sys.dont_write_bytecode = True
        sys.argv = ["bot.py"]
        self._marker, self._seeder = Marker(), Seeder()
        # Let the bot's own log records through, and leave `logging.basicConfig` free for it to call.
        logging.root.setLevel(logging.DEBUG)
        logging.setLoggerClass(_Logger)
        logging.lastResort = logging.StreamHandler()
        # A bot that crashes, or is stopped for its time, prints where it was.
        faulthandler.enable()
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, chain=True)
        # Untouched address space, given up so that running out of memory can still be reported.
        self._reserve = [bytes(4 << 20)]

    def serve(self, requests: int, replies: int, folder: str) -> NoReturn:
        """Answer requests until the referee hangs up."""
        read, write, move_replies = os.read, os.write, wire.MOVE_REPLIES
        marker, seeder, main = self._marker, self._seeder, "bot.py"
        bot: BotModule
        history: tuple[Any, ...] = ()
        write(replies, wire.encode(wire.Hello(os.getpid())))
        while True:
            data = read(requests, 4096)
            try:
                request = _decode(data)
            except msgspec.DecodeError:
                request = _read_request(requests, data)
            try:
                kind = type(request)
                if kind is wire.Load:
                    main = request.main
                    seeder.seed(request.seed)
                    if request.wasm_memory:
                        from arena.sandbox import wasm_child

                        exchange = partial(self._exchange, requests, replies)
                        wasm_child.serve(Path(folder, "bot.wasm"), request.wasm_memory, exchange)
                    if request.compiled:
                        use_compiled(request.compiled)
                    bot = import_bot(f"{folder}{os.sep}bot.py", main)
                    reply = wire.encode(wire.Loaded(bot.games, bot.game_over is not None))
                elif kind is wire.Survey:
                    survey(Path(folder), request, replies)
                elif kind is wire.Compile:
                    from arena.sandbox import wasm_child

                    reply = wire.encode(wasm_child.code_from(Path(folder, "bot.wasm"), request.start))
                elif kind is wire.End:
                    marker.next_move()
                    reply = _game_over(bot, request, history)
                else:
                    if kind is wire.Begin:
                        request, history = self._begin(request), ()
                    marker.next_move()
                    history += request.history
                    force_setattr(request, "history", history)
                    legal = request.legal
                    value = bot.choose(request)
                    move = value if type(value) is int else as_integer(value)
                    if move is not None and move in legal:
                        reply = move_replies[move]
                    else:
                        reply = wire.encode(illegal_move(value, legal))
            except BaseException as error:
                if isinstance(error, MemoryError):
                    self._reserve.clear()
                reply = wire.encode(_explain(error, Path(folder), main))
            write(replies, reply)

    def _begin(self, request: wire.Begin) -> Any:
        """The game's first view."""
        self._seeder.seed(request.seed)
        self._marker.new_game(request.seed)
        return _decode(request.view)

    def _exchange(self, requests: int, replies: int, reply: bytes) -> tuple[View, int | None]:
        """One turn of `serve`, for a WebAssembly program, which has a loop of its own."""
        os.write(replies, reply)
        request, seed = _read_request(requests, b""), None
        if type(request) is wire.Begin:
            request, seed = self._begin(request), request.seed
        self._marker.next_move()
        return request, seed


def _read_request(requests: int, data: bytes) -> Any:
    # Most requests are small. A long one is decoded again after each read, so it gets large ones.
    while more := os.read(requests, 1 << 16 if data else 4096):
        data += more
        try:
            return _decode(data)
        except msgspec.DecodeError:
            continue
    os._exit(0)  # not `sys.exit`: the bot's exit handlers could hang


def _game_over(bot: BotModule, end: wire.End, history: tuple[Any, ...]) -> bytes:
    view = _decode(end.view)
    assert bot.game_over is not None
    bot.game_over(
        GameResult(
            view.game, view.players, view.seat, end.scores, end.places, end.faulted, history + view.history
        )
    )
    return wire.encode(wire.Done())


def _explain(error: BaseException, folder: Path, main: str) -> wire.Failed:
    try:
        return explain(error, folder, main)
    except BaseException:
        if isinstance(error, MemoryError):
            return wire.Failed("memory", "MemoryError")
        return wire.Failed("error", "raised an exception that could not be described")
