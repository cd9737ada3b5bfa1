"""What the rows of a ranked table say: who won, and which ranks are not clear.

These read the standings' JSON, so that the terminal, the site and feedback cannot disagree.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from arena.text import counted

Bot = TypeVar("Bot")
JsonRow = Mapping[str, Any]

CLOSE = "\N{ALMOST EQUAL TO}"


def close_above(rows: Iterable[tuple[Bot, Container[Bot]]]) -> dict[Bot, Bot]:
    """The rule for "≈": each bot that cannot be told apart from the one ranked just above it, with that one.

    The rows are in order of rank, each a bot and its `close_to`.
    """
    return {bot: above for (above, _), (bot, close_to) in pairwise(rows) if above in close_to}


def first_place(game: str | None, rows: Sequence[JsonRow]) -> dict[str, Any]:
    """One of the standings' `winners`. Its `rivals` are those that a winner cannot be told apart from."""
    first = [row for row in rows if row["rank"] == 1]
    close = {bot for row in first for bot in row["close_to"]}
    return {
        "game": game,
        "bots": [row["bot"] for row in first],
        "rivals": [row["bot"] for row in rows if row["rank"] != 1 and row["bot"] in close],
        "among": len(rows),
    }


def headline(
    winner: JsonRow, title: str | None, finished: bool, field: int
) -> Iterator[tuple[str, list[str] | str]]:
    """A sentence on one of the `winners`, in parts: ("winners", names), ("rivals", names) or ("text", words).

    `title` is the card game's, and `field` is the number of bots in the tournament.
    """
    alone = len(winner["bots"]) == 1
    yield "winners", winner["bots"]
    if finished:
        yield "text", " wins" if alone else " share first place"
    else:
        yield "text", " leads" if alone else " share the lead"
    if title:
        yield "text", f" in {title}"
    elif winner["among"] < field:
        yield "text", f" among the {winner['among']:,} of {field:,} bots that are in the overall table"
    if winner["rivals"]:
        yield "text", ", but cannot be told apart from "
        yield "rivals", winner["rivals"]
    yield "text", "."


def listed(names: Sequence[str], most: int = 3) -> str:
    """Such as "ada, bo and cy", or "ada, bo, cy and 2 others"."""
    words = [*names[:most], *([counted(len(names) - most, "other")] if len(names) > most else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
