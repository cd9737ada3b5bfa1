"""Whether `review` names a flaw that is planted in `counter`, and how long it takes.

python -m benchmarks.review [FLAW...]
"""

import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

from arena import play_game
from arena.analysis.review.costs import review_games
from arena.files import resource
from arena.settings.play import read_workers

# Each replaces one line of counter.py.
FLAWS = {
    "none": ("", ""),
    "bid": ("key=odds.after_bid)", "key=lambda bid: odds.after_bid(bid - 1))"),  # one too many
    "play": ("min(view.legal, key=odds.after_play)", "view.legal[0]"),  # always its lowest card
    "inverted": ('value < other if self.effect == "inverted" else value > other', "value > other"),
}


def flawed(flaw: str) -> Callable[[Any], int]:
    code, (line, change) = resource("bots/counter.py").read_text(), FLAWS[flaw]
    assert line in code
    module: dict[str, Any] = {}
    exec(code.replace(line, change), module)
    choose: Callable[[Any], int] = module["choose"]
    return choose


def games_of(
    bot: Callable[[Any], int], games: int, players: int, options: Mapping[str, object]
) -> list[dict[str, Any]]:
    """Of Pili Pili against `counter`, each on its own deal. In them, the bot is called `choose`."""
    found = []
    for number in range(games):
        table: list[Any] = ["counter"] * players
        table[number % players] = bot
        found.append(play_game("pili-pili", table, number, options) | {"id": number + 1, "deal": number + 1})
    return found


def main(*flaws: str) -> None:
    for flaw in flaws or FLAWS:
        games = games_of(flawed(flaw), 100, 4, {})
        started = time.perf_counter()
        review = review_games(games, "choose", workers=read_workers(None))
        print(f"Flaw {flaw}: 100 games in {time.perf_counter() - started:.1f} s")
        for row in review["phases"][:2] + review["missions"][:1]:
            name = row.get("phase") or row["effect"]
            print(f"  {name}: {row['cost']:.2f} ({row['low']:.2f} to {row['high']:.2f})")
        print(*(f"  {sentence}" for sentence in review["summary"]), sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
