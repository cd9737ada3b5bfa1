"""How a long piece of work tells its caller what is going on."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

Note = Callable[[str], None]


class Observer:
    """Hears everything and does nothing. The command line has one that prints."""

    wants_head_to_head = True  # in the standings that are returned, where every pair of bots has an entry

    def note(self, text: str) -> None:
        """Hear a remark on the work."""

    def say(self, text: str) -> None:
        """Hear a line of the result itself."""

    def progressed(self, done: int, total: int, /) -> None:
        """Hear how many games, or bots, are done."""

    def planned(self, plan: dict[str, Any]) -> None:
        pass

    def started(self, name: str) -> None:
        """Hear that the tournament is stored, and can be resumed from now on."""

    def finished(self, standings: Any) -> None:
        """Hear the `Standings`."""

    def audited(self, audit: dict[str, Any]) -> None:
        """Hear what the audit of a final has found."""

    def published(self, page: Path) -> None:
        pass

    def checking(self, bot: str) -> None:
        pass

    def stepped(self, step: dict[str, Any]) -> None:
        pass

    def checked(self, report: dict[str, Any]) -> None:
        pass

    def introduced(self, author: str, real_name: str) -> None:
        """Hear who an imported author is. That is private, and so in no JSON."""


QUIET = Observer()
