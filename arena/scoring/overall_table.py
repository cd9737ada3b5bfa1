"""The table across divisions: the fraction of the field that each bot out-rates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import shake_128

import numpy as np

from arena.scoring.bradley_terry import MEAN_RATING, PRIOR_ELO
from arena.scoring.division import DivisionScore, Row
from arena.scoring.ranks import shared_ranks
from arena.scoring.tally import Floats

_REDRAWS = 2000
_TAIL = _REDRAWS // 40  # 2.5%
_DECIMALS = 9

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


def _rows(divisions: Divisions) -> tuple[OverallRow, ...]:
    fields = [{row.bot: row for row in score.rows} for _, score in divisions]
    entries = Counter(bot for field in fields for bot in field)
    bots = sorted(bot for bot, count in entries.items() if count == len(fields))
    if len(bots) < 2:
        return ()

    # Random numbers go to bots in order of their results, so that their numbering cannot matter.
    results = {bot: [_belief(field[bot]) if bot in field else () for field in fields] for bot in entries}
    per_game = Counter(game for game, _ in divisions)
    points, redrawn = np.zeros(len(bots)), np.zeros((len(bots), _REDRAWS))
    for number, ((game, _), field) in enumerate(zip(divisions, fields, strict=True)):
        order = sorted(field, key=results.__getitem__)
        rows = [field[bot] for bot in order]
        listed = [order.index(bot) for bot in bots]
        weight = 1 / (len(per_game) * per_game[game])
        points += weight * _out_rated(rows)[listed]
        redrawn += weight * _out_rated_in_redraws(rows, number)[listed]

    # For the same reason, bots with the very same results share one bot's redraws.
    first: dict[tuple[tuple[float, ...], ...], int] = {}
    twins = [first.setdefault(tuple(results[bot]), index) for index, bot in enumerate(bots)]
    return _ranked(bots, points.round(_DECIMALS), redrawn[twins].round(_DECIMALS))


def _ranked(bots: list[int], points: Floats, redrawn: Floats) -> tuple[OverallRow, ...]:
    ranks = shared_ranks(dict(enumerate(points.tolist())))
    order = sorted(ranks, key=ranks.__getitem__)
    ends = np.sort(redrawn, axis=1)[:, [_TAIL, -1 - _TAIL]]
    upsets = np.array([(redrawn >= draws).sum(axis=1) for draws in redrawn])
    clear = (points[:, None] > points) & (upsets < _TAIL)
    close = (~(clear | clear.T)).tolist()
    return tuple(
        OverallRow(
            bot=bots[index],
            rank=ranks[index],
            points=float(points[index]),
            low=float(min(ends[index, 0], points[index])),
            high=float(max(ends[index, 1], points[index])),
            close_to=tuple(bots[other] for other in order if other != index and close[index][other]),
        )
        for index in order
    )


def _belief(row: Row) -> tuple[float, float]:
    """The mean and standard deviation of a bot's rating. Before it has played, they are the prior's."""
    if row.benched:
        return -np.inf, 0.0
    if row.rating is None or row.noise is None:
        return MEAN_RATING, PRIOR_ELO
    return row.rating, row.noise


def _out_rated(rows: list[Row]) -> Floats:
    ratings = np.array([_belief(row)[0] for row in rows])
    halves = (ratings[:, None] > ratings).sum(axis=1) + (ratings[:, None] >= ratings).sum(axis=1) - 1
    return halves / (2 * (len(rows) - 1))


def _out_rated_in_redraws(rows: list[Row], stream: int) -> Floats:
    means, noises = np.array([_belief(row) for row in rows]).T
    ratings = means[:, None] + noises[:, None] * _normals(len(rows), stream)
    beaten = ratings.argsort(axis=0, kind="stable").argsort(axis=0).astype(float)
    benched = np.isinf(means)
    beaten[benched] = (benched.sum() - 1) / 2
    return beaten / (len(rows) - 1)


def _normals(field: int, stream: int) -> Floats:
    """Standard normal numbers from a hash, since NumPy's generators may change between versions."""
    raw = shake_128(stream.to_bytes(4)).digest(8 * field * _REDRAWS)
    radius, turn = (np.frombuffer(raw, "<u4").reshape(2, field, _REDRAWS) + 0.5) / 2**32
    return np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * turn)
