"""The verdicts on the top places of a tournament that was settled under this rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arena.scoring.board import Board
from arena.scoring.bradley_terry import ELO_PER_STRENGTH, gap_variances
from arena.scoring.by_places.redraws import normals
from arena.scoring.comparisons import Floats, Mask
from arena.scoring.division import Row
from arena.scoring.fit import Fit
from arena.scoring.overall_table import OverallTable, division_weights
from arena.scoring.podium import BOUND, Place, level_gap
from arena.scoring.student import NORMAL_95

_UPSETS = 0.025  # of the redraws, whose errors are widened so that this tail lies at the bound


def judge_by_places(boards: Sequence[Board], bots: Sequence[int], places: int, margin: float) -> list[Place]:
    """Judge the top places among `bots`. Those with equal points keep the order in which they are given.

    Two bots are level if their head-to-head share is known to lie within `margin` of a half. They are also
    level if every gap that could change their points is clear or level, so that no game could part them.
    """
    near = level_gap(margin) / ELO_PER_STRENGTH
    points = _points(boards, bots, [board.fit.strengths[:, None] for board in boards])[:, 0]
    order = np.argsort(-points.round(9), kind="stable")
    bots, top = [bots[index] for index in order], min(places, len(bots))
    seats = [_seats(board, bots) for board in boards]
    unsure = [_unsure(board.fit, near) for board in boards]

    gaps, errors = _mean_gaps(boards, seats, top)
    if len(boards) == 1:
        clear = ~(np.abs(gaps) <= BOUND * errors) & (points[order[:top], None] != points[order])
    else:
        clear = _clear_in_redraws(boards, bots, top)
    in_doubt = np.any(
        [np.append(each.any(axis=1), False)[at] for each, at in zip(unsure, seats, strict=True)], axis=0
    )
    others = ~np.eye(top, len(bots), dtype=bool)
    rivals = others & ~clear
    undecided = rivals & ~(np.abs(gaps) + BOUND * errors <= near) & (in_doubt[:top, None] | in_doubt)

    found = []
    for place in range(top):
        close, still_open = (
            [bots[index] for index in np.flatnonzero(each[place])] for each in (rivals, undecided)
        )
        found.append(Place(bots[place], close, still_open))
    return found


def judged(table: OverallTable, places: Sequence[Place]) -> OverallTable:
    """Mark as close at the top whoever settling found so, as its test allows for its repeated looks."""
    rivals = {place.bot: set(place.rivals) for place in places}

    def is_close(one: int, other: int, otherwise: bool) -> bool:
        if one in rivals or other in rivals:
            return other in rivals.get(one, ()) or one in rivals.get(other, ())
        return otherwise

    rows = []
    for row in table.rows:
        close = set(row.close_to)
        others = (each.bot for each in table.rows if is_close(row.bot, each.bot, each.bot in close))
        rows.append(replace(row, close_to=tuple(others)))
    return OverallTable(table.game, tuple(rows))


def widened(row: Row) -> Row:
    """Widen the interval of a bot that played while settling, as its luck decided how long it played."""
    if row.rating is None or row.low is None or row.high is None:
        return row
    reach = (row.high - row.low) / 2 * BOUND / NORMAL_95
    return replace(row, low=row.rating - reach, high=row.rating + reach)


def _weights(boards: Sequence[Board]) -> list[float]:
    return [float(weight) for weight in division_weights([board.game for board in boards])]


def _seats(board: Board, bots: Sequence[int]) -> NDArray[np.intp]:
    """Each bot's index in the board's fit. One past the last is for a bot that is benched there."""
    indexes = {bot: index for index, bot in enumerate(board.fit.bots)}
    return np.array([indexes.get(bot, len(indexes)) for bot in bots])


def _gaps(fit: Fit) -> Floats:
    return fit.strengths[:, None] - fit.strengths


def _gap_errors(fit: Fit) -> Floats:
    return np.sqrt(gap_variances(fit.covariance.whole()))


def _unsure(fit: Fit, near: float) -> Mask:
    """The gaps that are neither clear nor level."""
    sizes, reach = np.abs(_gaps(fit)), BOUND * _gap_errors(fit)
    unsure: Mask = (sizes <= reach) & (sizes + reach > near) & ~np.eye(len(sizes), dtype=bool)
    return unsure


def _mean_gaps(boards: Sequence[Board], seats: Sequence[NDArray[np.intp]], top: int) -> tuple[Floats, Floats]:
    """From each top bot to every bot, averaged over the boards, with errors. NaN if either is benched."""
    gaps, variances = np.zeros((2, top, len(seats[0])))
    for board, weight, at in zip(boards, _weights(boards), seats, strict=True):
        among = np.ix_(at[:top], at)
        gaps += weight * np.pad(_gaps(board.fit), (0, 1), constant_values=np.nan)[among]
        variances += (weight * np.pad(_gap_errors(board.fit), (0, 1))[among]) ** 2
    return gaps, np.sqrt(variances)


def _points(boards: Sequence[Board], bots: Sequence[int], strengths: Sequence[Floats]) -> Floats:
    """Overall points, by bot and draw, from each board's strengths by bot and draw."""
    points = np.zeros((len(bots), strengths[0].shape[1]))
    for board, weight, drawn in zip(boards, _weights(boards), strengths, strict=True):
        benched = len(board.benched)
        drawn = drawn.round(5)
        # Counting from both ends gives a tie half.
        upwards = drawn.argsort(axis=0, kind="stable").argsort(axis=0)
        downwards = (-drawn).argsort(axis=0, kind="stable").argsort(axis=0)
        beaten = benched + (upwards + len(drawn) - 1 - downwards) / 2
        beaten = np.pad(beaten, ((0, 1), (0, 0)), constant_values=(benched - 1) / 2)
        points += weight * beaten[_seats(board, bots)] / max(1, len(drawn) + benched - 1)
    return points


def _clear_in_redraws(boards: Sequence[Board], bots: Sequence[int], top: int) -> Mask:
    """Unlike a round robin's, these ratings err together: contenders have mostly met each other."""
    strengths = []
    for stream, board in enumerate(boards):
        fit = board.fit
        root = np.linalg.cholesky(fit.covariance.whole() + 1e-9 * np.eye(len(fit.bots)))
        strengths.append(fit.strengths[:, None] + BOUND / NORMAL_95 * root @ normals(len(root), stream))
    points = _points(boards, bots, strengths).round(9)
    upsets = [np.minimum((points >= own).mean(axis=1), (points <= own).mean(axis=1)) for own in points[:top]]
    return np.array(upsets) < _UPSETS
