"""A tournament's standings, and their JSON and CSV forms."""

import csv
import io
import re
from dataclasses import dataclass
from typing import Any

from arena.scoring import DivisionScore, OverallTable, overall, score_division
from arena.store.database import Database
from arena.store.games import read_outcomes
from arena.store.tables import Division, Tournament

_CSV_COLUMNS = "tournament,game,players,rank,bot,points,rating,low,high,games,wins,faults,status"


@dataclass(frozen=True)
class Standings:
    tournament: Tournament
    divisions: list[tuple[Division, DivisionScore]]
    overall: list[OverallTable]

    def to_dict(self) -> dict[str, Any]:
        tournament, names = self.tournament, self.tournament.names

        def overall_rows(table: OverallTable) -> list[dict[str, Any]]:
            return [
                {"rank": row.rank, "bot": names[row.bot]}
                | {
                    "points": _rounded(row.points, 4),
                    "low": _rounded(row.low, 4),
                    "high": _rounded(row.high, 4),
                }
                | {"close_to": [names[bot] for bot in row.close_to]}
                for row in table.rows
            ]

        def division_rows(score: DivisionScore) -> list[dict[str, Any]]:
            return [
                {"rank": row.rank, "bot": names[row.bot], "points": _rounded(row.points, 6)}
                | {
                    "rating": _rounded(row.rating, 1),
                    "low": _rounded(row.low, 1),
                    "high": _rounded(row.high, 1),
                }
                | {"games": row.games, "wins": _rounded(row.wins, 4), "faults": row.faults}
                | {"benched": row.benched, "buchholz": _rounded(row.buchholz, 6)}
                | {"close_to": [names[bot] for bot in row.close_to]}
                for row in score.rows
            ]

        return {
            "tournament": tournament.name,
            "status": tournament.status,
            "practice": tournament.practice,
            "sandbox": tournament.sandbox,
            "games": tournament.games,
            "games_played": tournament.games_played,
            "bots": [
                {"bot": entrant.name, "sha256": entrant.sha256, "games": list(entrant.games)}
                for entrant in tournament.entrants
                if not entrant.excluded
            ],
            "excluded": [{"bot": e.name, "reason": e.excluded} for e in tournament.entrants if e.excluded],
            "overall": [row for table in self.overall if table.game is None for row in overall_rows(table)],
            "overall_by_game": {table.game: overall_rows(table) for table in self.overall if table.game},
            "divisions": [
                {"game": division.game, "players": division.players, "design": division.design}
                | {"rows": division_rows(score)}
                | {"head_to_head": _head_to_head(score, names)}
                for division, score in self.divisions
            ],
        }


def to_csv(standings: dict[str, Any]) -> str:
    """One line for each bot in each division."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _CSV_COLUMNS.split(","), extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for division in standings["divisions"]:
        for row in division["rows"]:
            line = {**standings, **division, **row}
            writer.writerow(line | {key: _as_text(line[key]) for key in ("tournament", "bot")})
    return text.getvalue()


def load_standings(database: Database, tournament: Tournament) -> Standings:
    divisions = []
    for division in tournament.divisions:
        score = score_division(
            read_outcomes(database, tournament, division.game_ids),
            division.bots,
            benched=[entrant.number for entrant in tournament.entrants if division.game in entrant.benched],
            rounds=division.paired_rounds if division.is_swiss else None,
        )
        divisions.append((division, score))
    return Standings(
        tournament, divisions, overall([(division.game, score) for division, score in divisions])
    )


def _head_to_head(score: DivisionScore, names: list[str]) -> list[dict[str, Any]]:
    return [
        {
            "bot": names[bot],
            "opponent": names[other],
            "games": meeting.games,
            "share": round(meeting.share, 4),
        }
        for (bot, other), meeting in score.head_to_head.items()
        if bot < other
    ]


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running a name as a formula, even one that splits cells at semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[-+=@\uff0b\uff0d\uff1d\uff20])", r"\1'", cell)
