"""Whether the top places of an overall table are settled, and which gaps stand in the way."""

from collections.abc import Sequence
from math import log
from typing import Literal, NamedTuple

import numpy as np

from arena.schedule.matchmaker import doubt
from arena.scoring.board import Board
from arena.scoring.bradley_terry import ELO_PER_STRENGTH, gap_variances
from arena.scoring.comparisons import Floats
from arena.scoring.overall_table import Scope, division_weights, mean_rating

# How many standard errors make a gap clear. Settling looks after every round and stops as soon as it can, so
# the usual 1.96 would call too many lucky leads. This is a Pocock bound: a higher one, used at every look.
BOUND = 2.7
_LEAST_DOUBT = 0.05  # so that a gap that is nearly clear still gets the games that make it so


class Place(NamedTuple):
    bot: int
    rivals: list[int]  # the bots that it is not clear of, in order
    undecided: list[int]  # those of them that are not within the margin either

    @property
    def verdict(self) -> Literal["clear", "level", "open"]:
        return "open" if self.undecided else "level" if self.rivals else "clear"


class Judgement(NamedTuple):
    places: list[Place]
    doubts: dict[tuple[int, int], float]  # of each undecided gap, from 1 for a toss-up down


def settling_board(game: str, seats: int) -> Board:
    """A board whose intervals all reach the bound, so that its standings and its verdicts are one test."""
    return Board(game, seats, reach=BOUND, is_ladder=False)


def level_gap(margin: float) -> float:
    """The gap in Elo at which a bot's share against another is `margin` more than a half."""
    return ELO_PER_STRENGTH * log((0.5 + margin) / max(0.5 - margin, 1e-9))


def judge(scope: Scope, places: int, margin: float) -> Judgement:
    """Judge the top places. Two bots are level if the whole interval of their gap lies within the margin."""
    estimate = mean_rating(scope.divisions, scope.bots)
    bots = [scope.bots[index] for index in estimate.order.tolist()]
    sizes, reaches = estimate.gaps(estimate.order[:places], estimate.order)
    close = sizes <= reaches
    np.fill_diagonal(close, False)
    undecided = close & (sizes + reaches > level_gap(margin))
    doubts = np.maximum(doubt(sizes, reaches / BOUND), _LEAST_DOUBT)
    return Judgement(
        [
            Place(bot, *([bots[at] for at in np.flatnonzero(each[place])] for each in (close, undecided)))
            for place, bot in enumerate(bots[:places])
        ],
        {(bots[one], bots[other]): float(doubts[one, other]) for one, other in np.argwhere(undecided)},
    )


def wanted_gaps(boards: Sequence[Board], doubts: dict[tuple[int, int], float]) -> list[Floats]:
    """For each board of a scope, how much each of its gaps matters: its part in the error of an open one."""
    wanted = []
    for board, weight in zip(boards, division_weights([board.game for board in boards]), strict=True):
        pairs = np.zeros((len(board.playing), len(board.playing)))
        if board.playing:
            indexes = {bot: index for index, bot in enumerate(board.playing)}
            weakest = int(board.ratings.argmin())  # from which a benched bot's rating is measured
            for (one, other), amount in doubts.items():
                pairs[indexes.get(one, weakest), indexes.get(other, weakest)] = amount
            pairs = (
                np.maximum(pairs, pairs.T) * float(weight) ** 2 * gap_variances(board.fit.covariance.whole())
            )
        wanted.append(pairs)
    return wanted
