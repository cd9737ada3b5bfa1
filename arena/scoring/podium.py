"""Whether the top places of an overall table are settled, and which gaps stand in the way."""

from collections.abc import Sequence
from dataclasses import replace
from math import log
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.schedule.matchmaker import doubt
from arena.scoring.board import Board
from arena.scoring.comparisons import Floats, Mask
from arena.scoring.division import Row
from arena.scoring.fit import Fit
from arena.scoring.overall_table import division_weights
from arena.scoring.redraws import normals
from arena.scoring.student import NORMAL_95

# How many standard errors make a gap clear. Settling looks after every round and stops as soon as it can, so
# the usual 1.96 would call too many lucky leads. This is a Pocock bound: a higher one, used at every look.
BOUND = 2.7
_UPSETS = 0.025  # of the redraws, whose errors are widened so that this tail lies at the bound
_LEAST_DOUBT = 0.05  # so that a gap that is nearly clear still gets the games that make it so


class Place(NamedTuple):
    bot: int
    verdict: Literal["clear", "level", "open"]
    rivals: list[int]  # the bots that it is not clear of, in order
    undecided: list[int]  # those of them that are not within the margin either


class Judgement(NamedTuple):
    places: list[Place]
    wanted: list[Floats]  # for each board, how much each of its gaps matters now


def judge(boards: Sequence[Board], bots: Sequence[int], places: int, margin: float) -> Judgement:
    """Judge the top places among `bots`. Those with equal points keep the order in which they are given.

    Two bots are level if their head-to-head share is known to lie within `margin` of a half. They are also
    level if every gap that could change their points is clear or level, so that no game could part them.
    """
    near = log((0.5 + margin) / max(0.5 - margin, 1e-9))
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
        found.append(
            Place(bots[place], "open" if still_open else "level" if close else "clear", close, still_open)
        )
    wanted = [
        weight * _wanted(board, at, each, undecided, len(boards) > 1)
        for board, weight, at, each in zip(boards, _weights(boards), seats, unsure, strict=True)
    ]
    return Judgement(found, wanted)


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


def _unsure(fit: Fit, near: float) -> Mask:
    """The gaps that are neither clear nor level."""
    sizes, reach = np.abs(fit.gaps), BOUND * fit.gap_errors
    unsure: Mask = (sizes <= reach) & (sizes + reach > near) & ~np.eye(len(sizes), dtype=bool)
    return unsure


def _mean_gaps(boards: Sequence[Board], seats: Sequence[NDArray[np.intp]], top: int) -> tuple[Floats, Floats]:
    """From each top bot to every bot, averaged over the boards, with errors. NaN if either is benched."""
    gaps, variances = np.zeros((2, top, len(seats[0])))
    for board, weight, at in zip(boards, _weights(boards), seats, strict=True):
        among = np.ix_(at[:top], at)
        gaps += weight * np.pad(board.fit.gaps, (0, 1), constant_values=np.nan)[among]
        variances += (weight * np.pad(board.fit.gap_errors, (0, 1))[among]) ** 2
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
        root = np.linalg.cholesky(fit.covariance + 1e-9 * np.eye(len(fit.bots)))
        strengths.append(fit.strengths[:, None] + BOUND / NORMAL_95 * root @ normals(len(root), stream))
    points = _points(boards, bots, strengths).round(9)
    upsets = [np.minimum((points >= own).mean(axis=1), (points <= own).mean(axis=1)) for own in points[:top]]
    return np.array(upsets) < _UPSETS


def _wanted(board: Board, seats: NDArray[np.intp], unsure: Mask, undecided: Mask, by_points: bool) -> Floats:
    """With several boards, two bots' order also depends on any bot that either might pass in one."""
    size = len(unsure)
    pairs = np.zeros((size + 1, size + 1))
    pairs[np.ix_(seats[: len(undecided)], seats)] = undecided
    if by_points:
        contending = np.zeros(size + 1)
        contending[seats[: len(undecided)]] = undecided.any(axis=1)
        contending[seats] += undecided.any(axis=0)
        pairs += (contending > 0)[:, None] / 2
    doubts = np.maximum(doubt(board.fit.gaps, board.fit.gap_errors), _LEAST_DOUBT)
    wanted: Floats = np.maximum(pairs, pairs.T)[:-1, :-1] * unsure * doubts
    return wanted
