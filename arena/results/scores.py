"""What scoring a tournament gives, whatever its format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from arena.engine.record import Outcome
from arena.scoring import DivisionScore, OverallTable, overall
from arena.store.tables import Division, Tournament

Divisions = list[tuple[Division, DivisionScore]]


@dataclass(frozen=True)
class Scores:
    divisions: Divisions
    overall: list[OverallTable]
    by_game: list[OverallTable] = field(default_factory=list)  # only to name each card game's winner
    names: list[str] | None = None  # by roster number, if they are not the entrants' names
    more: Mapping[str, Any] = field(default_factory=dict)  # keys that a format adds to the JSON
    # The same for rows, by a division's id (None for an overall table) and the bot.
    more_by_row: Mapping[tuple[int | None, int], Mapping[str, Any]] = field(default_factory=dict)
    detail: Any = None  # for the format's own templates


def overall_tables(divisions: Divisions) -> tuple[list[OverallTable], list[OverallTable]]:
    """`Scores.overall` and `Scores.by_game`, for formats in which the entrants meet each other."""

    def across(games: Sequence[str]) -> list[OverallTable]:
        return overall([(division.game, score) for division, score in divisions if division.game in games])

    games = list(dict.fromkeys(division.game for division, _ in divisions))
    tables = across(games)
    if len(games) < 2 or any(table.game for table in tables):
        return tables, []
    return tables, [OverallTable(game, table.rows) for game in games for table in across([game])]


def disqualified(tournament: Tournament) -> set[int]:
    return {entrant.number for entrant in tournament.entrants if entrant.disqualified is not None}


def without_disqualified(outcomes: Iterable[Outcome], tournament: Tournament) -> Iterator[Outcome]:
    """A disqualified bot's seat counts as a stand-in's, so the others keep their order at its tables.

    A game that then compares no two bots is dropped.
    """
    out = disqualified(tournament)
    for outcome in outcomes:
        if out.isdisjoint(outcome.seats):
            yield outcome
            continue
        seats = tuple(None if bot in out else bot for bot in outcome.seats)
        if len(seats) - seats.count(None) > 1:
            yield outcome._replace(seats=seats)
