"""What a worker can be asked to do."""

from collections.abc import Callable, Collection
from typing import Protocol, TypeVar

from arena.referee.sitting import WorkerContext

R_co = TypeVar("R_co", covariant=True)


class Task(Protocol[R_co]):
    """Its text names it in the run log."""

    @property
    def hashes(self) -> Collection[str]:
        """Of the sources that it needs."""

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> R_co:
        """Do the work, calling `played` with the number of games so far."""
