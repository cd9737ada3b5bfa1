"""What a ladder keeps beside its games, so that it never has to read them again."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import cached_property
from itertools import groupby
from typing import Any

from sqlmodel import JSON, Field, SQLModel

from arena.engine.record import GameRecord
from arena.scoring import Meeting, Row
from arena.scoring.sums import Pair, PairSums, Totals
from arena.store.database import Database
from arena.store.tables import Division, Tournament, owned_by

# A rating's history gains a point once it has moved this many Elo, or its games have doubled.
_POINT_ELO = 10


class LadderRow(SQLModel, table=True):
    __tablename__ = "ladder"

    tournament_id: int = owned_by("tournament.id", primary_key=True)
    settings: dict[str, Any] = Field(sa_type=JSON)  # those that decide results
    precision: float  # in Elo, either way
    budget: float  # seconds, for each version
    left_out: dict[str, str] = Field(default_factory=dict, sa_type=JSON)  # bots with no version, and why
    at_rest: bool = False


class StandingsRow(SQLModel, table=True):
    """The latest scores as JSON, for readers who cannot wait for a fit. They are private."""

    __tablename__ = "ladder_standings"

    tournament_id: int = owned_by("tournament.id", primary_key=True)
    revision: int
    text: str


class PairRow(SQLModel, table=True):
    """The sum of a `Pair`."""

    __tablename__ = "ladder_pair"
    __table_args__ = ({"sqlite_with_rowid": False},)

    division_id: int = owned_by("division.id", primary_key=True)
    one: int = Field(primary_key=True)
    other: int = Field(primary_key=True)
    games: int
    halves: int
    tables: int
    scatter: float


class TotalsRow(SQLModel, table=True):
    """A version's `Totals` in a division."""

    __tablename__ = "ladder_totals"

    division_id: int = owned_by("division.id", primary_key=True)
    entrant: int = Field(primary_key=True)
    deals: int
    games: int
    wins: float
    faults: int
    forfeits: int
    seconds: float
    pace: float  # seconds a game, in its latest batch or its trial


class RatingRow(SQLModel, table=True):
    """A point in the history of a version's rating. The last is the latest rating."""

    __tablename__ = "ladder_rating"
    __table_args__ = ({"sqlite_with_rowid": False},)

    division_id: int = owned_by("division.id", primary_key=True)
    entrant: int = Field(primary_key=True)
    point: int = Field(primary_key=True)
    at: int  # Unix time
    games: int
    rating: float
    low: float
    high: float


class SeatRow(SQLModel, table=True):
    """One version's games at one table: the index by which its games are found."""

    __tablename__ = "ladder_seat"
    __table_args__ = ({"sqlite_with_rowid": False},)

    tournament_id: int = owned_by("tournament.id", primary_key=True)
    entrant: int = Field(primary_key=True)
    first_game: int = Field(primary_key=True)
    division_id: int
    games: int
    faults: int


def ladder_row(database: Database, tournament: Tournament) -> LadderRow:
    return database.session.get_one(LadderRow, tournament.id)


def read_pairs(database: Database, division: Division) -> PairSums:
    query = "SELECT one, other, games, halves, tables, scatter FROM ladder_pair WHERE division_id = ?"
    return PairSums(database.sql.execute(query, (division.id,)))


def read_totals(database: Database, division: Division) -> dict[int, Totals]:
    query = (
        "SELECT entrant, deals, games, wins, faults, forfeits, seconds FROM ladder_totals"
        " WHERE division_id = ?"
    )
    return {bot: Totals(*sums) for bot, *sums in database.sql.execute(query, (division.id,))}


def read_paces(database: Database, division: Division) -> dict[int, float]:
    query = "SELECT entrant, pace FROM ladder_totals WHERE division_id = ?"
    return dict(database.sql.execute(query, (division.id,)))


