"""What a bot may use."""

from dataclasses import dataclass

from arena.limits import IMPORT_TIME, MEMORY, MOVE_TIME, TIME_BANK

MAX_THREADS = 256
MAX_OPEN_FILES = 128


@dataclass(frozen=True)
class Limits:
    """Times are CPU seconds, and memory is megabytes. `preload` adds to the libraries that helpers import."""

    move_time: float = MOVE_TIME
    time_bank: float = TIME_BANK
    import_time: float = IMPORT_TIME
    memory: int = MEMORY
    preload: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "preload", tuple(self.preload))  # JSON gives a list

    @property
    def sleep_time(self) -> float:
        """Wall seconds that one move may spend neither running nor waiting for a core."""
        return 1 + 3 * (self.move_time + self.time_bank)
