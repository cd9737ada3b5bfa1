"""The standings of one division."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from arena.engine.record import Outcome
from arena.schedule import Round
from arena.scoring.ranks import shared_ranks
from arena.scoring.ratings import rate
from arena.scoring.swiss import SwissScore, score_rounds
from arena.scoring.tally import Tally

# Merits for bots with no rating: below any rating, and a benched bot below one that has yet to play.
_UNPLAYED, _BENCHED = -1e9, -inf


@dataclass(frozen=True)
class Row:
    bot: int
    rank: int
    points: float
    rating: float | None  # None, like `low`, `high` and `noise`, if benched or yet to play.
    low: float | None
    high: float | None
    games: int
    deals: int
    wins: float
    faults: int
    benched: bool
    buchholz: float | None  # None in a round robin.
    close_to: tuple[int, ...]  # The bots that this one cannot be told apart from, in rank order.
    noise: float | None = None  # The standard deviation with which `overall` redraws the rating.


@dataclass(frozen=True, slots=True)
class Meeting:
    games: int
    share: float  # How often the first bot placed ahead of the second, a tie counting half.


@dataclass(frozen=True)
class DivisionScore:
    rows: tuple[Row, ...]
    head_to_head: Mapping[tuple[int, int], Meeting]  # Only pairs that have met, in both orders.
    by_seat: Mapping[int, tuple[float | None, ...]]  # Like `seat_wins`, empty tuples until a game is played.
    seat_wins: tuple[float, ...]
    round_points: Mapping[tuple[int, int], float]  # By round (from 1) and bot; empty in a round robin.


def score_division(
    games: Iterable[Outcome],
    bots: Sequence[int],
    *,
    benched: Collection[int] = (),
    rounds: Sequence[Round] | None = None,
) -> DivisionScore:
    """Score a stream in which each deal's games are adjacent. For Swiss, give the rounds paired so far."""
    bots = sorted(bots)
    tally = Tally(games, bots, benched)
    swiss = None if rounds is None else score_rounds(tally, bots, rounds)
    seat_wins = tally.wins.sum(axis=0)
    return DivisionScore(
        rows=_rows(tally, bots, benched, swiss),
        head_to_head=_head_to_head(tally, bots),
        by_seat={bot: _by_seat(tally, index) for index, bot in enumerate(bots)},
        seat_wins=tuple((seat_wins / seat_wins.sum()).tolist()),
        round_points=swiss.round_points if swiss else {},
    )


def _rows(
    tally: Tally, bots: Sequence[int], benched: Collection[int], swiss: SwissScore | None
) -> tuple[Row, ...]:
    ratings = rate(tally, swiss=swiss is not None)
    merits = {index: _BENCHED if bot in benched else _UNPLAYED for index, bot in enumerate(bots)}
    ranks = shared_ranks(merits | {index: rated.rating for index, rated in ratings.items()})
    deals = tally.by_bot(tally.tables["deals"][:, None])
    rows = []
    for index in sorted(ranks, key=ranks.__getitem__):
        bot, rated = bots[index], ratings.get(index)
        games = int(tally.games[index].sum())
        mean_share = int(tally.shares[index].sum()) / (tally.whole * max(games, 1))
        close_to = sorted(rated.close_to, key=ranks.__getitem__) if rated else []
        rows.append(
            Row(
                bot=bot,
                rank=ranks[index],
                points=swiss.points[bot] if swiss else mean_share,
                rating=rated.rating if rated else None,
                low=rated.low if rated else None,
                high=rated.high if rated else None,
                games=games,
                deals=int(deals[index]),
                wins=int(tally.wins[index].sum()) / tally.whole,
                faults=int(tally.faults[index]),
                benched=bot in benched,
                buchholz=swiss.buchholz[bot] if swiss else None,
                close_to=tuple(bots[other] for other in close_to),
                noise=rated.noise if rated else None,
            )
        )
    return tuple(rows)


def _head_to_head(tally: Tally, bots: Sequence[int]) -> dict[tuple[int, int], Meeting]:
    halves = tally.by_pair(tally.tables["halves"])
    games = (halves + halves.T) // 2
    met = games > 0
    return {
        (bots[one], bots[other]): Meeting(count, taken / (2 * count))
        for (one, other), count, taken in zip(
            np.argwhere(met).tolist(), games[met].tolist(), halves[met].tolist(), strict=True
        )
    }


def _by_seat(tally: Tally, index: int) -> tuple[float | None, ...]:
    return tuple(
        share / (tally.whole * games) if games else None
        for share, games in zip(tally.shares[index].tolist(), tally.games[index].tolist(), strict=True)
    )
