"""Why a bot could not be run, when that is not the bot's doing."""

from arena.errors import ArenaError


class SandboxError(ArenaError):
    """A failure of our own in running a bot. It is never scored against the bot.

    `cause` is a key of `arena.sandbox.doctor.REMEDIES`, where the cause is known.
    """

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause
