"""Who needs games on a ladder, and at which tables. Bots are indexes into the ratings."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from arena.schedule.matchmaker import Matchmaker, doubt
from arena.scoring.board import Board
from arena.scoring.bradley_terry import ELO_PER_STRENGTH
from arena.scoring.comparisons import Floats, Mask
from arena.scoring.student import NORMAL_95

# A version that would need this many times the usual games is too far from the others to be rated so closely.
_MOST_EFFORT = 8
_TABLES_TO_PRECISION = 10  # that a version usually sits at
_MOST_TABLES, _MOST_DEALS = 8, 150  # in a batch, and at one of its tables
_PLACING_RIVALS, _PLACING_GAMES = 4, 16  # the least rivals, and the games at each table
# Two bots may suit or thwart each other, so more games between them count for less. At this many, a quarter.
_FAMILIAR_GAMES = 100
_LEAST_COST = 0.01  # seconds a game. Below this, a bot's speed is no reason to prefer it.


class Choice(NamedTuple):
    tables: list[list[int]]
    deals: int


def usual_games(precision: float, seats: int) -> float:
    """How many games against level rivals, on unrelated deals, it takes to reach that precision."""
    return (2 * NORMAL_95 * ELO_PER_STRENGTH / precision) ** 2 * (seats + 1) / (3 * (seats - 1))


def out_of_reach(board: Board, precision: float) -> Mask:
    """Mask of the bots that win or lose so often that the precision would cost too many games."""
    effort = board.fit.comparisons / (board.seats - 1) / usual_games(precision, board.seats)
    return (effort >= 1) & (effort * (board.margins / precision) ** 2 > _MOST_EFFORT)


def place(board: Board, newcomer: int, paces: Floats, seconds: float) -> Choice | None:
    """Choose a version's first tables, against the anchor and rivals from all over the ladder.

    `paces` are seconds a game, and infinite for those who may not play. A job should take about `seconds`.
    """
    seats = board.seats
    free = np.isfinite(paces) & (np.arange(len(paces)) != newcomer)
    wanted = ceil(max(_PLACING_RIVALS / (seats - 1), 2)) * (seats - 1)
    if (rated := free & (board.fit.comparisons > 0)).sum() >= wanted:
        free = rated
    rivals = [board.anchor] if free[board.anchor] else []
    others = [
        bot for bot in np.argsort(board.ratings, kind="stable").tolist() if free[bot] and bot not in rivals
    ]
    count = min(wanted - len(rivals), len(others))
    rivals += [others[(2 * step + 1) * len(others) // (2 * count)] for step in range(count)]
    if not rivals:
        return None
    count = max(1, len(rivals) // (seats - 1))
    tables = [[newcomer, *rivals[start::count][: seats - 1]] for start in range(count)]
    while (cost := sum(paces[table].sum() for table in tables)) > seconds and len(tables) > 1:
        tables.pop()
    return Choice(tables, _deals(_PLACING_GAMES / seats, seconds / cost))


def refine(
    board: Board,
    precision: float,
    needy: Mask,
    paces: Floats,
    seconds: float,
    booked: Iterable[tuple[Sequence[int], int]] = (),
    lead: int | None = None,
) -> Choice | None:
    """Choose tables for the `needy`, first those whose order is least sure. None if enough are coming.

    `booked` are the tables that the ratings do not count yet, each with its number of games. A `lead` sits at
    every table.
    """
    fit, seats, costs = board.fit, board.seats, np.maximum(paces, _LEAST_COST)
    matchmaker, met = (
        Matchmaker(fit.strengths, fit.covariance, seats, fit.dispersion),
        fit.games.copy(),
    )

    def book(table: Sequence[int], games: int) -> None:
        matchmaker.book(table, games)
        met[np.ix_(table, table)] += games

    for table, games in booked:
        book(table, games)
    doubts = doubt(fit.gaps, fit.gap_errors)
    tables: list[list[int]] = []
    deals, spent = _deals(usual_games(precision, seats) / _TABLES_TO_PRECISION / seats, _MOST_DEALS), 0.0
    while len(tables) < _MOST_TABLES:
        margins = board.margins_given(matchmaker.covariance)
        if not (short := needy & (margins > precision)).any():
            break
        # A bot's gaps to its near rivals decide the order, and that to the anchor decides when it rests.
        wanted = short[:, None] * doubts / np.maximum(doubts.sum(axis=1, keepdims=True), 1)
        wanted[short, board.anchor] += 1
        first = int((short * margins**2 * (1 + doubts.sum(axis=1)) / costs).argmax())
        table = matchmaker.choose(
            wanted,
            deals * seats,
            costs,
            lead=first if lead is None else lead,
            appeal=(1 + met / _FAMILIAR_GAMES) ** -2,
        )
        spent += paces[table].sum()
        if len(table) < 2 or (tables and deals * spent > seconds):
            break
        deals = _deals(deals, seconds / spent)
        tables.append(table)
        book(table, deals * seats)
    return Choice(tables, deals) if tables else None


def _deals(wanted: float, affordable: float) -> int:
    return max(1, int(min(wanted, affordable)))
