"""One row for each bot and each person, so that nobody is missing from a teacher's grades."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.formats.registry import kind_of
from arena.results.standings import Standings
from arena.results.writing import to_csv
from arena.sources.names import name_key
from arena.store.database import Database
from arena.store.tables import Entrant
from arena.store.ties import Absence, absences_now, stored_absences
from arena.store.versions import Author, all_authors
from arena.text import escape_controls

_COLUMNS = (
    *("tournament", "rank", "bot", "name", "id", "points", "low", "high", "games", "faults"),
    *("version", "late", "after_feedback", "status", "reason"),
)
_LAST_COLUMNS = ("team", "handed_in")


class Graded(NamedTuple):
    row: dict[str, Any]
    person: Author | None  # None for a bot that is nobody's
    entrant: Entrant | None  # None for somebody who had no bot in it


def grades_of(database: Database, standings: Standings) -> list[Graded]:
    """Make the rows: in order of rank, and then those that have none."""
    tournament, is_live = standings.tournament, kind_of(standings.tournament).never_ends
    authors: dict[int | None, Author] = {author.id: author for author in all_authors(database)}
    found = []

    def add(
        own: dict[str, Any], author: Author | None, person: Author | None, entrant: Entrant | None
    ) -> None:
        row: dict[str, Any] = dict.fromkeys(_COLUMNS) | {"tournament": tournament.name} | own
        row |= {"name": person.real_name, "id": person.student_id} if person else {}
        row |= {"team": author.name if author and author.is_team else None, "handed_in": row.pop("handed_in")}
        # These may quote a bot's exception, or a download's file names.
        row |= {column: escape_controls(row[column]) for column in ("name", "id", "reason") if row[column]}
        found.append(Graded(row, person, entrant))

    for entrant, result in _results(standings):
        author = authors.get(entrant.author_id)
        own: dict[str, Any] = {
            "bot": standings.names[entrant.number],
            "version": entrant.version,
            "late": entrant.late,
        }
        own |= {"after_feedback": entrant.after_feedback} | _how(author if is_live and author else entrant)
        people: list[Author | None] = [authors[id] for id in entrant.members]
        for person in people or [None]:
            add(own | result, author, person, entrant)
    graded = {each.person.id for each in found if each.person}
    absences = (absences_now if is_live else stored_absences)(database, tournament)
    for absence in sorted(absences, key=lambda it: (authors[it.author_id].key, it.person_id)):
        if absence.person_id not in graded:
            author = authors[absence.author_id]
            own = {"bot": author.name, "handed_in": absence.handed_in} | _why_absent(absence, author)
            add(own, author, authors[absence.person_id], None)
    return found


def gradebook(database: Database, standings: Standings) -> dict[str, Any]:
    tournament, rows = standings.tournament, [each.row for each in grades_of(database, standings)]
    return {"tournament": tournament.name, "status": tournament.status, "rows": rows}


def gradebook_csv(book: dict[str, Any]) -> str:
    """Any figures that the format adds, such as a gauntlet's shares, follow the usual columns."""
    rows = [dict(_flattened(row)) for row in book["rows"]]
    added = (column for row in rows for column in row if column not in _LAST_COLUMNS)
    return to_csv(list(dict.fromkeys([*_COLUMNS, *added, *_LAST_COLUMNS])), rows)


def _how(entry: Entrant | Author) -> dict[str, Any]:
    """Say whether a bot was handed in, and why it is not its author's latest entry."""
    reason = entry.problem
    if entry.handed_in is False:
        reason = "nothing was handed in this time, so an earlier version counts"
    elif entry.handed_in and entry.problem:
        reason = f"a later entry was not accepted: {entry.problem}"
    return {"handed_in": entry.handed_in, "reason": reason}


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


def _why_absent(absence: Absence, author: Author) -> dict[str, str]:
    if author.current is not None:
        reason = f"version {author.current} was not in this tournament"
        # Only a remark: what happens on the ladder must not turn another tournament's grade into a 0.
        barred = "" if author.disqualified is None else ", and is disqualified from the ladder"
        return {"status": "not entered", "reason": reason + barred}
    if absence.problem:
        earlier = "nothing was handed in this time, and an earlier entry was not accepted: "
        return {"status": "broken", "reason": ("" if absence.handed_in else earlier) + absence.problem}
    if absence.handed_in:
        return {"status": "not entered", "reason": "what was handed in was not in this tournament"}
    return {"status": "missing", "reason": "nothing was handed in"}


def _flattened(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for column, value in row.items():
        if column == "against":
            for each in value:
                yield f"share against {each['bot']}", each["share"]
                yield f"beats {each['bot']}", each["beaten"]
        else:
            yield column, " ".join(map(str, value)) if isinstance(value, list) else value
