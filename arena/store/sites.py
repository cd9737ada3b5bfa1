"""What the organiser chose for each site, and what readers may have links to."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sqlmodel import JSON, Field, SQLModel, select

from arena.store.database import Database
from arena.store.games import has_game
from arena.store.tables import Division, Tournament


class Site(SQLModel, table=True):
    """None stands for the default."""

    folder: str = Field(primary_key=True)  # from the database's folder
    title: str | None = None
    repository: str | None = None
    replays: int | None = None
    best: int | None = None
    runtime: str | None = None


class Listing(SQLModel, table=True):
    """One tournament on one site."""

    folder: str = Field(primary_key=True)
    tournament_id: int = Field(primary_key=True, foreign_key="tournament.id", ondelete="CASCADE")
    withdrawn: bool = False
    replays: list[int] = Field(default_factory=list, sa_type=JSON)  # the games that are published
    named: list[int] = Field(default_factory=list, sa_type=JSON)  # those that the organiser asked for


class RetiredName(SQLModel, table=True):
    """A deleted tournament's name. No other gets it by default, or old links would lead to that one."""

    __tablename__ = "retired_name"

    name: str = Field(primary_key=True)


class SiteMemory:
    """Copies of one site's rows, which change the database only through `save_site`."""

    def __init__(self, site: Site, listings: Iterable[Listing], is_new: bool) -> None:
        self.is_new = is_new
        self.site = Site(**site.model_dump())
        self._listings = {each.tournament_id: Listing(**each.model_dump()) for each in listings}
        self._as_read = {id: row.model_dump() for id, row in self._rows().items()}

    def listing(self, tournament: Tournament) -> Listing:
        if tournament.id not in self._listings:
            self._listings[tournament.id] = Listing(folder=self.site.folder, tournament_id=tournament.id)
            self._as_read[tournament.id] = self._listings[tournament.id].model_dump()
        return self._listings[tournament.id]

    def changes(self) -> dict[int | None, dict[str, Any]]:
        """The fields changed since they were read: by tournament id, and under None the site's own."""
        changed = {
            id: {name: value for name, value in row.model_dump().items() if value != self._as_read[id][name]}
            for id, row in self._rows().items()
        }
        return {id: fields for id, fields in changed.items() if fields}

    def _rows(self) -> dict[int | None, SQLModel]:
        return dict([(None, self.site), *self._listings.items()])


def site_key(site: Path, db: Path) -> str:
    """The site's path from the database's folder, so that a results folder can be moved or sent on whole."""
    site, folder = site.resolve(), db.parent.resolve()
    return site.relative_to(folder).as_posix() if site.is_relative_to(folder) else str(site)


def read_site(database: Database, site: Path) -> SiteMemory:
    folder = site_key(site, database.path)
    stored = database.session.get(Site, folder)
    listings = database.session.exec(select(Listing).where(Listing.folder == folder))
    return SiteMemory(stored or Site(folder=folder), listings, is_new=stored is None)


def known_sites(database: Database) -> list[str]:
    """The keys of all the folders that a site was written to."""
    query = "SELECT folder FROM site UNION SELECT folder FROM listing UNION SELECT site FROM tournament"
    return [folder for (folder,) in database.sql.execute(query) if folder]


def save_site(database: Database, memory: SiteMemory) -> None:
    """Within a transaction. Only what changed is written, as a run may have stored its choices meanwhile."""
    session, folder = database.session, memory.site.folder
    for id, fields in {None: dict[str, Any](), **memory.changes()}.items():
        row: SQLModel
        if id is None:
            row = session.get(Site, folder) or Site(folder=folder)
        elif session.get(Tournament, id):
            row = session.get(Listing, (folder, id)) or Listing(folder=folder, tournament_id=id)
        else:
            continue  # it has been deleted
        session.add(row.sqlmodel_update(fields))


def games_of_whole_deals(database: Database, tournament: Tournament, division: Division) -> Iterator[int]:
    """The ids of the games whose deal has been played from every seat, and so is no secret."""
    for ids in division.game_ids.ranges():
        yield from _whole(database, tournament, division, ids)


def deal_is_whole(database: Database, tournament: Tournament, id: int) -> bool:
    """The same test for one game, without reading the others."""
    if not (0 < id <= tournament.games and has_game(database, tournament, id)):
        return False
    division = next((each for each in tournament.divisions if id in each.scheduled_ids), None)
    if not division:  # a batch's deals are stored whole
        return True
    first = id - (id - division.first_game) % division.players
    return id in _whole(database, tournament, division, range(first, first + division.players))


def _whole(database: Database, tournament: Tournament, division: Division, ids: range) -> list[int]:
    rows = database.sql.execute(
        "SELECT number FROM "
        "(SELECT number, count(*) OVER (PARTITION BY swiss_round, table_number, deal) AS played"
        " FROM game WHERE tournament_id = ? AND number >= ? AND number < ?) WHERE played = ?",
        (tournament.id, ids.start, ids.stop, division.players),
    )
    return [number for (number,) in rows]
