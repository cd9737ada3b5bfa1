"""Which bots can be told apart overall, by a parametric bootstrap: redraw every rating within its error."""

from collections.abc import Sequence
from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray

from arena.scoring.bradley_terry import MEAN_RATING, PRIOR_ELO
from arena.scoring.comparisons import Floats
from arena.scoring.division import DivisionScore
from arena.scoring.estimate import DECIMALS
from arena.scoring.student import NORMAL_95

_REDRAWS = 2000
_UPSETS = _REDRAWS // 40  # 2.5%, one tail of a 95% interval.
_PARTS = 8  # Redraws are worked on in parts, as each copy of them is 16 MB for 1,000 bots.


def told_apart(
    bots: Sequence[int], scores: Sequence[DivisionScore], weights: Sequence[float]
) -> list[list[bool]]:
    """For each two of `bots`, whether one of them has more overall points in nearly every redraw."""
    fields = [_beliefs(score) for score in scores]
    # Random numbers go to bots in order of their results, so that their numbering cannot matter.
    results = {bot: tuple(field.get(bot, ()) for field in fields) for bot in set().union(*fields)}
    points = np.zeros((len(bots), _REDRAWS))
    for stream, (field, weight) in enumerate(zip(fields, weights, strict=True)):
        order = sorted(field, key=results.__getitem__)
        beaten, rows = (
            _out_rated([field[bot] for bot in order], stream),
            {bot: at for at, bot in enumerate(order)},
        )
        for own, bot in zip(points, bots, strict=True):
            own += weight * beaten[rows[bot]]
        del beaten

    # For the same reason, bots with the very same results share one bot's redraws.
    first: dict[object, int] = {}
    twins = [first.setdefault(results[bot], index) for index, bot in enumerate(bots)]
    for index, twin in enumerate(twins):
        points[index] = points[twin]
    ahead = _nearly_always_ahead((points * 1e9).round().astype(np.int32))
    apart: list[list[bool]] = (ahead | ahead.T).tolist()
    return apart


def _nearly_always_ahead(points: NDArray[np.int32]) -> NDArray[np.bool_]:
    """For each two bots, whether the second catches the first in fewer than `_UPSETS` redraws."""
    # Most pairs of a large field are settled by the tails and the medians of the bots' own redraws.
    tail, middle = _UPSETS // 2 - 1, _REDRAWS // 2
    low, lower_half, upper_half, high = np.sort(points)[:, [tail, middle - _UPSETS, middle, -1 - tail]].T
    ahead: NDArray[np.bool_] = low[:, None] > high
    for bot, own in enumerate(points):
        unsettled = np.flatnonzero(~ahead[bot] & (lower_half < upper_half[bot]))
        ahead[bot, unsettled] = np.count_nonzero(points[unsettled] >= own, axis=1) < _UPSETS
    return ahead


def _beliefs(score: DivisionScore) -> dict[int, tuple[float, float]]:
    """The mean and standard deviation of each bot's rating. Before it has played, they are the prior's."""
    beliefs = {row.bot: (-np.inf, 0.0) if row.benched else (MEAN_RATING, PRIOR_ELO) for row in score.rows}
    if it := score.estimate:
        everyone = np.arange(len(it.bots))
        noises = it.criticals / NORMAL_95 * np.sqrt(_quasi_variances(it.gap_variances(everyone, everyone)))
        figures = np.column_stack([it.ratings, noises]).round(DECIMALS).tolist()
        beliefs.update(zip(it.bots, map(tuple, figures), strict=True))
    return beliefs


def _quasi_variances(gap_variances: Floats) -> Floats:
    """One variance for each bot, chosen by least squares so that any two add up to that of their gap."""
    field = len(gap_variances)
    totals: Floats = gap_variances.sum(axis=1)
    if field <= 2:
        return totals / 2
    return np.maximum(totals - float(totals.sum()) / (2 * (field - 1)), 0) / (field - 2)


def _out_rated(rows: list[tuple[float, float]], stream: int) -> Floats:
    """The fraction of the field that each bot out-rates in each redraw, given their beliefs."""
    means, noises = np.array(rows).T
    beaten = normals(len(rows), stream)
    for redraws in np.array_split(beaten, _PARTS, axis=1):
        ratings = means[:, None] + noises[:, None] * redraws
        redraws[:] = ratings.argsort(axis=0, kind="stable").argsort(axis=0)
    benched = np.isinf(means)
    beaten[benched] = (benched.sum() - 1) / 2
    beaten /= len(rows) - 1
    return beaten


def normals(field: int, stream: int) -> Floats:
    """Standard normal numbers from a hash, since NumPy's generators may change between versions."""
    raw = shake_128(stream.to_bytes(4)).digest(8 * field * _REDRAWS)
    words, normals = np.frombuffer(raw, "<u4").reshape(2, field, _REDRAWS), np.empty((field, _REDRAWS))
    for part, out in zip(np.array_split(words, _PARTS, axis=1), np.array_split(normals, _PARTS), strict=True):
        radius, turn = (part + 0.5) / 2**32
        out[:] = np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * turn)
    return normals
