"""What the terminal says of a ladder and of settling, beyond the tables of their standings."""

from collections.abc import Iterator
from typing import Any

from arena.cli.terminal import print_table, say
from arena.engine.registry import game_title
from arena.results.places import listed
from arena.results.settled import place_in_words, settling_outcome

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


def print_settling(settling: dict[str, Any]) -> None:
    def name(row: dict[str, Any]) -> str:
        return f"{row['bot']} in {game_title(row['game'])}" if row["game"] else str(row["bot"])

    if places := settling["places"]:
        rows = [
            (
                str(each["rank"]),
                name(each),
                str(each["rank_before"]),
                place_in_words(each, settling["margin"]),
            )
            for each in places
        ]
        print_table((">Rank", "Bot", ">Before", "Its place is"), rows, "Settling")
    say(settling_outcome(settling))
    if moved := [f"{name(each)} ({each['rank_before']} to {each['rank']})" for each in settling["moved"]]:
        say(f"It changed the rank of {listed(moved, 8)}.")
    elif places:
        say("It changed no rank.")
