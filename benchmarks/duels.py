"""How often a duel names a false winner, and how many games rotated deals save.

python benchmarks/duels.py [--duels N] [--deals N] [--only simulated|real|savings]
"""

import argparse
import random
import runpy
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from statistics import fmean, median, variance

from arena import View, new_game
from arena.schedule import seating
from arena.scoring import SequentialTest, shares

MARGIN, CAP = 0.02, 5000
GAMES = ("steal-the-pile", "pili-pili")

Bot = Callable[[View], int]


def house_bot(name: str) -> Bot:
    return runpy.run_path(str(Path(__file__).parents[1] / "bots" / f"{name}.py"))["choose"]


greedy, random_bot = house_bot("greedy"), house_bot("random")


def other_random(view: View) -> int:
    """Exactly as strong as the house's `random`, but it draws a number for every legal move."""
    return max(view.legal, key=lambda _: random.random())


def careless(view: View) -> int:
    """`greedy`, but one move in ten is random."""
    return random_bot(view) if random.random() < 0.1 else greedy(view)


def deals(bots: Sequence[Bot], game: str, seats: int, seed: str) -> Iterator[list[float]]:
    """The first bot's share in each rotation, deal after deal. `greedy` stands in at the other seats."""
    random.seed(seed)
    for deal in count(1):
        start = new_game(game, seats, seed=f"{seed} {deal}")
        results = []
        for rotation in range(seats):
            seated = seating((0, 1), seats, deal, rotation)
            players = [greedy if bot is None else bots[bot] for bot in seated]
            state = start.copy()
            while not state.over:
                state.apply(players[state.seat](state.view(state.seat)))
            results.append(shares(seated, state.places)[0])
        yield results


def duel(units: Iterator[float]) -> SequentialTest:
    test = SequentialTest(MARGIN)
    while test.verdict is None and test.units < CAP:
        test.add(next(units))
    return test


def report(label: str, tests: Sequence[SequentialTest], edge: float) -> None:
    verdicts = Counter(test.verdict for test in tests)
    rates = " ".join(
        f"{verdicts[verdict] / len(tests):6.1%}" for verdict in ("first", "second", "level", None)
    )
    held = fmean(test.interval[0] <= edge <= test.interval[1] for test in tests)
    units = median(test.units for test in tests)
    print(f"{label:34} {len(tests):5} {rates} {held:9.1%} {units:13.0f}", flush=True)


def simulated_units(edge: float, decided: float, rng: random.Random) -> Iterator[float]:
    """A fraction `decided` of deals is won outright by one bot or the other, and the rest are split."""
    while True:
        draw = rng.random()
        yield 0.5 if draw >= decided else float(draw < decided / 2 + edge)


def report_simulated(duels: int) -> None:
    for edge, decided in [(0, 0.5), (0, 0.05), (0.02, 0.5), (0.05, 0.5), (0.2, 0.5)]:
        rng = random.Random(f"{edge} {decided}")
        tests = [duel(simulated_units(edge, decided, rng)) for _ in range(duels)]
        report(f"edge {edge}, {decided:.0%} of deals decided", tests, edge)


def report_real(duels: int) -> None:
    for game in GAMES:
        tests = [
            duel(map(fmean, deals((random_bot, other_random), game, 2, f"duel {number}")))
            for number in range(duels)
        ]
        report(f"two random bots, {game}", tests, 0)


def report_savings(deal_count: int) -> None:
    """Games needed for one precision go with the variance of the mean share, per game played."""
    print("greedy against  game            seats   edge  games saved, as a factor")
    for name, rival in (("careless", careless), ("random", random_bot)):
        for game in GAMES:
            for seats in (2, 4):
                played = list(islice(deals((greedy, rival), game, seats, "savings"), deal_count))
                means = [fmean(deal) for deal in played]
                # Without rotated deals, the bots would still change seats, but get new cards every game.
                fresh = fmean(map(variance, zip(*played, strict=True)))
                saving = fresh / (seats * variance(means))
                print(f"{name:15} {game:15} {seats:5} {fmean(means) - 0.5:+.3f} {saving:6.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--duels", type=int, default=50, help="real duels a game; ten times as many simulated"
    )
    parser.add_argument("--deals", type=int, default=2000, help="deals behind each saving")
    parser.add_argument("--only", choices=["simulated", "real", "savings"])
    args = parser.parse_args()
    if args.only != "savings":
        print(f"{'':34} duels  first second  level    cap  coverage  median units")
    if args.only in (None, "simulated"):
        report_simulated(10 * args.duels)
    if args.only in (None, "real"):
        report_real(args.duels)
    if args.only in (None, "savings"):
        report_savings(args.deals)
