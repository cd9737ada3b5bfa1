"""Tournaments, their bots' sources and their bots' output."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from sqlmodel import col, select

from arena.engine.record import MAX_OUTPUT_BYTES
from arena.errors import ArenaError, UsageError, suggest
from arena.sources.names import name_key
from arena.sources.source import Source
from arena.store.claim import claim
from arena.store.database import Database
from arena.store.tables import Entrant, OutputRow, SourceFile, Tournament


def all_tournaments(database: Database) -> list[Tournament]:
    """Oldest first."""
    return list(database.session.exec(select(Tournament).order_by(col(Tournament.id))))


def find_tournament(database: Database, name: str | None) -> Tournament:
    """The tournament of that name, or the latest."""
    tournaments = all_tournaments(database)
    if not tournaments:
        raise ArenaError(f"There are no tournaments in {database.path}. `arena run` plays one.")
    if name is None:
        return tournaments[-1]
    for tournament in tournaments:
        if name_key(tournament.name) == name_key(name):
            return tournament
    known = [tournament.name for tournament in reversed(tournaments)]
    raise UsageError(f"There is no tournament called {name!r}. {suggest(name, known)}")


def find_entrant(tournament: Tournament, name: str) -> Entrant:
    """`ada` is the current version, or the last to enter if none is. `ada@2` is that version."""
    key = name_key(name)
    found = [entrant for entrant in tournament.entrants if name_key(entrant.name) == key]
    found = found or [entrant for entrant in tournament.entrants if name_key(entrant.label) == key]
    if found:
        return max(found, key=lambda entrant: (not entrant.retired, entrant.number))
    known = dict.fromkeys(entrant.label if "@" in name else entrant.name for entrant in tournament.entrants)
    raise UsageError(f"{tournament.name!r} has no bot called {name!r}. {suggest(name, list(known))}")


def check_name_free(database: Database, name: str) -> None:
    if name_key(name) in _taken(database):
        raise UsageError(
            f"There is already a tournament called {name!r}. Choose another --name, or `arena delete` it."
        )


def _taken(database: Database) -> set[str]:
    return {name_key(name) for (name,) in database.sql.execute("SELECT name FROM tournament")}


def add_tournament(database: Database, tournament: Tournament, sources: Iterable[Source]) -> None:
    """Within a transaction. A tournament without a name gets one from the date."""
    if tournament.name:
        check_name_free(database, tournament.name)
    else:
        # A deleted tournament's name is not given again, or old links would lead to the new one.
        taken = _taken(database) | {name for (name,) in database.sql.execute("SELECT name FROM retired_name")}
        today = tournament.created_at.astimezone().date().isoformat()
        names = [today, *(f"{today}-{number}" for number in range(2, len(taken) + 2))]
        tournament.name = next(name for name in names if name not in taken)
    database.session.add(tournament)
    database.session.flush()
    add_sources(database, sources)


def add_sources(database: Database, sources: Iterable[Source]) -> None:
    """Within a transaction."""
    database.sql.executemany(
        "INSERT OR IGNORE INTO source_file (sha256, path, content) VALUES (?, ?, ?)",
        ((source.sha256, path, data) for source in sources for path, data in source.files.items()),
    )


def delete_tournament(database: Database, tournament: Tournament) -> None:
    with claim(database, tournament), database.transaction():
        database.sql.execute("DELETE FROM remembered WHERE key = 'final' AND value = ?", (tournament.name,))
        database.sql.execute("DELETE FROM tournament WHERE id = ?", (tournament.id,))
        database.sql.execute(
            "DELETE FROM source_file WHERE sha256 NOT IN"
            " (SELECT sha256 FROM entrant WHERE sha256 NOT NULL UNION SELECT stand_in FROM tournament"
            " UNION SELECT sha256 FROM version)"
        )
    # Giving the space back would hold up any run that shares the file, so only try when alone with it.
    with suppress(sqlite3.OperationalError):
        database.sql.execute("PRAGMA journal_mode = DELETE")
        database.sql.execute("VACUUM")


def read_source(database: Database, sha256: str) -> Source:
    files = database.session.exec(select(SourceFile).where(SourceFile.sha256 == sha256))
    source = Source({file.path: file.content for file in files})
    if not all(isinstance(data, bytes) for data in source.files.values()) or source.sha256 != sha256:
        raise ArenaError(f"The stored source {sha256[:12]} is missing or altered.")
    return source


def add_output(database: Database, entrant: Entrant, first_game: int, data: bytes, dropped: int) -> None:
    """Within a transaction. Output past the bot's cap is only counted."""
    kept = data[: max(0, MAX_OUTPUT_BYTES - entrant.output_kept)]
    entrant.output_kept += len(kept)
    entrant.output_dropped += dropped + len(data) - len(kept)
    if kept:
        text = kept.decode(errors="replace")
        database.session.add(
            OutputRow(
                tournament_id=entrant.tournament_id, entrant=entrant.number, first_game=first_game, text=text
            )
        )


def read_output(database: Database, entrant: Entrant) -> list[OutputRow]:
    query = select(OutputRow).where(
        OutputRow.tournament_id == entrant.tournament_id, OutputRow.entrant == entrant.number
    )
    return list(database.session.exec(query.order_by(col(OutputRow.first_game))))
