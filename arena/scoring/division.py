"""The standings of one division."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

from arena.engine.record import Outcome
from arena.schedule import Seating
from arena.scoring.comparisons import shared_ranks
from arena.scoring.estimate import Estimate
from arena.scoring.head_to_head import HeadToHead, Meeting
from arena.scoring.ratings import rate
from arena.scoring.swiss import SwissScore, score_rounds
from arena.scoring.tally import Tally

# Merits for bots with no rating: below any rating, and a benched bot below one that has yet to play.
UNPLAYED, BENCHED = -1e9, -inf


@dataclass(frozen=True)
class Row:
    bot: int
    rank: int
    points: float
    rating: float | None  # None, like `low` and `high`, if benched or yet to play.
    low: float | None
    high: float | None
    games: int
    deals: int
    wins: float
    faults: int
    benched: bool
    buchholz: float | None  # None in a round robin.
    close_to: Sequence[int]  # The bots that this one cannot be told apart from, in rank order.


@dataclass(frozen=True)
class DivisionScore:
    rows: tuple[Row, ...]
    head_to_head: Mapping[tuple[int, int], Meeting]
    by_seat: Mapping[int, tuple[float | None, ...]]  # Empty tuples until a game is played.
    seat_wins: tuple[float, ...]  # Empty until a game is won.
    round_points: Mapping[tuple[int, int], float]  # By round (from 1) and bot; empty in a round robin.
    estimate: Estimate | None = field(default=None, compare=False)  # Of the rows that have a rating.


def score_division(
    games: Iterable[Outcome],
    bots: Sequence[int],
    *,
    benched: Collection[int] = (),
    rounds: Sequence[Seating] | None = None,
    table_games: int = 0,
) -> DivisionScore:
    """Score a stream in which each deal's games are adjacent.

    For Swiss, give the rounds paired so far, and the games that a table must play before it earns points.
    """
    bots = sorted(bots)
    tally = Tally(games, bots, benched)
    swiss = None if rounds is None else score_rounds(tally, bots, rounds, table_games)
    estimate = rate(tally, bots, swiss=swiss is not None)
    score = described(tally, bots, _rows(tally, bots, estimate, swiss))
    return replace(score, round_points=swiss.round_points if swiss else {}, estimate=estimate)


def described(tally: Tally, bots: Sequence[int], rows: tuple[Row, ...]) -> DivisionScore:
    """The rows, with what the tally says of meetings and seats."""
    seat_wins = tally.wins.sum(axis=0)
    return DivisionScore(
        rows=rows,
        head_to_head=HeadToHead(tally, bots),
        by_seat={bot: _by_seat(tally, index) for index, bot in enumerate(bots)},
        seat_wins=tuple((seat_wins / seat_wins.sum()).tolist()) if seat_wins.any() else (),
        round_points={},
    )


def plain_row(tally: Tally, index: int, **figures: Any) -> Row:
    """A row with those figures, and with the tally's counts of games, wins and faults."""
    games, wins = int(tally.games[index].sum()), int(tally.wins[index].sum()) / tally.whole
    return Row(games=games, wins=wins, faults=int(tally.faults[index]), **figures)


def _rows(
    tally: Tally, bots: Sequence[int], estimate: Estimate | None, swiss: SwissScore | None
) -> tuple[Row, ...]:
    ratings, mean_shares = estimate.rated() if estimate else {}, tally.mean_shares()
    benched = (~tally.in_fit).tolist()
    ranks = shared_ranks(
        {
            index: ratings[bot].rating if bot in ratings else BENCHED if benched[index] else UNPLAYED
            for index, bot in enumerate(bots)
        }
    )
    deals = tally.by_bot(tally.tables["deals"][:, None])
    rows = []
    for index in sorted(ranks, key=ranks.__getitem__):
        bot, rated = bots[index], ratings.get(bots[index])
        mean_share = mean_shares[index]
        if mean_share is None:
            mean_share = 1.0 if rated else 0.0  # Either all its rivals were benched, or it has not played.
        rows.append(
            plain_row(
                tally,
                index,
                bot=bot,
                rank=ranks[index],
                points=swiss.points[bot] if swiss else mean_share,
                rating=rated.rating if rated else None,
                low=rated.low if rated else None,
                high=rated.high if rated else None,
                deals=int(deals[index]),
                benched=benched[index],
                buchholz=swiss.buchholz[bot] if swiss else None,
                close_to=rated.close_to if rated else (),
            )
        )
    return tuple(rows)


def _by_seat(tally: Tally, index: int) -> tuple[float | None, ...]:
    return tuple(
        share / (tally.whole * games) if games else None
        for share, games in zip(tally.shares[index].tolist(), tally.contests[index].tolist(), strict=True)
    )
