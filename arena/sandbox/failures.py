"""Why a bot could not be run, when that is not the bot's doing."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from arena.errors import ArenaError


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