class Meetings(Mapping[tuple[int, int], Meeting]):
    """A division's head-to-head results among some bots, read only when asked for."""

    def __init__(self, database: Database, division: Division, bots: Iterable[int]) -> None:
        self._sql, self._division, self._bots = database.sql, division.id, set(bots)
        self._latest: int | None = None
        self._of_latest: dict[int, Meeting] = {}

    def __getitem__(self, pair: tuple[int, int]) -> Meeting:
        bot, other = pair
        if bot != self._latest:
            self._latest, self._of_latest = bot, self._meetings_of(bot) if bot in self._bots else {}
        return self._of_latest[other]

    def _meetings_of(self, bot: int) -> dict[int, Meeting]:
        """All at once, as a page asks for one bot's in a row."""
        rows = self._sql.execute(
            "SELECT value, games, halves FROM json_each(:bots) CROSS JOIN ladder_pair"
            " ON division_id = :division AND one = min(value, :bot) AND other = max(value, :bot)",
            {"division": self._division, "bots": str(sorted(self._bots)), "bot": bot},
        )
        return {
            other: Meeting(games, halves / (2 * games) if bot < other else 1 - halves / (2 * games))
            for other, games, halves in rows
        }

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        rows = self._sql.execute(
            "SELECT one, other FROM ladder_pair WHERE division_id = :division"
            " AND one IN (SELECT value FROM json_each(:bots))"
            " AND +other IN (SELECT value FROM json_each(:bots))",
            {"division": self._division, "bots": str(sorted(self._bots))},
        )
        return sorted(pair for one, other in rows for pair in ((one, other), (other, one)))


def add_pairs(database: Database, division: Division, pairs: Iterable[Pair]) -> None:
    """Add to the running sums. Within a transaction, like all that follows."""
    database.sql.executemany(
        "INSERT INTO ladder_pair (division_id, one, other, games, halves, tables, scatter)"
        " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (division_id, one, other) DO UPDATE SET"
        " games = games + excluded.games, halves = halves + excluded.halves,"
        " tables = tables + excluded.tables, scatter = scatter + excluded.scatter",
        ((division.id, *pair) for pair in pairs),
    )


def put_totals(database: Database, division: Division, bot: int, totals: Totals, pace: float) -> None:
    database.sql.execute(
        "REPLACE INTO ladder_totals (division_id, entrant, deals, games, wins, faults, forfeits, seconds,"
        " pace) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (division.id, bot, *astuple(totals), pace),
    )


def add_seats(database: Database, division: Division, records: Sequence[GameRecord]) -> None:
    """`records` are whole deals, in schedule order."""

    def rows() -> Iterator[tuple[int, ...]]:
        for _, group in groupby(records, lambda record: record.fixture.table):
            games = list(group)
            first = games[0].fixture
            faulted = [game.fixture.seats[fault.seat] for game in games for fault in game.faults]
            for bot in first.seats:
                if bot is not None:
                    yield division.tournament_id, bot, first.id, division.id, len(games), faulted.count(bot)

    database.sql.executemany(
        "INSERT INTO ladder_seat (tournament_id, entrant, first_game, division_id, games, faults)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        rows(),
    )


def put_ratings(database: Database, division: Division, rows: Iterable[Row]) -> None:
    """Move each history's last point, unless it has come far enough from the one before to stay."""
    execute, now = database.sql.execute, int(time.time())
    for row in rows:
        if row.rating is None:
            continue
        latest = execute(
            "SELECT point, games, rating, low FROM ladder_rating WHERE division_id = ? AND entrant = ?"
            " ORDER BY point DESC LIMIT 2",
            (division.id, row.bot),
        ).fetchall()
        point = len(latest)
        if latest and latest[0][1:] == (row.games, row.rating, row.low):
            continue
        if len(latest) == 2:
            (point, games, rating, _), (_, games_before, rating_before, _) = latest
            point += games >= 2 * games_before or abs(rating - rating_before) >= _POINT_ELO
        execute(
            "REPLACE INTO ladder_rating (division_id, entrant, point, at, games, rating, low, high)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (division.id, row.bot, point, now, row.games, row.rating, row.low, row.high),
        )


def put_standings(database: Database, tournament: Tournament, text: str) -> None:
    database.sql.execute(
        "INSERT INTO ladder_standings (tournament_id, revision, text) VALUES (?, 1, ?)"
        " ON CONFLICT (tournament_id) DO UPDATE SET revision = revision + 1, text = excluded.text"
        " WHERE text != excluded.text",
        (tournament.id, text),
    )


def read_disqualified(database: Database, tournament: Tournament) -> Mapping[int, str]:
    """As stored now, since another process may change it."""
    query = "SELECT number, disqualified FROM entrant WHERE tournament_id = ? AND disqualified NOT NULL"
    return dict(database.sql.execute(query, (tournament.id,)))
