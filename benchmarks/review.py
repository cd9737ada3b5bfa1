"""Whether a review's advice pays, whether it names planted habits, and how long it takes.

python -m benchmarks.review advice [GAMES]
python -m benchmarks.review habits [GAMES]
"""

import random
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from statistics import fmean
from typing import Any

from arena import State, house_bot, play_game, state_at
from arena.analysis.review.costs import review_games
from arena.engine.registry import find_game
from arena.files import resource

PILI, STEAL = "pili-pili", "steal-the-pile"
Choose = Callable[[Any], int]

_PLAY = "min(view.legal, key=odds.after_play)"
# Each replaces some text of counter.py.
FLAWS = {
    "none": ("", ""),
    "bid": ("key=odds.after_bid)", "key=lambda bid: odds.after_bid(bid - 1))"),  # one too many
    "shy": ("key=odds.after_bid)", "key=lambda bid: odds.after_bid(bid + 1))"),
    "play": (_PLAY, "view.legal[0]"),  # always its lowest card
    "grab": (
        _PLAY,
        f"{_PLAY} if odds.need(view.seat) > 0 else max(view.legal, key=odds.chance_now)",
    ),
    "inverted": ('value < other if self.effect == "inverted" else value > other', "value > other"),
    "open": ("lead += pile - lost - lost / rivals", "lead += pile + lost"),
    "waive": (
        "key=lambda rank: lead_after(view, rank, unseen)",
        "key=lambda rank: rank not in view.centre + view.tops",
    ),
}
HABITS = {
    PILI: {"none": None, "bid": "high-bids", "shy": "low-bids", "grab": "extra-tricks"},
    STEAL: {"none": None, "open": "open-pile", "waive": "missed-capture"},
}


def _loaded(code: str) -> Choose:
    module: dict[str, Any] = {}
    exec(code, module)
    choose: Choose = module["choose"]
    return choose


def flawed(flaw: str) -> Choose:
    code, (line, change) = resource("bots/counter.py").read_text(), FLAWS[flaw]
    assert line in code
    return _loaded(code.replace(line, change))


def games_of(
    bot: Choose,
    games: int,
    players: int,
    options: Mapping[str, object],
    game: str = PILI,
    rival: Choose | None = None,
) -> list[dict[str, Any]]:
    """Against `rival`, or else `counter`, each on its own deal. In them, the bot is called `choose`."""
    found = []
    for number in range(games):
        table = [rival or house_bot("counter")] * players
        table[number % players] = bot
        seats = ["choose" if seat == number % players else None for seat in range(players)]
        record = play_game(game, table, number, options)
        found.append(record | {"id": number + 1, "deal": number + 1, "seats": seats})
    return found


def real_gain(
    record: Mapping[str, Any], row: Mapping[str, Any], bot: Choose, rival: Choose, samples: int
) -> float:
    """What a listed better move gains when the real bots play on, over fresh hidden cards."""
    game, seat = find_game(record["game"]), row["seat"]
    view, rng = state_at(record, row["at"]).view(seat), random.Random(row["at"])

    def score(sample: State, move: int, luck: int) -> int:
        state = sample.copy()
        state.apply(move)
        random.seed(luck)
        while not state.over and not (game.rounds_stand_alone and state.round > view.round):
            state.apply((bot if state.seat == seat else rival)(state.view(state.seat)))
        return -state.scores[seat] if game.lowest_wins else state.scores[seat]

    deals = (view.sample(rng) for _ in range(samples))
    return fmean(score(it, row["better"], n) - score(it, row["move"], n) for n, it in enumerate(deals))


def _timed_review(records: Sequence[dict[str, Any]]) -> tuple[dict[str, Any], str]:
    started = time.process_time()
    return review_games(records, "choose"), f"{time.process_time() - started:.1f} CPU s"


def advice(games: int) -> None:
    bots = {"greedy": house_bot("greedy"), "starter": _loaded(resource("templates/starter.py").read_text())}
    for game, players, name in product((STEAL, PILI), (2, 4), bots):
        # The rivals are the other of the two. Then `counter` takes their seats, and answers well.
        rival = bots["starter" if name == "greedy" else "greedy"]
        records = games_of(bots[name], games, players, {}, game, rival)
        review, took = _timed_review(records)
        stated = sum(row["cost"] for row in review["worst"])
        real, sharp = (
            sum(real_gain(records[row["id"] - 1], row, bots[name], each, samples) for row in review["worst"])
            for each, samples in ((rival, 100), (house_bot("counter"), 30))
        )
        print(
            f"{name}, {game} for {players}, {took}: {len(review['worst'])} moves cost {stated:.1f}."
            f" They gain {real:.1f}, and {sharp:.1f} against counter.",
            f"Habits: {[row['habit'] for row in review['habits']]}",
            flush=True,
        )


def habits(games: int) -> None:
    for game, players in product(HABITS, (2, 4)):
        for flaw, habit in HABITS[game].items():
            review, took = _timed_review(games_of(flawed(flaw), games, players, {}, game))
            named = [f"{row['habit']} ({row['decisions']} of {row['chances']})" for row in review["habits"]]
            cost = review["games"][0]["cost"]
            print(
                f"{game} for {players}, {took}: planted {habit}, named {named}, cost {cost:.2f}", flush=True
            )


if __name__ == "__main__":
    {"advice": advice, "habits": habits}[sys.argv[1]](int(sys.argv[2]) if sys.argv[2:] else 100)
