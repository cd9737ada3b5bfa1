"""Who needs games on a ladder, and at which tables. Bots are indexes into the ratings."""

from collections.abc import Sequence
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from arena.schedule.matchmaker import Matchmaker, doubt
from arena.scoring.board import Board
from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING, gap_variances
from arena.scoring.comparisons import Floats, Ints, Mask
from arena.scoring.student import NORMAL_95

# Effort is a version's games, over those that it would need against level rivals of known strength. In
# mid-field it comes to nearly 2. One that is far from the anchor, and would need more than the first of these
# to be precise, plays only until its place is known.
_WORTHWHILE_EFFORT, _MOST_EFFORT_AFAR, _MOST_EFFORT = 3, 3.5, 16
_FAR_ELO = 150  # any nearer, games against the anchor itself say nearly as much as any can
_LEAST_USUAL_GAMES = 128  # at a loose precision, the placing games alone must not look like a great effort
_NEIGHBOURS = 3  # either way, among which its place must be known
_NEAREST, _SPREAD = 24, 48  # a batch is chosen among this many bots either way, and this many from all over
_TABLES_TO_PRECISION = 10  # that a version usually sits at
_MOST_TABLES, _MOST_DEALS = 8, 150  # in a batch, and at one of its tables
_PLACING_RIVALS, _PLACING_GAMES = 4, 16  # the least rivals, and the games at each table
# Two bots may suit or thwart each other, so more games between them count for less. At this many, a quarter.
_FAMILIAR_GAMES = 100
_LEAST_COST = 0.01  # seconds a game. Below this, a bot's speed is no reason to prefer it.

Booked = tuple[Sequence[int], int]  # a table that the ratings do not count yet, and its number of games


class Choice(NamedTuple):
    tables: list[list[int]]
    deals: int


def usual_games(precision: float, seats: int) -> float:
    """How many games against level rivals, on unrelated deals, it takes to reach that precision."""
    return (2 * NORMAL_95 * ELO_PER_STRENGTH / precision) ** 2 * (seats + 1) / (3 * (seats - 1))


def out_of_reach(board: Board, precision: float) -> Mask:
    """Mask of the bots that get no more games, although they may be short of the precision."""
    efforts, distant = _efforts(board, precision), _distant(board, precision)
    spent = efforts > np.where(
        np.abs(board.ratings - MEAN_RATING) > _FAR_ELO, _MOST_EFFORT_AFAR, _MOST_EFFORT
    )
    return spent | (distant & _placed(board, precision)) if distant.any() else spent


def _efforts(board: Board, precision: float) -> Floats:
    usual = max(
        usual_games(precision, board.seats) * board.fit.dispersion, _LEAST_USUAL_GAMES / (board.seats - 1)
    )
    return board.fit.comparisons / (board.seats - 1) / usual


def _distant(board: Board, precision: float) -> Mask:
    """Mask of the bots whose gap to the anchor would cost too many games to know to the precision."""
    efforts = _efforts(board, precision)
    needed = efforts * (board.margins / precision) ** 2
    # That forecast is rough at first, so the fewer games it rests on, the worse it has to be.
    too_many = needed * np.minimum(efforts, 1) > _WORTHWHILE_EFFORT
    distant: Mask = too_many & (np.abs(board.ratings - MEAN_RATING) > _FAR_ELO)
    return distant


def _placed(board: Board, precision: float) -> Mask:
    """Mask of the bots whose place among their neighbours is known."""
    fit, placed = board.fit, np.ones(len(board.playing), bool)
    rated = np.flatnonzero(fit.comparisons)
    order = rated[np.argsort(board.ratings[rated], kind="stable")]
    for step in range(1, _NEIGHBOURS + 1):
        ones, others = order[step:], order[:-step]
        errors = np.sqrt(fit.covariance.paired_gap_variances(ones, others))
        unsure = _unsure(fit.strengths[ones] - fit.strengths[others], errors, precision)
        placed[ones[unsure]] = placed[others[unsure]] = False
    return placed


