"""How a long piece of work tells its caller what is going on."""

from pathlib import Path
from typing import Any


class Observer:
    """Hears everything and does nothing. The command line has one that prints."""

    wants_head_to_head = True  # in the standings, where it has an entry for every pair of bots

    def note(self, text: str) -> None:
        pass

    def planned(self, plan: dict[str, Any]) -> None:
        pass

    def started(self, name: str) -> None:
        """From now on the tournament is stored, and can be resumed."""

    def played(self, games: int, total: int) -> None:
        pass

    def finished(self, standings: dict[str, Any]) -> None:
        pass

    def published(self, page: Path) -> None:
        pass
