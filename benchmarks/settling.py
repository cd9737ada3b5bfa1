"""Does settling find the best bots as often as a round robin with five times its games?

    python benchmarks/settling.py [--fields 100] [--real]

Simulated bots follow the ratings' model, with a standard deviation of 100 Elo, and every game is unrelated to
the others. With --real, bots of a known order play real games.
"""

import argparse
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

import arena
from arena.formats.contenders import Podium
from arena.formats.planning import DEALS_PER_BOT
from arena.formats.settling import CAP_GAMES
from arena.schedule import round_robin
from arena.scoring import bradley_terry
from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING
from arena.scoring.comparisons import halves, opponents
from arena.scoring.podium import settling_board
from arena.scoring.sums import Pair, sum_pairs
from arena.settings.groups import Settle

BOTS, SPREAD, FACTOR = 32, 100, 5


@cache
def schedule(bots, seats):
    """The round robin's tables, and the deals that each gets by default."""
    tables = np.sort(round_robin(list(range(bots)), seats).tables)
    return tables, -(-DEALS_PER_BOT * bots // (len(tables) * seats))


def play(rng, strengths, table, deals):
    """Places by deal, rotation and bot. Gumbel noise gives each pair the model's odds."""
    scores = strengths[table] + rng.gumbel(size=(deals, len(table), len(table)))
    return (-scores).argsort(axis=2).argsort(axis=2) + 1.0


def pairs_at(table, places) -> list[Pair]:
    """One table's sums, from its places by deal, rotation and bot."""
    deals, rotations, size = places.shape
    places = places.reshape(-1, size)
    met = opponents(np.ones(places.shape, bool))
    taken = halves(places[:, :, None], places[:, None, :]) * met
    return sum_pairs(np.array([table]), taken, met, [0], np.arange(deals) * rotations)


def settle(rng, strengths, seats, places, divisions=1):
    """The podium as last judged, and the number of games that were played."""
    bots = list(range(len(strengths)))
    boards = [settling_board("game", seats) for _ in range(divisions)]
    played, cap = [], CAP_GAMES * places * divisions

    def add(board, tables, deals):
        for table in tables:
            played.append((table, play(rng, strengths, table, deals)))
            board.add(pairs_at(table, played[-1][1]))
        board.rate()

    tables, deals = schedule(len(bots), seats)
    for board in boards:
        board.set_field(bots)
        add(board, tables.tolist(), deals)
    while True:
        podium = Podium(boards, places, Settle().margin)
        if not (rounds := list(podium.next_round(cap))):
            return podium, sum(len(results) * seats for _, results in played)
        for each in rounds:
            add(boards[each.board], each.tables, each.deals)
            cap -= len(each.tables) * each.deals * seats


def round_robin_order(rng, strengths, seats, games):
    """With at least that many games."""
    tables, _ = schedule(len(strengths), seats)
    each = -(-games // (len(tables) * seats)) * seats
    scores = strengths[tables][:, :, None] + rng.gumbel(size=(*tables.shape, each))
    ahead = np.zeros((len(strengths), len(strengths)))
    np.add.at(
        ahead, (tables[:, :, None], tables[:, None, :]), (scores[:, :, None] > scores[:, None]).sum(axis=3)
    )
    return np.argsort(-bradley_terry.fit_matrix(ahead)).tolist()


def covered(strengths, podium):
    """By bot, whether the standings' interval holds its true rating."""
    truth = MEAN_RATING + ELO_PER_STRENGTH * (strengths - strengths.mean())
    return {row.bot: bool(row.low <= truth[row.bot] <= row.high) for row in podium.scores[0].rows}


def simulate(seats, places, fields):
    """Totals over the fields with those numbers. Each round robin is drawn three times, to be steadier."""
    totals = Counter()
    for field in fields:
        rng = np.random.default_rng([seats, places, field])
        strengths = rng.normal(0, SPREAD / ELO_PER_STRENGTH, BOTS)
        truth = np.argsort(-strengths).tolist()[:places]
        podium, games = settle(rng, strengths, seats, places)
        found = podium.places[None]
        rival = sum(
            round_robin_order(rng, strengths, seats, FACTOR * games)[:places] == truth for _ in range(3)
        )
        order = [place.bot for place in found]
        clear = [
            place.bot == bot for place, bot in zip(found, truth, strict=True) if place.verdict == "clear"
        ]
        totals.update(games=games, right=order == truth, rival=rival / 3, clear=len(clear))
        totals.update(wrong=clear.count(False), open=sum(place.verdict == "open" for place in found))
        inside = covered(strengths, podium)
        totals.update(inside=sum(inside.values()), top_inside=sum(inside[bot] for bot in order))
    return totals


def wrongly_clear(bots, divisions, fields):
    """The worst case: bots so nearly equal that no lead means anything. How often is the wrong one clear?"""
    wrong = 0
    for field in range(fields):
        rng = np.random.default_rng([bots, divisions, field])
        (place,) = settle(rng, -1e-6 * np.arange(bots), 2, 1, divisions)[0].places[None]
        wrong += place.verdict == "clear" and place.bot != 0
    return wrong / fields


def simulated(fields):
    print(
        "| Seats | Places | Games | Right | Round robin x5 | Clear | Wrongly clear | Coverage | Of the top |"
    )
    for seats in (2, 4):
        for places in (1, 3):
            it = simulate(seats, places, range(fields))
            shares = (
                *(it["right"] / fields, it["rival"] / fields, it["clear"] / (fields * places)),
                *(
                    it["wrong"] / it["clear"],
                    it["inside"] / (fields * BOTS),
                    it["top_inside"] / (fields * places),
                ),
            )
            cells = " | ".join(f"{share:.1%}" for share in shares)
            print(f"| {seats} | {places} | {it['games'] / fields:,.0f} | {cells} |", flush=True)
    for bots, divisions in ((2, 1), (3, 2)):
        share = wrongly_clear(bots, divisions, fields)
        print(f"{bots} equal bots in {divisions} division(s): a wrong champion is clear in {share:.1%}")


def real(runs):
    """Each bot plays as `counter`, but for a share of random moves: the more of them, the weaker."""
    source = (Path(__file__).parents[1] / "bots/counter.py").read_text()
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"slips-{percent:03}.py") for percent in range(0, 101, 25)]
        for percent, path in zip(range(0, 101, 25), paths, strict=True):
            slip = f"random.choice(view.legal) if random.random() < {percent / 100} else careful(view)"
            path.write_text(
                f"{source}\nimport random\ncareful = choose\ndef choose(view):\n    return {slip}\n"
            )
        truth = [path.stem for path in paths[:3]]
        for seats in (2, 4):
            right = games = clear = wrong = 0
            for seed in range(runs):
                standings = arena.run_tournament(
                    paths,
                    game="steal-the-pile",
                    players=seats,
                    settle=3,
                    seed=seed,
                    db=Path(folder, "arena.db"),
                )
                places = standings["settling"]["places"]
                right += [place["bot"] for place in places] == truth
                games += standings["games"]
                clear += sum(place["verdict"] == "clear" for place in places)
                wrong += sum(
                    p["verdict"] == "clear" and p["bot"] != bot for p, bot in zip(places, truth, strict=True)
                )
            print(
                f"{seats} seats: the right podium in {right} of {runs} runs of {games / runs:,.0f} games;"
                f" {clear} places clear, {wrong} of them wrongly",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=100)
    parser.add_argument("--real", type=int, metavar="RUNS", nargs="?", const=3)
    arguments = parser.parse_args(sys.argv[1:])
    real(arguments.real) if arguments.real else simulated(arguments.fields)
