"""A site stays as the organiser left it: the database remembers the choices made for each folder."""

from collections.abc import Callable, Iterable
from pathlib import Path

from arena.errors import UsageError
from arena.site.options import SiteChoices, SiteOptions
from arena.store.database import Database, writing
from arena.store.sites import SiteMemory, read_site, save_site
from arena.store.tables import Tournament
from arena.store.tournaments import all_tournaments, find_tournament


def remember(
    db: Path, site: Path, choices: SiteChoices, note: Callable[[str], None] = lambda text: None
) -> None:
    """Keep the choices for whatever publishes next. `note` hears of a withdrawal that names no tournament."""
    if choices != SiteChoices():
        with writing(db) as database, database.transaction():
            memory = read_site(database, site)
            apply_choices(database, memory, choices, note)
            save_site(database, memory)


def apply_choices(
    database: Database, memory: SiteMemory, choices: SiteChoices, note: Callable[[str], None] | None
) -> None:
    """Without `note`, withdrawing an unknown tournament is an error."""
    for name in ("title", "repository", "replays", "best"):
        if (value := getattr(choices, name)) is not None:
            setattr(memory.site, name, value)
    for name in choices.withdraw:
        try:
            memory.listing(find_tournament(database, name)).withdrawn = True
        except UsageError as error:
            if note is None:
                raise
            note(f"Nothing was withdrawn for {name!r}. {error}")


def site_options(memory: SiteMemory, *, sources: bool = False, logs: bool = False) -> SiteOptions:
    site = memory.site
    title = site.title or SiteOptions.title
    return SiteOptions(title, site.repository or None, site.replays, site.best or None, sources, logs)


def shown_tournaments(database: Database, memory: SiteMemory, named: Iterable[int] = ()) -> list[Tournament]:
    """Oldest first: all but the withdrawn, and of the private only those whose ids are `named`."""
    return [
        each
        for each in all_tournaments(database)
        if not memory.listing(each).withdrawn and (not each.private or each.id in named)
    ]
