"""What ties results to people: who was behind each entrant, who had none, and the names that they go by."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from sqlmodel import Field, SQLModel, col, select

from arena.sources.names import appearance, free_name, name_key
from arena.store import versions
from arena.store.database import Database
from arena.store.tables import Entrant, Tournament, owned_by
from arena.store.tallies import LadderRow
from arena.store.versions import Author

REFERENCE_MARK = " (reference)"


class Absence(SQLModel, table=True):
    """Somebody who was due a grade when a tournament began, and had no bot in it."""

    tournament_id: int = owned_by("tournament.id", primary_key=True)
    person_id: int = owned_by("author.id", primary_key=True)
    author_id: int  # their team then, or else themselves
    handed_in: bool
    problem: str | None = None


class HandIn(SQLModel, table=True):
    """Something that an import has dealt with, so that importing it again undoes nothing."""

    __tablename__ = "hand_in"

    author_id: int = owned_by("author.id", primary_key=True)
    key: str = Field(primary_key=True)


def tie_to_authors(database: Database, entrants: Iterable[Entrant]) -> None:
    """Tie each entrant to the author who bears its name now, if there is one. Within a transaction."""
    for entrant in entrants:
        name = entrant.name.removesuffix(REFERENCE_MARK) if entrant.reference else entrant.name
        if author := versions.author_of(database, name):
            tie(database, entrant, author)


def tie(database: Database, entrant: Entrant, author: Author) -> None:
    """Record whose it is, and how it was handed in."""
    version = versions.find_version(database, author, entrant.sha256 or "")
    entrant.author_id, entrant.version = author.id, version.number if version else None
    entrant.members = [] if entrant.reference else [it.id for it in versions.members_of(database, author)]
    if version and version.number == author.current:
        entrant.handed_in, entrant.late, entrant.problem = author.handed_in, author.late, author.problem
        entrant.late_known = author.late_known
    else:  # the organiser put it there, so an entry that failed before says nothing of it
        entrant.handed_in, entrant.late, entrant.problem = True, version.late if version else None, None


def absences_now(database: Database, tournament: Tournament) -> list[Absence]:
    """Of all who are on the roster or have tried to enter, as they stand now, whether absent or not."""
    authors = {author.id: author for author in versions.all_authors(database)}
    owners = ((person, authors[person.team_id or person.id]) for person in authors.values())
    return [
        Absence(
            tournament_id=tournament.id,
            person_id=person.id,
            author_id=owner.id,
            handed_in=owner.handed_in,
            problem=owner.problem,
        )
        for person, owner in owners
        if not (person.is_team or owner.removed) and (person.on_roster or owner.problem)
    ]


def record_absences(database: Database, tournament: Tournament, extending: bool = False) -> None:
    """Store who has no bot in it. When extending, that changes only for those who have tried to enter."""
    present = {person for entrant in tournament.entrants for person in entrant.members}
    for absence in absences_now(database, tournament):
        if absence.person_id not in present and (not extending or (absence.handed_in and absence.problem)):
            database.session.merge(absence)


def stored_absences(database: Database, tournament: Tournament) -> list[Absence]:
    return list(database.session.exec(select(Absence).where(Absence.tournament_id == tournament.id)))


def rename_authors(database: Database, names: Mapping[int, str]) -> None:
    """Give authors, by id, new names in every tournament. They may swap. Within a transaction."""
    session, authors = database.session, [versions.author_by_id(database, id) for id in names]
    for author in authors:
        author.key = f"/{author.id}"  # which is no name's
    session.flush()
    for author in authors:
        old, new = author.name, names[author.id]
        author.name, author.key, author.former_names = new, name_key(new), sorted({*author.former_names, old})
        for version in versions.versions_of(database, author):
            version.main = _renamed_file(version.main, old, new, database, version.sha256)
        own = select(Entrant).where(Entrant.author_id == author.id).execution_options(populate_existing=True)
        for entrant in session.exec(own):
            entrant.name = new + entrant.name[len(old) :]  # such as its `@2`
            entrant.main = _renamed_file(entrant.main, old, new, database, entrant.sha256)
        for ladder in session.exec(select(LadderRow).execution_options(populate_existing=True)):
            ladder.left_out = {name: why for name, why in ladder.left_out.items() if name != old}
        session.flush()
    for author in authors:
        _make_way(database, author)


def _renamed_file(main: str, old: str, new: str, database: Database, sha256: str | None) -> str:
    """Rename a one-file bot's file, which its errors quote. In a larger one, a pickle may need it."""
    if name_key(PurePath(main).stem) != name_key(old):
        return main
    (files,) = database.sql.execute("SELECT count(*) FROM source_file WHERE sha256 = ?", (sha256,)).fetchone()
    return new + PurePath(main).suffix if files == 1 else main


def _make_way(database: Database, author: Author) -> None:
    """Number any bot that is nobody's, and has the author's new name in their tournaments or seasons."""
    own = select(Tournament).join(Entrant).where(Entrant.author_id == author.id).distinct()
    tournaments = list(database.session.exec(own))
    ids, seasons = {it.id for it in tournaments}, {name_key(it.season) for it in tournaments if it.season}
    for entrant in database.session.exec(select(Entrant).where(col(Entrant.author_id).is_(None))):
        if name_key(entrant.name) == author.key:
            tournament = database.session.get_one(Tournament, entrant.tournament_id)
            if tournament.id in ids or name_key(tournament.season or "") in seasons:
                entrant.name = free_name([entrant.name], {*map(appearance, [author.name, *tournament.names])})


def reasons_naming(database: Database, name: str) -> list[str]:
    """The disqualifications whose reason holds that name, each as "BOT from TOURNAMENT"."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    rows = database.sql.execute(
        "SELECT DISTINCT entrant.name, tournament.name, disqualified FROM entrant"
        " JOIN tournament ON id = tournament_id WHERE disqualified NOT NULL"
    )
    return [f"{bot} from {tournament}" for bot, tournament, reason in rows if word.search(reason)]


def doubtful_entrants(database: Database) -> list[tuple[str, str, str]]:
    """The results of an older format that are tied to nobody: each one's tournament, its name, and why."""
    return database.sql.execute(
        "SELECT DISTINCT tournament.name, entrant.name, problem FROM entrant"
        " JOIN tournament ON id = tournament_id WHERE author_id IS NULL AND problem NOT NULL"
    ).fetchall()
