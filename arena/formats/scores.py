"""What scoring a tournament gives, whatever its format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Self

from arena.scoring import DivisionScore, OverallTable, overall
from arena.scoring.by_places.table import overall_by_places
from arena.store.tables import Division, Entrant, Tournament
from arena.text import CLOSE

Divisions = list[tuple[Division, DivisionScore]]
Json = dict[str, Any]

RankedBy = Literal["rating", "places", "points"]

# What the overall table's figures mean. A gauntlet explains its own.
RULES = {
    "rating": "The overall rating is the mean of a bot's ratings: over each card game's divisions, and then"
    " over the card games. Points are how often that rating says it would finish ahead of the others.",
    "places": "An earlier release started this tournament, so it keeps that release's rule: points are the"
    " fraction of the field that a bot out-rates, averaged over the divisions.",
}
CLOSE_LEGEND = f"{CLOSE} marks a bot that cannot be told apart from the one above it."


@dataclass(frozen=True)
class Participation:
    """Who takes part now, and why the others do not."""

    bots: dict[int, str]  # names, by number
    excluded: dict[str, str]  # reasons by name, like the next
    disqualified: dict[str, str]

    @classmethod
    def of(cls, tournament: Tournament, left_out: Mapping[str, str] | None = None) -> Self:
        """`left_out` adds bots that never became entrants."""
        entrants = tournament.entrants
        current = [it for it in entrants if not (it.retired or it.reference) and it.disqualified is None]
        return cls(
            {it.number: it.name for it in current if not it.excluded},
            {it.name: it.excluded for it in current if it.excluded} | dict(left_out or {}),
            {it.name: it.disqualified for it in entrants if it.disqualified is not None},
        )


class Table(NamedTuple):
    """For the terminal. A header that starts with `>` aligns its column right."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str


class Detail:
    """What a format adds to the standings: in their JSON, in the terminal and for its own templates.

    A `table` is a division's id, or None for an overall table.
    """

    panel: ClassVar[str | None] = None  # a template for the tournament's page
    decimals: ClassVar[int] = 2  # of overall points

    def keys(self) -> Json:
        return {}

    def bot_keys(self, entrant: Entrant) -> Json:
        return {}

    def row_keys(self, table: int | None, bot: int) -> Json:
        return {}

    def mark(self, table: int | None, bot: int) -> str:
        """What follows the bot's name in the terminal."""
        return ""

    def is_house(self, bot: int) -> bool:
        """Whether it is there only as a landmark, and so takes no medal."""
        return False

    def columns(self, bot: int) -> dict[str, str]:
        """More cells of its overall row, by header."""
        return {}

    def legend(self) -> Iterator[str]:
        """Explain the tables, beyond their rule."""
        yield CLOSE_LEGEND

    def remarks(self) -> Iterator[str | Table]:
        """What follows the tables."""
        return iter(())

    def status(self, tournament: Tournament) -> str:
        return f"{tournament.status}, {tournament.games_played:,} of {tournament.games:,} games"


@dataclass(frozen=True)
class Scores:
    participation: Participation
    divisions: Divisions
    overall: list[OverallTable]
    by_game: list[OverallTable] = field(
        default_factory=list
    )  # for each card game's winner, and for the bots that play only it
    detail: Detail = field(default_factory=Detail)
    ranked_by: RankedBy = "points"


def rank_overall(participation: Participation, divisions: Divisions, by_places: bool = False) -> Scores:
    """Add the overall tables, for a format in which the entrants meet each other."""
    rule = overall_by_places if by_places else overall

    def across(games: Sequence[str]) -> list[OverallTable]:
        return rule([(division.game, score) for division, score in divisions if division.game in games])

    games = list(dict.fromkeys(division.game for division, _ in divisions))
    tables, by_game = across(games), []
    if len(games) > 1 and not any(table.game for table in tables):
        by_game = [OverallTable(game, table.rows) for game in games for table in across([game])]
    return Scores(participation, divisions, tables, by_game, ranked_by="places" if by_places else "rating")
