"""What an organiser may choose about the site."""

import re
from dataclasses import dataclass

from arena.errors import UsageError


@dataclass(frozen=True)
class SiteOptions:
    """The names are those of the options of `arena publish`."""

    title: str = "Card Arena"
    repository: str | None = None  # the address at which entrants open pull requests
    replays: int = 400  # the most for each tournament
    sources: bool = False
    logs: bool = False  # bots' output and the texts of their faults

    def __post_init__(self) -> None:
        if not self.title.strip():
            raise UsageError("The site's title must not be empty.")
        if self.repository is not None and not re.fullmatch(r"https?://\S+", self.repository):
            raise UsageError(f"The repository must be an https:// address, not {self.repository!r}.")
        if self.replays < 0:
            raise UsageError(f"replays must be 0 or more, not {self.replays}.")
