"""Which bots can be told apart overall, by a parametric bootstrap: redraw every rating within its error."""

from collections.abc import Mapping, Sequence
from hashlib import shake_128

import numpy as np

from arena.scoring.bradley_terry import MEAN_RATING, PRIOR_ELO
from arena.scoring.division import Row
from arena.scoring.tally import Floats

_REDRAWS = 2000
_UPSETS = _REDRAWS // 40  # 2.5%, one tail of a 95% interval.


def told_apart(
    bots: Sequence[int], fields: Sequence[Mapping[int, Row]], weights: Sequence[float]
) -> list[list[bool]]:
    """For each two of `bots`, whether one of them has more overall points in nearly every redraw."""
    # Random numbers go to bots in order of their results, so that their numbering cannot matter.
    results = {
        bot: tuple(_belief(field[bot]) if bot in field else () for field in fields)
        for bot in set().union(*fields)
    }
    points = np.zeros((len(bots), _REDRAWS))
    for stream, (field, weight) in enumerate(zip(fields, weights, strict=True)):
        order = sorted(field, key=results.__getitem__)
        points += (
            weight * _out_rated([field[bot] for bot in order], stream)[[order.index(bot) for bot in bots]]
        )

    # For the same reason, bots with the very same results share one bot's redraws.
    first: dict[object, int] = {}
    twins = [first.setdefault(results[bot], index) for index, bot in enumerate(bots)]
    redrawn = points[twins].round(9)
    ahead = np.array([(redrawn >= own).sum(axis=1) < _UPSETS for own in redrawn])
    apart: list[list[bool]] = (ahead | ahead.T).tolist()
    return apart


def _belief(row: Row) -> tuple[float, float]:
    """The mean and standard deviation of a bot's rating. Before it has played, they are the prior's."""
    if row.benched:
        return -np.inf, 0.0
    if row.rating is None or row.noise is None:
        return MEAN_RATING, PRIOR_ELO
    return row.rating, row.noise


def _out_rated(rows: list[Row], stream: int) -> Floats:
    """The fraction of the field that each bot out-rates in each redraw."""
    means, noises = np.array([_belief(row) for row in rows]).T
    ratings = means[:, None] + noises[:, None] * normals(len(rows), stream)
    beaten: Floats = ratings.argsort(axis=0, kind="stable").argsort(axis=0).astype(float)
    benched = np.isinf(means)
    beaten[benched] = (benched.sum() - 1) / 2
    return beaten / (len(rows) - 1)


def normals(field: int, stream: int) -> Floats:
    """Standard normal numbers from a hash, since NumPy's generators may change between versions."""
    raw = shake_128(stream.to_bytes(4)).digest(8 * field * _REDRAWS)
    radius, turn = (np.frombuffer(raw, "<u4").reshape(2, field, _REDRAWS) + 0.5) / 2**32
    normals: Floats = np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * turn)
    return normals


_normals = normals
