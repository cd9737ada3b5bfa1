"""How often the 95% intervals hold the truth, in simulated tournaments where the truth is known.

    python benchmarks/intervals.py [--trials N] [--fields N] [--only ratings|overall|champions]

A bot's performance in a game is its skill, plus the luck of its seat's cards (the same in every rotation of
the deal), plus luck of its own. That is not the Bradley-Terry model, on purpose. A true rating is what an
endless round robin would give, and is worked out with choix, not with the code under test.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil, log, sqrt
from random import Random
from statistics import NormalDist, fmean

import choix
import numpy as np
from scipy.special import erf

from arena.schedule import Seating, default_rounds, round_robin, seating, swiss_round
from arena.scoring import DivisionScore, Outcome, overall, score_division, swiss_points
from arena.scoring.bradley_terry import fit_matrix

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


def drawn_scores(rng: np.random.Generator, skills: np.ndarray, bots: np.ndarray) -> np.ndarray:
    """The performances of the `bots`, by game and seat."""
    games, seats = bots.shape
    cards = rng.normal(0, sqrt(CARDS), (games // seats, seats)).repeat(seats, axis=0)
    return skills[bots] + cards + rng.normal(0, sqrt(1 - CARDS), bots.shape)


@cache
def seatings(field: int, seats: int, deals: int) -> np.ndarray:
    return np.array([seated for _, _, seated in fixtures(field, seats, deals)])


def drawn_field(rng: np.random.Generator, field: int, particular: float) -> tuple[np.ndarray, np.ndarray]:
    """Skills and true strengths, each by division and bot."""
    elo = rng.normal(0, GENERAL_ELO, field) + rng.normal(0, particular, (len(DIVISIONS), field))
    skills = elo / ELO_PER_SKILL
    expected = (1 + erf((skills[:, :, None] - skills[:, None]) / 2)) / 2 * (1 - np.eye(field))
    return skills, np.array([choix.ilsr_pairwise_dense(each) for each in expected])


def overall_counts(field: int, deals: int, fields: int) -> Counter[str]:
    """Count what the overall table gets right, in that many random fields."""
    counts = Counter[str]()
    for number in range(fields):
        rng = np.random.default_rng([field, deals, number])
        skills, strengths = drawn_field(rng, field, PARTICULAR_ELO)
        truth = 1500 + 400 / log(10) * (strengths.mean(axis=0) - strengths.mean())
        shares = ((1 / (1 + 10 ** ((truth - truth[:, None]) / 400))).sum(axis=1) - 0.5) / (field - 1)
        order, divisions = np.argsort(-truth).tolist(), []
        for (game, seats), own in zip(DIVISIONS, skills, strict=True):
            scores = drawn_scores(rng, own, seatings(field, seats, deals))
            places = ((-scores).argsort(axis=1).argsort(axis=1) + 1).tolist()
            games = zip(fixtures(field, seats, deals), places, strict=True)
            divisions.append(
                (game, score_division((Outcome(1, *it, each, ()) for it, each in games), range(field)))
            )
        for row in overall(divisions)[0].rows:
            counts["ratings"] += row.rating_low <= truth[row.bot] <= row.rating_high
            counts["points"] += row.low <= shares[row.bot] <= row.high
            counts["clear"] += not row.close_to
            counts["wrongly clear"] += not row.close_to and order[row.rank - 1] != row.bot
    return counts


def champions_found(field: int, particular: float, fields: int, deals: int = 30) -> list[float]:
    """How often the overall rating finds its true champion, and places find theirs with twice the games.

    Places often tie, even in truth. So they are counted twice: as right only if just the true champions come
    first, and then by the chance that a bot drawn from the first place is any of them.
    """

    def place_sums(strengths: np.ndarray) -> np.ndarray:
        return (np.sign((strengths[:, :, None] - strengths[:, None]).round(6))).sum(axis=(0, 2))

    def results(skills: np.ndarray, seats: int) -> np.ndarray:
        bots = seatings(field, seats, deals)
        scores, cells = drawn_scores(rng, skills, bots), bots[:, :, None] * field + bots[:, None]
        return np.bincount(cells[scores[:, :, None] > scores[:, None]], minlength=field**2).reshape(field, -1)

    rng, found = np.random.default_rng([field, deals]), []
    for _ in range(fields):
        skills, truth = drawn_field(rng, field, particular)
        first, second = (
            np.array([results(own, seats) for own, (_, seats) in zip(skills, DIVISIONS, strict=True)], float)
            for _ in range(2)
        )
        once, twice = (np.array([fit_matrix(each) for each in games]) for games in (first, first + second))
        is_champion = place_sums(truth) == place_sums(truth).max()
        is_first = place_sums(twice) == place_sums(twice).max()
        by_places = (is_first == is_champion).all(), is_champion[is_first].mean()
        found.append([once.mean(axis=0).argmax() == truth.mean(axis=0).argmax(), *by_places])
    return np.mean(found, axis=0).tolist()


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
    print("| Bots | Deals | Ratings covered | Points covered | Wrongly clear |")
    for field, deals, times in ((4, 30, 4), (4, 120, 4), (8, 30, 2), (8, 120, 2), (30, 30, 1)):
        it, rows = overall_counts(field, deals, fields * times), field * fields * times
        cells = (
            f"{it['ratings'] / rows:.1%} | {it['points'] / rows:.1%} | {it['wrongly clear']} of {it['clear']}"
        )
        print(f"| {field} | {deals} | {cells} |", flush=True)


def report_champions(fields: int) -> None:
    print("| Bots | Particular Elo | By rating | By places, twice the games | The same, drawing lots |")
    for particular in (0, PARTICULAR_ELO):
        for field in (4, 8, 30):
            cells = " | ".join(f"{share:.1%}" for share in champions_found(field, particular, 10 * fields))
            print(f"| {field} | {particular} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=6000, help="intervals to check in each set-up")
    parser.add_argument("--fields", type=int, default=100, help="of 30 bots; quicker set-ups get more")
    parser.add_argument("--only", choices=["ratings", "overall", "champions"])
    args = parser.parse_args()
    if args.only in (None, "ratings"):
        report_ratings(args.trials)
    if args.only in (None, "overall"):
        report_overall(args.fields)
    if args.only in (None, "champions"):
        report_champions(args.fields)