def _unsure(gaps: Floats, errors: Floats, precision: float) -> Mask:
    """Mask of the gaps that are not clear, nor as well known as that between two precise ratings."""
    reaches = NORMAL_95 * errors
    unsure: Mask = (np.abs(gaps) <= reaches) & (ELO_PER_STRENGTH * reaches > sqrt(2) * precision)
    return unsure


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
    booked: Sequence[Booked] = (),
    lead: int | None = None,
) -> Choice | None:
    """Choose tables for the `needy`, first those whose order is least sure. None if enough are coming.

    A `lead` sits at every table. Only a few bots are weighed at once, so a large field costs no more.
    """
    order = np.argsort(board.ratings, kind="stable")
    free = order[np.isfinite(paces[order])]
    always = [
        board.anchor,
        *([] if lead is None else [lead]),
        *free[:: max(1, len(free) // _SPREAD)].tolist(),
    ]
    urgency = np.where(needy, board.margins**2 / np.maximum(paces, _LEAST_COST), -1)[order]
    while urgency.max() >= 0:
        at = int(urgency.argmax())
        near = slice(max(at - _NEAREST, 0), at + _NEAREST + 1)
        around = set(order[max(near.start - _NEIGHBOURS, 0) : near.stop + _NEIGHBOURS].tolist())
        partners = [bot for table, _ in booked if not around.isdisjoint(table) for bot in table]
        among = np.unique([*around, *always, *partners])
        if choice := _refine_among(
            among, board, precision, needy[among], paces[among], seconds, booked, lead
        ):
            return choice
        urgency[near] = -1
    return None


def _refine_among(
    among: Ints,
    board: Board,
    precision: float,
    needy: Mask,
    paces: Floats,
    seconds: float,
    booked: Sequence[Booked],
    lead: int | None,
) -> Choice | None:
    """`needy` and `paces` are of the bots `among` which it chooses. So are the indexes within."""
    fit, seats, costs = board.fit, board.seats, np.maximum(paces, _LEAST_COST)
    indexes = {bot: index for index, bot in enumerate(among.tolist())}
    strengths, anchor, met = fit.strengths[among], indexes[board.anchor], fit.games_among(among)
    matchmaker = Matchmaker(strengths, fit.covariance.between(among, among), seats, fit.dispersion)

    def book(table: Sequence[int], games: int) -> None:
        matchmaker.book(table, games)
        met[np.ix_(table, table)] += games

    for bots, games in booked:
        if len(table := [indexes[bot] for bot in bots if bot in indexes]) > 1:
            book(table, games)
    gaps, distant = strengths[:, None] - strengths, _distant(board, precision)[among]
    doubts = doubt(gaps, np.sqrt(fit.covariance.gap_variances(among, among)))
    tables: list[list[int]] = []
    deals, spent = _deals(usual_games(precision, seats) / _TABLES_TO_PRECISION / seats, _MOST_DEALS), 0.0
    while len(tables) < _MOST_TABLES:
        errors = np.sqrt(gap_variances(matchmaker.covariance))
        margins = NORMAL_95 * ELO_PER_STRENGTH * errors[anchor]
        unplaced = _unsure(gaps, errors, precision).any(axis=1)
        if not (short := needy & (margins > precision) & (unplaced | ~distant)).any():
            break
        # A bot's gaps to its near rivals decide the order. Unless it is distant, that to the anchor decides
        # when it rests.
        wanted = short[:, None] * doubts / np.maximum(doubts.sum(axis=1, keepdims=True), 1)
        wanted[short & ~distant, anchor] += 1
        first = int((short * margins**2 * (1 + doubts.sum(axis=1)) / costs).argmax())
        table = matchmaker.choose(
            wanted,
            deals * seats,
            costs,
            lead=first if lead is None else indexes[lead],
            appeal=(1 + met / _FAMILIAR_GAMES) ** -2,
        )
        spent += paces[table].sum()
        if len(table) < 2 or (tables and deals * spent > seconds):
            break
        deals = _deals(deals, seconds / spent)
        tables.append(among[table].tolist())
        book(table, deals * seats)
    return Choice(tables, deals) if tables else None


def _deals(wanted: float, affordable: float) -> int:
    return max(1, int(min(wanted, affordable)))
