"""Reading results."""

from collections.abc import Iterator
from typing import Any

from arena.reports.exports import export_games
from arena.reports.standings import load_standings
from arena.store.database import DatabasePath, reading
from arena.store.tournaments import find_tournament


def read_standings(name: str | None = None, *, db: DatabasePath = None) -> dict[str, Any]:
    """The standings of a tournament, by default the latest, finished or not."""
    with reading(db) as database:
        return load_standings(database, find_tournament(database, name)).to_dict()


def read_games(
    name: str | None = None, *, id: int | None = None, bot: str | None = None, db: DatabasePath = None
) -> Iterator[dict[str, Any]]:
    """A tournament's games in schedule order: all, or the one with that `id`, or those of one `bot`."""
    with reading(db) as database:
        yield from export_games(database, find_tournament(database, name), id, bot)
