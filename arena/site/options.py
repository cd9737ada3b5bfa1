"""What an organiser may choose about the site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from arena.errors import UsageError

_MOST = 10**9


@dataclass(frozen=True)
class SiteOptions:
    """How pages are written. The names are those of the options of `arena publish`."""

    title: str = "Card Arena"
    repository: str | None = None  # the address at which entrants open pull requests
    replays: int | None = None  # for each tournament; None for only the notable games
    best: int | None = None  # how many of a bot's tournaments count in a season
    sources: bool = False
    logs: bool = False  # bots' output and the texts of their faults
    hosted: bool = False  # by `arena serve`


@dataclass(frozen=True)
class SiteChoices:
    """The choices that a site remembers. None leaves one as it was."""

    title: str | None = None
    repository: str | None = None  # empty for none
    replays: int | None = None
    withdraw: Sequence[str] = ()  # tournaments' names
    best: int | None = None  # 0 for all

    def __post_init__(self) -> None:
        if self.title is not None and not (isinstance(self.title, str) and self.title.strip()):
            raise UsageError("The site's title must not be empty.")
        if self.repository and not re.fullmatch(r"https?://\S+", str(self.repository)):
            raise UsageError(f"The repository must be an https:// address, not {self.repository!r}.")
        for text in filter(None, (self.title, self.repository)):
            if re.search("[\ud800-\udfff]", text):
                raise UsageError(f"{text!a} is not valid Unicode text.")
        for name, count in (("replays", self.replays), ("best", self.best)):
            if count is not None and not (type(count) is int and 0 <= count <= _MOST):
                raise UsageError(f"{name} must be 0 or more, up to {_MOST:,}, not {count!r}.")
        if isinstance(self.withdraw, str):
            object.__setattr__(self, "withdraw", [self.withdraw])
