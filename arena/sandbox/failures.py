"""Why a bot did not move: its own fault, or a failure of ours."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from arena.errors import ArenaError

if TYPE_CHECKING:  # every bot's process imports this module
    from arena.engine.record import FaultKind


class BotFault(Exception):
    """A bot's failure: a result, not an error."""

    def __init__(self, kind: "FaultKind", message: str, traceback: str = "") -> None:
        super().__init__(kind, message, traceback)
        self.kind, self.message, self.traceback = kind, message, traceback


class SandboxError(ArenaError):
    """A failure of our own in running a bot. It is never scored against the bot.

    `cause` is a key of `arena.sandbox.doctor.REMEDIES`, where the cause is known.
    """

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


@contextmanager
def writing_temp() -> Iterator[None]:
    """Turn a failure to write in the temporary folder into an ArenaError that names the folder."""
    try:
        yield
    except OSError as error:
        raise ArenaError(
            f"Cannot write in the temporary folder {tempfile.gettempdir()}: {error.strerror or error}."
            " Make room there, or set TMPDIR to another folder."
        ) from error
