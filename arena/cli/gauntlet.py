"""A gauntlet's standings, for the terminal."""

from typing import Any

from arena.cli.terminal import print_table, say
from arena.results.places import CLOSE, listed


def print_grades(standings: dict[str, Any], ranks: list[str]) -> None:
    """The overall table. `ranks` are its rows' ranks, as they are to be shown."""
    references = [reference["bot"] for reference in standings["references"]]

    def cells(row: dict[str, Any], rank: str) -> list[str]:
        shares = {it["bot"]: f"{it['share']:.2f}{'*' if it['beaten'] else ' '}" for it in row["against"]}
        return [
            *(rank, row["bot"] + " (after feedback)" * row["after_feedback"]),
            *(f"{row['points']:.3f}", f"{row['low']:.3f} to {row['high']:.3f}", f"{row['rating']:.0f}"),
            *(shares.get(name, "") for name in references),
        ]

    headers = (">Rank", "Bot", ">Points", ">95% interval", ">Rating", *(f">{name}" for name in references))
    print_table(headers, map(cells, standings["overall"], ranks), "Overall")
    say(f"Points are how often a bot finished ahead of {listed(references, 6)}, in its own games alone.")
    say("* marks a reference that it clearly beats. Level with the references is a rating of 1500.")
    say(f"{CLOSE} marks a bot that cannot be told apart from the one above it.")
