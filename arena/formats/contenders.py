"""Which top places are still open, and the tables that would say most about them."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from arena.schedule.matchmaker import Matchmaker
from arena.scoring.board import Board
from arena.scoring.comparisons import Floats
from arena.scoring.overall_table import scopes
from arena.scoring.podium import Place, judge, wanted_gaps

# A round adds about this fraction to the contenders' games. Smaller rounds waste fewer, but look more often.
_GROWTH = 0.25
LEAST_GAMES, _MOST_GAMES = 64, 5000  # in one division's round
_TABLES = 12  # in one division's round, unless there are more contenders


class Part(NamedTuple):
    """One division's part of a round of settling."""

    board: int  # an index
    tables: list[list[int]]
    deals: int


class Podium:
    """The top places of each overall table, judged by the games so far."""

    def __init__(self, boards: Sequence[Board], places: int, margin: float) -> None:
        self._boards = boards
        self._wanted: dict[int, Floats] = {}
        self.scores = [board.score() for board in boards]
        self.places: dict[str | None, list[Place]] = {}  # by the table's card game
        for scope in scopes([(board.game, score) for board, score in zip(boards, self.scores, strict=True)]):
            counted = [
                at for at, it in enumerate(self.scores) if any(it is score for _, score in scope.divisions)
            ]
            self.places[scope.game], doubts = judge(scope, places, margin)
            wanted = wanted_gaps([boards[index] for index in counted], doubts)
            self._wanted |= {index: each for index, each in zip(counted, wanted, strict=True) if each.any()}

    @property
    def is_settled(self) -> bool:
        return not any(place.undecided for places in self.places.values() for place in places)

    def next_round(self, most_games: int) -> Iterator[Part]:
        """Choose tables: none if it is settled, or if `most_games` would not make one deal."""
        greatest = max((each.sum() for each in self._wanted.values()), default=0)
        # A division in which little is left to learn gets a smaller round.
        sizes = {
            index: max(
                LEAST_GAMES, _round_size(self._boards[index], wanted) * (wanted.sum() / greatest) ** 0.5
            )
            for index, wanted in self._wanted.items()
        }
        scale = min(1, most_games / max(1, sum(sizes.values())))
        for index, size in sizes.items():
            board = self._boards[index]
            deals = min(ceil(size * scale / board.seats), most_games // board.seats)
            if deals:
                tables, deals = _choose(board, self._wanted[index], deals)
                most_games -= len(tables) * deals * board.seats
                yield Part(index, tables, deals)


def _round_size(board: Board, wanted: Floats) -> float:
    weights = wanted.sum(axis=1)
    games_each = float(weights @ board.fit.comparisons / weights.sum()) / (board.seats - 1)
    return min(_GROWTH * games_each * max(1, _contenders(wanted) / board.seats), _MOST_GAMES)


def _contenders(wanted: Floats) -> float:
    """How many bots the doubt is spread over, in effect."""
    weights = wanted.sum(axis=1)
    return float(weights.sum() ** 2 / (weights @ weights))


def _choose(board: Board, wanted: Floats, deals: int) -> tuple[list[list[int]], int]:
    """Choose tables that share that many deals. Return them, and the deals of each."""
    fit = board.fit
    count = min(deals, max(_TABLES, ceil(_contenders(wanted))))
    deals //= count
    matchmaker = Matchmaker(fit.strengths, fit.covariance.whole(), board.seats, fit.dispersion)
    tables = []
    for _ in range(count):
        # The bots' speeds play no part, so that a seed gives the same tables on any machine.
        table = matchmaker.choose(wanted, deals * board.seats, np.ones(len(wanted)))
        matchmaker.book(table, deals * board.seats)
        tables.append(sorted(board.playing[index] for index in table))
    return sorted(tables), deals
