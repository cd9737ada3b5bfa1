"""How often the 95% intervals hold the truth, in simulated tournaments where the truth is known.

    python benchmarks/intervals.py [--trials N] [--only ratings|overall]

A bot's performance in a game is its skill, plus the luck of its seat's cards (the same in every rotation of
the deal), plus luck of its own. That is not the Bradley-Terry model, on purpose. A true rating is what an
endless round robin would give, and is worked out with choix, not with the code under test.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log, sqrt
from random import Random
from statistics import NormalDist, fmean

import choix
import numpy as np

from arena.schedule import Seating, default_rounds, round_robin, seating, swiss_round
from arena.scoring import DivisionScore, Outcome, overall, score_division, swiss_points

NORMAL = NormalDist()
ELO_PER_SKILL = 196  # Near enough, for small gaps.


@dataclass(frozen=True)
class Setup:
    field: int
    seats: int
    deals: int  # At each table.
    spread: int = 100  # From the weakest bot to the strongest, in Elo, roughly.
    cards: float = 0.3  # The part of luck's variance that stays with a seat through a deal.
    grain: float = 0.01  # Performances are rounded to this, which makes ties: at 2, half of all pairs tie.
    swiss: bool = False
    dud: bool = False  # Make the weakest bot weaker by another 600 Elo.

    @property
    def skills(self) -> list[float]:
        elo = np.linspace(0, self.spread, self.field)
        elo[0] -= 600 * self.dud
        return (elo / ELO_PER_SKILL).tolist()


RATING_SETUPS = [
    *(Setup(2, 2, deals) for deals in (1, 2, 5, 10, 30, 100)),
    Setup(2, 2, 30, spread=0),
    Setup(2, 2, 5, spread=400),
    Setup(2, 2, 30, spread=400),
    Setup(2, 2, 30, spread=600),
    Setup(2, 2, 30, cards=0),
    Setup(2, 2, 30, cards=0.9),
    Setup(2, 2, 30, grain=2),
    Setup(2, 4, 30),
    *(Setup(4, 4, deals) for deals in (1, 3, 10, 30, 100)),
    Setup(4, 4, 30, cards=0),
    Setup(4, 4, 30, cards=0.9),
    Setup(4, 4, 200, cards=0.9),
    Setup(4, 4, 30, grain=2),
    Setup(4, 4, 30, spread=400),
    Setup(4, 2, 30, spread=800),
    Setup(4, 4, 5, dud=True),
    Setup(4, 4, 30, dud=True),
    Setup(8, 2, 1),
    Setup(8, 2, 5),
    Setup(8, 3, 2, spread=400),
    Setup(8, 3, 10, grain=2, cards=0.6),
    Setup(12, 12, 30),
    Setup(12, 12, 100),
    Setup(30, 6, 1),
    Setup(30, 6, 3, spread=400),
    *(Setup(16, 2, deals, spread=200, swiss=True) for deals in (1, 5, 30)),
    Setup(16, 2, 5, spread=0, swiss=True),
    Setup(16, 2, 5, spread=0, swiss=True, dud=True),
    Setup(64, 2, 4, spread=0, swiss=True),
    Setup(64, 2, 4, spread=200, swiss=True),
    Setup(17, 2, 30, spread=600, swiss=True),
    Setup(18, 4, 1, spread=200, swiss=True),
    Setup(18, 4, 10, spread=200, swiss=True),
]

# Bots, spread and deals at each table, for two card games at two and three seats.
OVERALL_SETUPS = [
    (4, 2, 10),
    (4, 30, 10),
    (4, 100, 10),
    (4, 400, 10),
    (8, 30, 4),
    (8, 100, 4),
    (8, 400, 4),
    (16, 200, 3),
]


def play(setup: Setup, tables: Sequence[Sequence[int]], number: int, rng: Random) -> Iterator[Outcome]:
    def luck(variance: float) -> float:
        return sqrt(variance) * NORMAL.inv_cdf(rng.random())

    skills = {None: 0.0, **dict(enumerate(setup.skills))}
    for index, table in enumerate(tables):
        for deal in range(1, setup.deals + 1):
            cards = [luck(setup.cards) for _ in range(setup.seats)]
            for rotation in range(setup.seats):
                seats = seating(table, setup.seats, deal, rotation)
                offset = rng.random()
                scores = [
                    (skills[bot] + held + luck(1 - setup.cards)) / setup.grain + offset
                    for bot, held in zip(seats, cards, strict=True)
                ]
                places = tuple(1 + sum(other // 1 > score // 1 for other in scores) for score in scores)
                yield Outcome(number, index, deal, seats, places, ())


def division(setup: Setup, rng: Random) -> DivisionScore:
    bots = range(setup.field)
    if not setup.swiss:
        return score_division(play(setup, round_robin(bots, setup.seats).tables, 1, rng), bots)
    games: list[Outcome] = []
    rounds: list[Seating] = []
    seed = str(rng.random()).encode()
    for number in range(1, default_rounds(setup.field, setup.seats) + 1):
        rounds.append(swiss_round(bots, setup.seats, *swiss_points(games, bots, rounds), rounds, seed))
        games += play(setup, rounds[-1].tables, number, rng)
    return score_division(games, bots, rounds=rounds)


def true_ratings(setup: Setup) -> list[float]:
    # Rounding at a random offset acts on the expected share like uniform noise on the gap.
    blur = np.linspace(-setup.grain, setup.grain, 201)
    blur = (blur[1:] + blur[:-1]) / 2
    expected = np.array(
        [[fmean(map(NORMAL.cdf, (a - b + blur) / sqrt(2))) for b in setup.skills] for a in setup.skills]
    )
    np.fill_diagonal(expected, 0)
    strengths = choix.ilsr_pairwise_dense(expected, max_iter=1000)
    return (1500 + 400 / log(10) * (strengths - strengths.mean())).tolist()


def rating_coverage(setup: Setup, trials: int) -> tuple[float, float]:
    """The fraction of intervals that held the true rating, and a bot's mean number of deals."""
    rng, truth = Random(repr(setup)), true_ratings(setup)
    rows = [row for _ in range(trials) for row in division(setup, rng).rows]
    return fmean(row.low <= truth[row.bot] <= row.high for row in rows), fmean(row.deals for row in rows)


