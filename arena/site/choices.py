"""What an organiser may choose about a site. The database remembers it for each folder."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from arena.errors import UsageError
from arena.observer import Note, Observer
from arena.settings.groups import Publishing
from arena.settings.setting import read_count
from arena.site.folder import check_folder
from arena.site.notice import Notice, read_notice
from arena.site.runtime import read_runtime
from arena.store.database import Database, writing
from arena.store.sites import SiteMemory, read_site, save_site
from arena.store.tables import Tournament
from arena.store.tournaments import all_tournaments, find_tournament
from arena.text import listed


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
    runtime: str | None = None  # of the playground, as `read_runtime` gives it
    playable: tuple[str, ...] = ()  # the playground's card games. With none, there is no playground.
    # Out of the `repr`, by which a site knows whether a tournament's pages must be written again.
    notice: Notice = field(default_factory=Notice, repr=False)


@dataclass(frozen=True)
class SiteChoices:
    """The choices that a site remembers. None leaves one as it was."""

    title: str | None = None
    repository: str | None = None  # empty for none
    replays: int | None = None
    withdraw: Sequence[str] = ()  # tournaments' names
    best: int | None = None  # 0 for all
    runtime: str | None = None

    @classmethod
    def of(cls, asked: Publishing, best: int | None = None) -> Self:
        runtime = asked.runtime and read_runtime(os.fspath(asked.runtime))
        return cls(
            asked.title, asked.repository, asked.replays, tuple(map(str, asked.withdraw)), best, runtime
        )

    def __post_init__(self) -> None:
        if self.title is not None and not (isinstance(self.title, str) and self.title.strip()):
            raise UsageError("The site's title must not be empty.")
        if self.repository and not re.fullmatch(r"https?://\S+", str(self.repository)):
            raise UsageError(f"The repository must be an https:// address, not {self.repository!r}.")
        for text in filter(None, (self.title, self.repository)):
            if re.search("[\ud800-\udfff]", text):
                raise UsageError(f"{text!a} is not valid Unicode text.")
        read_count("best", self.best, 0, 10**9)


def prepare_site(folder: Path | None, db: Path, asked: Publishing, observer: Observer) -> Callable[[], None]:
    """Check the site's folder and choices now, and return what saves them once there is a database."""
    if folder is None:
        return lambda: None
    check_folder(folder, db)
    return partial(save_site_choices, db, folder, SiteChoices.of(asked), observer.note)


def note_unused(asked: Publishing, what: str, note: Note) -> None:
    """Say that the site's options have no effect, for a command that writes no site."""
    if unused := [f"--{key}" for key in asked.given_keys() if key != "site"]:
        note(
            f"Ignoring {listed(unused, 5)}, as {what} writes no site. `arena publish` takes the same options."
        )


def save_site_choices(db: Path, site: Path, choices: SiteChoices, note: Note) -> None:
    """Keep the choices for whatever publishes next. `note` hears of a withdrawal that names no tournament."""
    if choices != SiteChoices():
        with writing(db) as database, database.transaction():
            memory = read_site(database, site)
            apply_choices(database, memory, choices, note)
            save_site(database, memory)


def apply_choices(database: Database, memory: SiteMemory, choices: SiteChoices, note: Note | None) -> None:
    """Change what the site remembers. Without `note`, withdrawing an unknown tournament is an error."""
    for name in ("title", "repository", "replays", "best", "runtime"):
        if (value := getattr(choices, name)) is not None:
            setattr(memory.site, name, value)
    for name in choices.withdraw:
        try:
            memory.listing(find_tournament(database, name)).withdrawn = True
        except UsageError as error:
            if note is None:
                raise
            note(f"Nothing was withdrawn for {name!r}. {error}")


def site_options(
    database: Database, memory: SiteMemory, *, sources: bool = False, logs: bool = False, hosted: bool = False
) -> SiteOptions:
    site, notice = memory.site, read_notice(database, hosted)
    title, repository = site.title or SiteOptions.title, site.repository or None
    return SiteOptions(
        title, repository, site.replays, site.best or None, sources, logs, hosted, site.runtime, (), notice
    )


def shown_tournaments(database: Database, memory: SiteMemory, named: Iterable[int] = ()) -> list[Tournament]:
    """Oldest first: all but the withdrawn, and of the private only those whose ids are `named`."""
    return [
        each
        for each in all_tournaments(database)
        if not memory.listing(each).withdrawn and (not each.private or each.id in named)
    ]
