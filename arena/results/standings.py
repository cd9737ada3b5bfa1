"""A tournament's standings, and their JSON form."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from arena.engine.registry import game_title
from arena.results import gauntlet, ladder
from arena.results.places import first_place, listed
from arena.results.scores import Divisions, Scores, disqualified, overall_tables, without_disqualified
from arena.results.settling import with_settling
from arena.schedule import Round
from arena.scoring import DivisionScore, OverallTable, Row, score_division
from arena.scoring.ranks import shared_ranks
from arena.sources.house import HOUSE
from arena.sources.names import name_key
from arena.store.database import Database
from arena.store.games import read_outcomes
from arena.store.tables import Division, Tournament

# By format. Round robin and Swiss are scored here.
_SCORERS: Mapping[str, Callable[[Database, Tournament], Scores]] = {
    "gauntlet": gauntlet.score,
    "ladder": ladder.score,
}


class Standings:
    """A tournament's scores, without the ranks that no game has earned yet."""

    def __init__(self, tournament: Tournament, scores: Scores) -> None:
        self.tournament, self.divisions = tournament, scores.divisions
        self.names = scores.names or tournament.names
        self.more, self.more_by_row, self.detail = scores.more, scores.more_by_row, scores.detail
        self.overall, self.by_game = self._earned(scores.overall), self._earned(scores.by_game)

    @cached_property
    def bots(self) -> list[int]:
        """Every bot that has a division: in the overall order, and then the others."""
        tables: list[OverallTable | DivisionScore] = [*self.overall, *(score for _, score in self.divisions)]
        return list(dict.fromkeys(row.bot for table in tables for row in table.rows))

    @cached_property
    def rows_of(self) -> dict[int, list[tuple[Division, Row]]]:
        """Each bot's rows in the divisions."""
        rows: dict[int, list[tuple[Division, Row]]] = {bot: [] for bot in self.bots}
        for division, score in self.divisions:
            for row in score.rows:
                rows[row.bot].append((division, row))
        return rows

    @cached_property
    def outside(self) -> dict[int, str]:
        """Why each bot that has a division is in no overall table."""
        inside = {row.bot for table in self.overall for row in table.rows}
        games = {division.game for division, _ in self.divisions}

        def reason(bot: int) -> str:
            entered = dict.fromkeys(division.game for division, _ in self.rows_of[bot])
            if not any(has_rank(row) for _, row in self.rows_of[bot]):
                return "it has yet to play"
            if len(entered) < len(games):
                return f"it plays only {listed([game_title(game) for game in entered])}"
            return "no other bot plays all its divisions"

        return {bot: reason(bot) for bot in sorted(self.bots) if bot not in inside}

    @cached_property
    def disqualified(self) -> dict[str, str]:
        """The reasons, by name."""
        return {
            self.names[e.number]: e.disqualified
            for e in self.tournament.entrants
            if e.disqualified is not None
        }

    @cached_property
    def winners(self) -> list[dict[str, Any]]:
        """Of each overall table, and of each card game."""
        return [
            first_place(table.game, self._overall_rows(table)) for table in (*self.overall, *self.by_game)
        ]

    def to_dict(self, head_to_head: bool = True, lazy: bool = False) -> dict[str, Any]:
        """With `lazy`, each division's `head_to_head` is an iterator, which makes pairs on demand."""
        tournament, names, ranked = self.tournament, self.names, set(self.bots)

        def pairs(score: DivisionScore) -> dict[str, Any]:
            rows = _head_to_head(score, names)
            return {"head_to_head": rows if lazy else list(rows)} if head_to_head else {}

        return {
            "tournament": tournament.name,
            "status": tournament.status,
            "practice": tournament.practice,
            "sandbox": tournament.sandbox,
            "games": tournament.games,
            "games_played": tournament.games_played,
            "bots": [
                {"bot": names[e.number], "sha256": e.sha256, "games": list(e.games)}
                for e in tournament.entrants
                if not e.excluded and e.disqualified is None
            ],
            "excluded": [
                {"bot": names[e.number], "reason": e.excluded}
                for e in tournament.entrants
                if e.excluded and e.disqualified is None and e.number not in ranked
            ],
            "overall": [row for t in self.overall if t.game is None for row in self._overall_rows(t)],
            "overall_by_game": {
                table.game: self._overall_rows(table) for table in self.overall if table.game
            },
            "divisions": [
                {"game": division.game, "players": division.players, "design": division.design}
                | {"rows": [self._division_row(division, row) for row in score.rows]}
                | pairs(score)
                for division, score in self.divisions
            ],
            "confined_by": confined_by(tournament),
            "format": tournament.format,
            "season": tournament.season,
            "winners": self.winners,
            "outside": [{"bot": names[bot], "reason": reason} for bot, reason in self.outside.items()],
            "disqualified": [{"bot": bot, "reason": reason} for bot, reason in self.disqualified.items()],
            **self.more,
        }

    def _overall_rows(self, table: OverallTable) -> list[dict[str, Any]]:
        return [
            {
                "rank": row.rank,
                "bot": self.names[row.bot],
                "points": _rounded(row.points, 4),
                "low": _rounded(row.low, 4),
                "high": _rounded(row.high, 4),
                "close_to": [self.names[bot] for bot in row.close_to],
                **self.more_by_row.get((None, row.bot), {}),
            }
            for row in table.rows
        ]

    def _division_row(self, division: Division, row: Row) -> dict[str, Any]:
        return {
            "rank": row.rank if has_rank(row) else None,
            "bot": self.names[row.bot],
            "points": _rounded(row.points, 6),
            "rating": _rounded(row.rating, 1),
            "low": _rounded(row.low, 1),
            "high": _rounded(row.high, 1),
            "games": row.games,
            "wins": _rounded(row.wins, 4),
            "faults": row.faults,
            "benched": row.benched,
            "buchholz": _rounded(row.buchholz, 6),
            "close_to": [self.names[bot] for bot in row.close_to],
            **self.more_by_row.get((division.id, row.bot), {}),
        }

    def _earned(self, tables: list[OverallTable]) -> list[OverallTable]:
        """The tables without the bots that have yet to play in them."""
        earned = []
        for table in tables:
            scores = [score for division, score in self.divisions if table.game in (None, division.game)]
            rows = [row for score in scores for row in score.rows]
            if any(row.games for row in rows):
                earned.append(_only(table, {row.bot for row in rows if has_rank(row)}))
        return earned


