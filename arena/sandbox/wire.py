"""The messages between the referee and a bot's process.

A request is one MessagePack value. A bare view asks for a move, and its history holds only the events
that the bot has not been sent. A reply is one write, small enough for a pipe to deliver whole.
"""

from typing import Annotated, Literal

import msgspec

from arena.engine.state import View

MAX_REPLY_BYTES = 4096
MAX_SURVEY_BYTES = 4 << 20
MAX_MESSAGE_CHARS = 300

# Marked, so that stray bytes on the pipe cannot pass for a move.
MOVE_REPLIES = tuple(b"\xc1mv" + bytes([move]) for move in range(256))
MOVE_OF_REPLY = {reply: move for move, reply in enumerate(MOVE_REPLIES)}


class _Message(msgspec.Struct, array_like=True, tag=True, gc=False):
    pass


class Load(_Message):
    """Import the bot. `main` is what its author called `bot.py`."""

    seed: int
    main: str
    wasm_memory: int = 0  # in MB, if the folder holds what `Compile` gave, and not Python
    compiled: bytes = b""  # from a survey


class Survey(_Message):
    """Read these files of the bot without running them. The reply may be long, and the process then ends."""

    paths: list[str]
    libraries: set[str]


class Surveyed(_Message):
    used: list[str] = []  # dotted names within those libraries
    compiled: bytes = b""  # which only the bot's own processes unpack


class Compile(_Message):
    """Compile the WebAssembly module, and send the result from that byte on."""

    start: int


class Begin(_Message):
    """The first move of a game."""

    seed: int
    view: msgspec.Raw


class End(_Message):
    view: msgspec.Raw
    scores: tuple[int, ...]
    places: tuple[int, ...]
    faulted: tuple[int, ...]


class Hello(_Message):
    """Sent before any of the bot's code has run, so it can be believed."""

    pid: int
    problem: str = ""


class Loaded(_Message):
    games: tuple[str, ...]
    has_game_over: bool


class Code(_Message):
    size: int  # of the whole
    part: bytes


class Done(_Message):
    pass


class Failed(_Message):
    kind: Literal["error", "illegal", "memory", "crash"]
    message: Annotated[str, msgspec.Meta(max_length=MAX_MESSAGE_CHARS)]
    traceback: str = ""


Report = Hello | Loaded | Code | Done | Failed

encode = msgspec.msgpack.Encoder().encode
decode_survey = msgspec.msgpack.Decoder(Surveyed).decode
_decode_report = msgspec.msgpack.Decoder(Report).decode


def embed(view: View) -> msgspec.Raw:
    return msgspec.Raw(encode(view))


def read_report(reply: bytes) -> Report | None:
    """None if the bytes are not a report."""
    try:
        report: Report = _decode_report(reply)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return report
