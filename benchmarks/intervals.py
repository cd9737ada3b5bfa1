"""How often the 95% intervals hold the truth, in simulated tournaments where the truth is known.

    python benchmarks/intervals.py [--trials N] [--fields N] [--only ratings|overall]

A bot's performance in a game is its skill, plus the luck of its seat's cards (the same in every rotation of
the deal), plus luck of its own. That is not the Bradley-Terry model, on purpose. A true rating is what an
endless round robin would give, and is worked out with choix, not with the code under test.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil, erf, log, sqrt
from random import Random
from statistics import NormalDist, fmean

import choix
import numpy as np

from arena.schedule import Seating, default_rounds, round_robin, seating, swiss_round
from arena.scoring import DivisionScore, Outcome, overall, score_division, swiss_points
from arena.scoring.by_places.table import overall_by_places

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

# The overall table is of these divisions. A bot's skill is general, but for a part of its own in each.
DIVISIONS = [(game, seats) for game in ("one", "other") for seats in (2, 3, 4)]
GENERAL_ELO, PARTICULAR_ELO, CARDS = 60, 30, 0.3  # two standard deviations, and as in `Setup`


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


@cache
def fixtures(field: int, seats: int, deals: int) -> list[tuple[int, int, tuple[int, ...]]]:
    """The table, deal and seating of each game of a round robin with at least that many deals for a bot."""
    tables = round_robin(range(field), seats).tables
    return [
        (index, deal, seating(table, seats, deal, rotation))
        for index, table in enumerate(tables)
        for deal in range(1, ceil(deals * field / (len(tables) * seats)) + 1)
        for rotation in range(seats)
    ]


def drawn_division(rng: np.random.Generator, skills: np.ndarray, seats: int, deals: int, times: int = 1):
    """Score a round robin of that many deals for each bot, which is played so many times over."""
    planned, games = fixtures(len(skills), seats, deals), []
    for number in range(times):
        cards = rng.normal(0, sqrt(CARDS), (len(planned) // seats, seats)).repeat(seats, axis=0)
        scores = skills[[it[2] for it in planned]] + cards + rng.normal(0, sqrt(1 - CARDS), cards.shape)
        places = ((-scores).argsort(axis=1).argsort(axis=1) + 1).tolist()
        games += (Outcome(number, *it, each, ()) for it, each in zip(planned, places, strict=True))
    return score_division(games, range(len(skills)))


def overall_counts(field: int, deals: int, fields: int, champions: bool = True) -> Counter[str]:
    """Count what the overall table gets right, in that many random fields.

    With `champions`, each field also plays twice the games under the rule of places. Each rule has a true
    champion of its own, and a tie for first counts as its fraction.
    """
    counts = Counter[str]()
    for number in range(fields):
        rng = np.random.default_rng([field, deals, number])
        elo = rng.normal(0, GENERAL_ELO, field) + rng.normal(0, PARTICULAR_ELO, (len(DIVISIONS), field))
        skills = elo / ELO_PER_SKILL
        expected = (
            (1 + np.vectorize(erf)((skills[:, :, None] - skills[:, None]) / 2)) / 2 * (1 - np.eye(field))
        )
        strengths = np.array([choix.ilsr_pairwise_dense(each) for each in expected])
        truth = 1500 + 400 / log(10) * (strengths.mean(axis=0) - strengths.mean())
        shares = ((1 / (1 + 10 ** ((truth - truth[:, None]) / 400))).sum(axis=1) - 0.5) / (field - 1)
        order = np.argsort(-truth).tolist()
        played = list(zip(DIVISIONS, skills, strict=True))

        (table,) = overall([(game, drawn_division(rng, own, seats, deals)) for (game, seats), own in played])
        for row in table.rows:
            counts["ratings"] += row.rating_low <= truth[row.bot] <= row.rating_high
            counts["points"] += row.low <= shares[row.bot] <= row.high
            counts["clear"] += not row.close_to
            counts["wrongly clear"] += not row.close_to and order[row.rank - 1] != row.bot
        counts["by rating"] += table.rows[0].bot == order[0]
        if champions:
            twice = [(game, drawn_division(rng, own, seats, deals, 2)) for (game, seats), own in played]
            places = strengths.argsort(axis=1).argsort(axis=1).sum(axis=0)
            first = [row.bot for row in overall_by_places(twice)[0].rows if row.rank == 1]
            counts["by places"] += fmean(places[first] == places.max())
    return counts


def report_ratings(trials: int) -> None:
    print("format       bots seats spread cards grain  dud  deals a bot  coverage")
    for setup in RATING_SETUPS:
        coverage, deals = rating_coverage(setup, max(trials // setup.field, 1))
        print(
            f"{'Swiss' if setup.swiss else 'round robin':12} {setup.field:4} {setup.seats:5} {setup.spread:6}"
            f" {setup.cards:5} {setup.grain:5} {setup.dud:4} {deals:12.0f} {coverage:9.1%}",
            flush=True,
        )


def report_overall(fields: int) -> None:
    print("| Bots | Deals | Ratings | Points | Wrongly clear | Champion | By places, with twice the games |")
    for field, deals, count in ((4, 30, 4), (4, 120, 4), (8, 30, 2), (8, 120, 2), (30, 30, 1)):
        it, count = overall_counts(field, deals, fields * count), fields * count
        print(
            f"| {field} | {deals} | {it['ratings'] / (field * count):.1%}"
            f" | {it['points'] / (field * count):.1%}"
            f" | {it['wrongly clear']} of {it['clear']}"
            f" | {it['by rating'] / count:.1%} | {it['by places'] / count:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=6000, help="intervals to check in each set-up")
    parser.add_argument("--fields", type=int, default=150, help="of 30 bots; smaller fields get more")
    parser.add_argument("--only", choices=["ratings", "overall"])
    args = parser.parse_args()
    if args.only != "overall":
        report_ratings(args.trials)
    if args.only != "ratings":
        report_overall(args.fields)
