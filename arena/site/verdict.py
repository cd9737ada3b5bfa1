"""Who won, and which ranks are not clear."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from arena.engine.registry import GAMES
from arena.reports.standings import Standings
from arena.scoring import OverallRow, Row


@dataclass(frozen=True)
class Verdict:
    game: str | None  # a card game's title, or None for the whole tournament
    winners: list[str]  # more than one if they are level
    rivals: list[str]  # the others that a winner cannot be told apart from


def verdicts(standings: dict[str, Any]) -> list[Verdict]:
    """One for each overall table in the standings' JSON, and none before the first game."""
    if not standings["games_played"]:
        return []
    by_game = [(GAMES[game].title, rows) for game, rows in standings["overall_by_game"].items()]
    return [_verdict(game, rows) for game, rows in [(None, standings["overall"]), *by_game] if rows]


def close_above(standings: Standings) -> dict[int | str | None, dict[int, int]]:
    """Each bot that cannot be told apart from the one ranked above it, with that one.

    By table: a division's id, or an overall table's `game`.
    """
    tables: dict[int | str | None, Sequence[Row | OverallRow]] = {t.game: t.rows for t in standings.overall}
    tables |= {division.id: score.rows for division, score in standings.divisions}
    return {
        table: {row.bot: above.bot for above, row in pairwise(rows) if above.bot in row.close_to}
        for table, rows in tables.items()
    }


def _verdict(game: str | None, rows: list[dict[str, Any]]) -> Verdict:
    first = [row for row in rows if row["rank"] == 1]
    close = {bot for row in first for bot in row["close_to"]}
    rivals = [row["bot"] for row in rows if row["rank"] > 1 and row["bot"] in close]
    return Verdict(game, [row["bot"] for row in first], rivals)