def overall_coverage(field: int, spread: int, deals: int, trials: int) -> tuple[float, float, float, float]:
    """Coverage for all bots and for the best one, the mean width, and neighbours told apart wrongly."""
    rng = Random(f"{field} {spread} {deals}")
    setups = [(game, Setup(field, seats, deals, spread)) for game in ("one", "other") for seats in (2, 3)]
    tables = [overall([(game, division(setup, rng)) for game, setup in setups])[0] for _ in range(trials)]
    rows = [row for table in tables for row in table.rows]
    held = [(row.bot, row.low - 1e-6 <= row.bot / (field - 1) <= row.high + 1e-6) for row in rows]
    neighbours = [pair for table in tables for pair in pairwise(table.rows)]
    return (
        fmean(hit for _, hit in held),
        fmean(hit for bot, hit in held if bot == field - 1),
        fmean(row.high - row.low for row in rows),
        fmean(above.bot < below.bot and above.bot not in below.close_to for above, below in neighbours),
    )


def report_ratings(trials: int) -> None:
    print("format       bots seats spread cards grain  dud  deals a bot  coverage")
    for setup in RATING_SETUPS:
        coverage, deals = rating_coverage(setup, max(trials // setup.field, 1))
        print(
            f"{'Swiss' if setup.swiss else 'round robin':12} {setup.field:4} {setup.seats:5} {setup.spread:6}"
            f" {setup.cards:5} {setup.grain:5} {setup.dud:4} {deals:12.0f} {coverage:9.1%}",
            flush=True,
        )


def report_overall(trials: int) -> None:
    print("overall: bots spread deals  coverage  of the best bot  width  wrongly told apart")
    for field, spread, deals in OVERALL_SETUPS:
        every, best, width, wrong = overall_coverage(field, spread, deals, max(trials // (4 * field), 1))
        print(
            f"{field:13} {spread:6} {deals:5} {every:9.1%} {best:16.1%} {width:6.2f} {wrong:19.1%}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=6000, help="intervals to check in each set-up")
    parser.add_argument("--only", choices=["ratings", "overall"])
    args = parser.parse_args()
    if args.only != "overall":
        report_ratings(args.trials)
    if args.only != "ratings":
        report_overall(args.trials)
