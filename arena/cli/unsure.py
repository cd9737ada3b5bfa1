"""What the terminal says of a ladder's standings, beyond its tables."""

from collections.abc import Iterator
from typing import Any

from arena.reports.places import listed

_BECAUSE = {
    "playing": "Provisional, until more games are played",
    "time": "Provisional, having used up the time budget",
    "distance": "Provisional, being too far from the others to be rated so closely",
}


def bot_cell(row: dict[str, Any]) -> str:
    """A bot's name, and on a ladder its version."""
    if "provisional" not in row:
        return str(row["bot"])
    return f"{row['bot']}@{row['version']}{' ?' * row['provisional']}"


def ladder_lines(standings: dict[str, Any]) -> Iterator[str]:
    ladder, rows = standings["ladder"], [row for each in standings["divisions"] for row in each["rows"]]
    if anchors := list(dict.fromkeys(filter(None, ladder["anchors"]))):
        yield f"Ratings are measured from {listed(anchors)}, at 1500."
    if any(row["provisional"] for row in rows):
        yield f"? marks a rating that is not yet known to within {ladder['precision']:g} Elo."
    for because, words in _BECAUSE.items():
        if bots := list(dict.fromkeys(row["bot"] for row in rows if row["provisional_because"] == because)):
            yield f"{words}: {listed(bots, 10)}."


def ladder_status(standings: dict[str, Any]) -> str:
    ladder = standings["ladder"]
    state = "at rest at" if ladder["at_rest"] else "still playing towards"
    return f"{state} a precision of {ladder['precision']:g} Elo, {standings['games_played']:,} games"
