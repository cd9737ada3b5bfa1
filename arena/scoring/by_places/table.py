"""The overall table: the fraction of the field that each bot out-rates."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from arena.scoring.by_places.redraws import told_apart
from arena.scoring.comparisons import halves, shared_ranks
from arena.scoring.division import DivisionScore, Row
from arena.scoring.overall_table import Divisions, OverallRow, OverallTable, division_weights, scopes


def as_announced(score: DivisionScore) -> DivisionScore:
    """Tell a division's bots apart as this rule does: by Student's t for the one with fewer deals."""
    if not (it := score.estimate):
        return score
    errors = np.sqrt(it.gap_variances(it.order, it.order))
    ratings, criticals = it.ratings[it.order], it.criticals[it.order]
    close = np.abs(ratings[:, None] - ratings) <= np.maximum.outer(criticals, criticals) * errors
    np.fill_diagonal(close, False)
    bots = np.array(it.bots, object)[it.order]  # So that the tuples share one integer for each bot.
    rivals = {bot: tuple(bots[near]) for bot, near in zip(bots, close, strict=True)}
    return replace(score, rows=tuple(replace(row, close_to=rivals.get(row.bot, ())) for row in score.rows))


def overall_by_places(divisions: Divisions) -> list[OverallTable]:
    return [OverallTable(it.game, _rows(it.divisions, it.bots)) for it in scopes(divisions)]


def _rows(divisions: Divisions, bots: list[int]) -> tuple[OverallRow, ...]:
    fields = [{row.bot: row for row in score.rows} for _, score in divisions]
    weights = division_weights([game for game, _ in divisions])
    low, points, high = (dict.fromkeys(bots, Fraction(0)) for _ in range(3))
    for field, weight in zip(fields, weights, strict=True):
        for bot in bots:
            for total, taken in zip((low, points, high), _out_rated(field[bot], field), strict=True):
                total[bot] += weight * Fraction(taken, 2 * (len(field) - 1))

    ranks = shared_ranks({bot: float(points[bot]) for bot in bots})
    bots.sort(key=ranks.__getitem__)
    apart = told_apart(bots, [score for _, score in divisions], [float(weight) for weight in weights])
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