def has_rank(row: Row) -> bool:
    """A bot that has yet to play is neither ahead of another nor level with it."""
    return row.rating is not None or row.benched


def confined_by(tournament: Tournament) -> str | None:
    """What kept its bots from cheating. Without the sandbox, WebAssembly bots still run inside wasmtime."""
    if tournament.sandbox:
        return "sandbox"
    strangers = [e.main for e in tournament.entrants if e.sha256 and name_key(e.name) not in HOUSE]
    return "wasmtime" if strangers and all(main.lower().endswith(".wasm") for main in strangers) else None


def load_standings(database: Database, tournament: Tournament) -> Standings:
    scores = _SCORERS.get(tournament.format, _score)(database, tournament)
    if tournament.settling:
        scores = with_settling(database, tournament, scores, _score(database, tournament, batches=False))
    return Standings(tournament, scores)


def _score(database: Database, tournament: Tournament, batches: bool = True) -> Scores:
    out = disqualified(tournament)
    divisions: Divisions = []
    for division in tournament.divisions:
        rounds = (
            [Round(each.tables, None if each.bye in out else each.bye) for each in division.paired_rounds]
            if division.is_swiss
            else None
        )
        ids = division.game_ids if batches else division.scheduled_ids
        score = score_division(
            without_disqualified(read_outcomes(database, tournament, ids), tournament),
            [bot for bot in division.bots if bot not in out],
            benched=[entrant.number for entrant in tournament.entrants if division.game in entrant.benched],
            rounds=rounds,
            table_games=division.deals * division.players,
        )
        divisions.append((division, score))
    return Scores(divisions, *overall_tables(divisions))


def _only(table: OverallTable, bots: set[int]) -> OverallTable:
    rows = [row for row in table.rows if row.bot in bots]
    if len(rows) == len(table.rows):
        return table
    ranks = shared_ranks({row.bot: -row.rank for row in rows})
    kept = (
        replace(row, rank=ranks[row.bot], close_to=tuple(b for b in row.close_to if b in bots))
        for row in rows
    )
    return OverallTable(table.game, tuple(kept))


def _head_to_head(score: DivisionScore, names: list[str]) -> Iterator[dict[str, Any]]:
    for (bot, other), meeting in score.head_to_head.items():
        if bot < other:
            yield {
                "bot": names[bot],
                "opponent": names[other],
                "games": meeting.games,
                "share": round(meeting.share, 4),
            }


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
