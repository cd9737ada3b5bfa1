"""What the rows of a ranked table say: who won, and which ranks are not clear.

The terminal, the site and feedback all take their words from here, so that they cannot disagree.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Self

import msgspec

from arena.engine.registry import game_title
from arena.scoring import OverallRow, OverallTable, Row
from arena.scoring.comparisons import shared_ranks
from arena.text import listed

_MEDALS = 3


def close_above(rows: Sequence[Row | OverallRow]) -> dict[int, int]:
    """The rule for "≈": each bot that cannot be told apart from the one just above it, with that one."""
    return {row.bot: above.bot for above, row in pairwise(rows) if above.bot in row.close_to}


def medals(rows: Sequence[Row | OverallRow], is_house: Callable[[int], bool]) -> dict[int, int]:
    """The bots with a medal, from 1 for gold. A house bot takes none, and moves nobody down."""
    ranks = shared_ranks({row.bot: -row.rank for row in rows if not is_house(row.bot)})
    return {bot: rank for bot, rank in ranks.items() if rank <= _MEDALS}


def verdict(row: OverallRow, names: Sequence[str]) -> str:
    """Say in a sentence whether a bot's place is clear."""
    if not row.close_to:
        return "That place is clear."
    return f"It cannot be told apart from {listed([names[bot] for bot in row.close_to])}."


class Winner(msgspec.Struct):
    """First place in an overall table."""

    game: str | None
    bots: list[str]
    rivals: list[str]  # those that a winner cannot be told apart from
    among: int
    unopposed: bool = False  # every other bot was disqualified

    @classmethod
    def of(cls, table: OverallTable, names: Sequence[str], unopposed: bool = False) -> Self:
        first = [row for row in table.rows if row.rank == 1]
        close = {bot for row in first for bot in row.close_to}
        rivals = [names[row.bot] for row in table.rows if row.rank != 1 and row.bot in close]
        return cls(table.game, [names[row.bot] for row in first], rivals, len(table.rows), unopposed)

    def headline(self, finished: bool, field: int) -> Iterator[tuple[str, list[str] | str]]:
        """A sentence in parts: ("winners", names), ("rivals", names) or ("text", words).

        `field` is the number of bots in the tournament.
        """
        alone = len(self.bots) == 1
        yield "winners", self.bots
        if finished:
            yield "text", " wins" if alone else " share first place"
        else:
            yield "text", " leads" if alone else " share the lead"
        if self.game:
            yield "text", f" in {game_title(self.game)}"
        elif self.among < field:
            yield "text", f" among the {self.among:,} of {field:,} bots that are in the overall table"
        if self.unopposed:
            yield "text", ", as every other bot was disqualified"
        if self.rivals:
            yield "text", ", but cannot be told apart from "
            yield "rivals", self.rivals
        yield "text", "."
