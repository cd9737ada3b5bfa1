"""The table across divisions: the fraction of the field that each bot out-rates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from arena.scoring.comparisons import halves, shared_ranks
from arena.scoring.division import DivisionScore, Row
from arena.scoring.redraws import told_apart

Divisions = Sequence[tuple[str, DivisionScore]]


@dataclass(frozen=True)
class OverallRow:
    bot: int
    rank: int
    points: float
    low: float
    high: float
    close_to: tuple[int, ...]


@dataclass(frozen=True)
class OverallTable:
    game: str | None  # None for a table across all the card games.
    rows: tuple[OverallRow, ...]


def overall(divisions: Divisions) -> list[OverallTable]:
    """One table of the bots that entered every division or, if fewer than two did, one for each card game."""
    contested = [(game, score) for game, score in divisions if len(score.rows) > 1]
    if rows := _rows(contested):
        return [OverallTable(None, rows)]
    tables = (
        OverallTable(game, _rows([division for division in contested if division[0] == game]))
        for game in dict.fromkeys(game for game, _ in contested)
    )
    return [table for table in tables if table.rows]


def division_weights(games: Sequence[str]) -> list[Fraction]:
    """Weigh the divisions of these card games: each card game alike, and within it each division."""
    per_game = Counter(games)
    return [Fraction(1, len(per_game) * per_game[game]) for game in games]


def _rows(divisions: Divisions) -> tuple[OverallRow, ...]:
    fields = [{row.bot: row for row in score.rows} for _, score in divisions]
    entries = Counter(bot for field in fields for bot in field)
    bots = sorted(bot for bot, count in entries.items() if count == len(fields))
    if len(bots) < 2:
        return ()
    weights = division_weights([game for game, _ in divisions])
    low, points, high = (dict.fromkeys(bots, Fraction(0)) for _ in range(3))
    for field, weight in zip(fields, weights, strict=True):
        for bot in bots:
            for total, taken in zip((low, points, high), _out_rated(field[bot], field), strict=True):
                total[bot] += weight * Fraction(taken, 2 * (len(field) - 1))

    ranks = shared_ranks({bot: float(points[bot]) for bot in bots})
    bots.sort(key=ranks.__getitem__)
    apart = told_apart(bots, fields, [float(weight) for weight in weights])
    return tuple(
        OverallRow(
            bot=bot,
            rank=ranks[bot],
            points=float(points[bot]),
            low=float(low[bot]),
            high=float(high[bot]),
            close_to=tuple(
                other
                for other, clear in zip(bots, clears, strict=True)
                if other != bot and (not clear or ranks[other] == ranks[bot])
            ),
        )
        for bot, clears in zip(bots, apart, strict=True)
    )


def _out_rated(row: Row, field: Mapping[int, Row]) -> tuple[int, int, int]:
    """The least, the counted and the most of the field that a bot out-rates, in halves: a tie is one."""
    least = counted = most = 0
    close = set(row.close_to)
    for other in field.values():
        if other is row:
            continue
        unknown = not (row.benched or other.benched) and (row.rating is None or other.rating is None)
        taken = 1 if unknown else halves(row.rank, other.rank)
        doubtful = unknown or other.bot in close
        least += 0 if doubtful else taken
        counted += taken
        most += 2 if doubtful else taken
    return least, counted, most
