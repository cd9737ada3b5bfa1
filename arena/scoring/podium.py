"""Whether the top places of an overall table are settled, and which gaps stand in the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.schedule.matchmaker import doubt
from arena.scoring.beliefs import Beliefs
from arena.scoring.division import Row
from arena.scoring.redraws import normals
from arena.scoring.student import NORMAL_95
from arena.scoring.tally import Floats

Mask = NDArray[np.bool_]

# How many standard errors make a gap clear. Settling looks after every round and stops as soon as it can, so
# the usual 1.96 would call too many lucky leads. This is a Pocock bound: a higher one, used at every look.
BOUND = 2.7
_UPSETS = 0.025  # of the redraws, whose errors are widened so that this tail lies at the bound
_LEAST_DOUBT = 0.05  # so that a gap that is nearly clear still gets the games that make it so


@dataclass(frozen=True)
class Stage:
    """A division, as an overall table counts it."""

    beliefs: Beliefs  # of its bots that are not benched
    benched: int  # how many are
    weight: float


class Place(NamedTuple):
    bot: int
    verdict: Literal["clear", "level", "open"]
    rivals: list[int]  # the bots that it is not clear of, in order
    undecided: list[int]  # those of them that are not within the margin either


class Judgement(NamedTuple):
    places: list[Place]
    wanted: list[Floats]  # for each stage, how much each of its gaps matters now


def judge(stages: Sequence[Stage], bots: Sequence[int], places: int, margin: float) -> Judgement:
    """Judge the top places among `bots`. Those with equal points keep the order in which they are given.

    Two bots are level if their head-to-head share is known to lie within `margin` of a half. They are also
    level if every gap that could change their points is clear or level, so that no game could part them.
    """
    near = log((0.5 + margin) / max(0.5 - margin, 1e-9))
    points = _points(stages, bots, [stage.beliefs.strengths[:, None] for stage in stages])[:, 0]
    order = np.argsort(-points.round(9), kind="stable")
    bots, top = [bots[index] for index in order], min(places, len(bots))
    seats = [_seats(stage, bots) for stage in stages]
    unsure = [_unsure(stage.beliefs, near) for stage in stages]

    gaps, errors = _mean_gaps(stages, seats, top)
    if len(stages) == 1:
        clear = ~(np.abs(gaps) <= BOUND * errors) & (points[order[:top], None] != points[order])
    else:
        clear = _clear_in_redraws(stages, bots, top)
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
        _wanted(stage, at, each, undecided, len(stages) > 1)
        for stage, at, each in zip(stages, seats, unsure, strict=True)
    ]
    return Judgement(found, wanted)


def widened(row: Row) -> Row:
    """The row of a bot that played while settling. How long it played depended on its luck, at every look."""
    if row.rating is None or row.low is None or row.high is None:
        return row
    reach = (row.high - row.low) / 2 * BOUND / NORMAL_95
    return replace(row, low=row.rating - reach, high=row.rating + reach)


def _seats(stage: Stage, bots: Sequence[int]) -> NDArray[np.intp]:
    """Each bot's index in the stage's beliefs. One past the last is for a bot that is benched there."""
    indexes = {bot: index for index, bot in enumerate(stage.beliefs.bots)}
    return np.array([indexes.get(bot, len(indexes)) for bot in bots])


def _unsure(beliefs: Beliefs, near: float) -> Mask:
    """The gaps that are neither clear nor level."""
    sizes, reach = np.abs(beliefs.gaps), BOUND * beliefs.gap_errors
    unsure: Mask = (sizes <= reach) & (sizes + reach > near) & ~np.eye(len(sizes), dtype=bool)
    return unsure


def _mean_gaps(stages: Sequence[Stage], seats: Sequence[NDArray[np.intp]], top: int) -> tuple[Floats, Floats]:
    """From each top bot to every bot, averaged over the stages, with errors. NaN if either is benched."""
    gaps, variances = np.zeros((2, top, len(seats[0])))
    for stage, at in zip(stages, seats, strict=True):
        among = np.ix_(at[:top], at)
        gaps += stage.weight * np.pad(stage.beliefs.gaps, (0, 1), constant_values=np.nan)[among]
        variances += (stage.weight * np.pad(stage.beliefs.gap_errors, (0, 1))[among]) ** 2
    return gaps, np.sqrt(variances)


def _points(stages: Sequence[Stage], bots: Sequence[int], strengths: Sequence[Floats]) -> Floats:
    """Overall points, by bot and draw, from each stage's strengths by bot and draw."""
    points = np.zeros((len(bots), strengths[0].shape[1]))
    for stage, drawn in zip(stages, strengths, strict=True):
        drawn = drawn.round(5)
        # Counting from both ends gives a tie half.
        upwards = drawn.argsort(axis=0, kind="stable").argsort(axis=0)
        downwards = (-drawn).argsort(axis=0, kind="stable").argsort(axis=0)
        beaten = stage.benched + (upwards + len(drawn) - 1 - downwards) / 2
        beaten = np.pad(beaten, ((0, 1), (0, 0)), constant_values=(stage.benched - 1) / 2)
        points += stage.weight * beaten[_seats(stage, bots)] / max(1, len(drawn) + stage.benched - 1)
    return points


def _clear_in_redraws(stages: Sequence[Stage], bots: Sequence[int], top: int) -> Mask:
    """Unlike a round robin's, these ratings err together: contenders have mostly met each other."""
    strengths = []
    for stream, stage in enumerate(stages):
        beliefs = stage.beliefs
        root = np.linalg.cholesky(beliefs.covariance + 1e-9 * np.eye(len(beliefs.bots)))
        strengths.append(beliefs.strengths[:, None] + BOUND / NORMAL_95 * root @ normals(len(root), stream))
    points = _points(stages, bots, strengths).round(9)
    upsets = [np.minimum((points >= own).mean(axis=1), (points <= own).mean(axis=1)) for own in points[:top]]
    return np.array(upsets) < _UPSETS


def _wanted(stage: Stage, seats: NDArray[np.intp], unsure: Mask, undecided: Mask, by_points: bool) -> Floats:
    """With several stages, two bots' order also depends on any bot that either might pass in one."""
    size = len(unsure)
    pairs = np.zeros((size + 1, size + 1))
    pairs[np.ix_(seats[: len(undecided)], seats)] = undecided
    if by_points:
        contending = np.zeros(size + 1)
        contending[seats[: len(undecided)]] = undecided.any(axis=1)
        contending[seats] += undecided.any(axis=0)
        pairs += (contending > 0)[:, None] / 2
    doubts = np.maximum(doubt(stage.beliefs.gaps, stage.beliefs.gap_errors), _LEAST_DOUBT)
    wanted: Floats = stage.weight * np.maximum(pairs, pairs.T)[:-1, :-1] * unsure * doubts
    return wanted
