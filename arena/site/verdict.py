"""Who won, and whether that is clear."""

from dataclasses import dataclass
from typing import Any

from arena.games import GAMES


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


def _verdict(game: str | None, rows: list[dict[str, Any]]) -> Verdict:
    first = [row for row in rows if row["rank"] == 1]
    close = {bot for row in first for bot in row["close_to"]}
    rivals = [row["bot"] for row in rows if row["rank"] > 1 and row["bot"] in close]
    return Verdict(game, [row["bot"] for row in first], rivals)
