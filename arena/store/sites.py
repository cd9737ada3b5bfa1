"""What the organiser chose for each site, and what readers may have links to."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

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


@dataclass
class SiteMemory:
    """Copies, which change the database only through `save_site`."""

    site: Site
    listings: dict[int, Listing]  # by tournament id

    def listing(self, tournament: Tournament) -> Listing:
        return self.listings.setdefault(
            tournament.id, Listing(folder=self.site.folder, tournament_id=tournament.id)
        )

    def contents(self) -> object:
        """Equal for two memories that would give the same site."""
        said = {
            id: it.model_dump() for id, it in self.listings.items() if it.withdrawn or it.replays or it.named
        }
        return self.site.model_dump(), said


def site_key(site: Path, db: Path) -> str:
    """The site's path from the database's folder, so that a results folder can be moved or sent on whole."""
    site, folder = site.resolve(), db.parent.resolve()
    return site.relative_to(folder).as_posix() if site.is_relative_to(folder) else str(site)


def read_site(database: Database, site: Path) -> SiteMemory:
    folder = site_key(site, database.path)
    stored = database.session.get(Site, folder) or Site(folder=folder)
    listings = database.session.exec(select(Listing).where(Listing.folder == folder))
    return SiteMemory(
        Site(**stored.model_dump()), {it.tournament_id: Listing(**it.model_dump()) for it in listings}
    )


def save_site(database: Database, memory: SiteMemory) -> None:
    """Within a transaction."""
    present = {id for (id,) in database.sql.execute("SELECT id FROM tournament")}
    for row in (memory.site, *(listing for id, listing in memory.listings.items() if id in present)):
        database.session.merge(row)


def games_of_whole_deals(database: Database, tournament: Tournament, division: Division) -> Iterator[int]:
    """The ids of the games whose deal has been played from every seat, and so is no secret."""
    for ids in division.game_ids.ranges():
        yield from _whole(database, tournament, division, ids)


def deal_is_whole(database: Database, tournament: Tournament, id: int) -> bool:
    """The same test for one game, without reading the others."""
    if not (0 < id <= tournament.games and has_game(database, tournament, id)):
        return False
    division = tournament.division_of(id)
    if id not in division.scheduled_ids:  # a batch's deals are stored whole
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
