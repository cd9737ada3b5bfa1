"""One row for each bot and each author, so that nobody is missing from a teacher's grades."""

from collections.abc import Iterator
from typing import Any

from arena.results.standings import Standings
from arena.results.writing import to_csv
from arena.sources.names import name_key
from arena.store.database import Database
from arena.store.tables import Entrant
from arena.store.versions import Author, all_authors, author_of, versions_of
from arena.text import escape_controls

_COLUMNS = (
    *("tournament", "rank", "bot", "name", "id", "points", "low", "high", "games", "faults"),
    *("version", "late", "after_feedback", "status", "reason"),
)


def gradebook(database: Database, standings: Standings) -> dict[str, Any]:
    """Make the rows: in order of rank, and then those that have none."""
    tournament = standings.tournament
    rows: list[dict[str, Any]] = []
    graded = set()
    for entrant, result in _results(standings):
        author = author_of(database, entrant.name)
        graded.add(author and author.id)
        versions = versions_of(database, author) if author else []
        late = next((version.late for version in versions if version.number == entrant.version), None)
        own = {"bot": standings.names[entrant.number], "version": entrant.version, "late": late}
        if author and author.problem:
            own["reason"] = f"a later entry was not accepted: {author.problem}"
        rows.append(_row(tournament.name, author) | own | {"after_feedback": entrant.after_feedback} | result)
    for author in all_authors(database):
        if author.id not in graded and (author.on_roster or author.problem):
            rows.append(_row(tournament.name, author) | {"bot": author.name} | _absence(author))
    for row in rows:  # these may quote a bot's exception, or a download's file names
        row |= {column: escape_controls(row[column]) for column in ("name", "id", "reason") if row[column]}
    return {"tournament": tournament.name, "status": tournament.status, "rows": rows}


def gradebook_csv(book: dict[str, Any]) -> str:
    """Any figures that the format adds, such as a gauntlet's shares, follow the usual columns."""
    rows = [dict(_flattened(row)) for row in book["rows"]]
    return to_csv(list(dict.fromkeys([*_COLUMNS, *(column for row in rows for column in row)])), rows)


def _row(tournament: str, author: Author | None) -> dict[str, Any]:
    private = {"name": author.real_name, "id": author.student_id} if author else {}
    return dict.fromkeys(_COLUMNS) | {"tournament": tournament} | private


def _results(standings: Standings) -> Iterator[tuple[Entrant, dict[str, Any]]]:
    entrants = standings.tournament.entrants
    totals = {
        bot: {"games": sum(row.games for _, row in rows), "faults": sum(row.faults for _, row in rows)}
        for bot, rows in standings.rows_of.items()
    }
    seen = set()
    for table in standings.overall:
        for placed in table.rows:
            if placed.bot not in seen:
                seen.add(placed.bot)
                figures = {
                    name: round(getattr(placed, name), 4) for name in ("rank", "points", "low", "high")
                }
                more = {
                    **standings.detail.row_keys(None, placed.bot),
                    **({"game": table.game} if table.game else {}),
                }
                yield entrants[placed.bot], figures | totals[placed.bot] | {"status": "ranked"} | more
    for bot, reason in standings.outside.items():
        yield entrants[bot], totals[bot] | {"status": "unranked", "reason": reason}

    # A name may have several entrants, one for each version. The last speaks for it.
    named = {name_key(standings.names[bot]) for bot in standings.bots}
    for key, entrant in {name_key(standings.names[each.number]): each for each in entrants}.items():
        if key not in named and entrant.disqualified is not None:
            yield entrant, {"status": "disqualified", "reason": entrant.disqualified or None}
        elif key not in named and entrant.excluded:
            yield entrant, {"status": "broken", "reason": entrant.excluded}


def _absence(author: Author) -> dict[str, str]:
    if author.current is not None:
        return {"status": "not entered", "reason": f"version {author.current} was not in this tournament"}
    if author.problem:
        return {"status": "broken", "reason": author.problem}
    return {"status": "missing", "reason": "nothing was handed in"}


def _flattened(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for column, value in row.items():
        if column == "against":
            for each in value:
                yield f"share against {each['bot']}", each["share"]
                yield f"beats {each['bot']}", each["beaten"]
        else:
            yield column, " ".join(map(str, value)) if isinstance(value, list) else value
