"""How fast a searching bot can play games out: `python -m benchmarks.playouts`."""

import random
import time

from arena import View, new_game

GAMES = 20  # whose views the playouts start from
SECONDS = 1.0


def playout_rate(game: str, players: int) -> float:
    """Moves a CPU second in random playouts, each from a new `view.sample()` to the end of the game.

    The time includes taking the samples and choosing the moves.
    """
    rng = random.Random(0)
    views = _views(game, players, rng)
    moves, started = 0, time.process_time()
    while (spent := time.process_time() - started) < SECONDS:
        for view in views:
            state = view.sample(rng)
            while not state.over:
                state.apply(rng.choice(state.legal))
                moves += 1
    return moves / spent


def _views(game: str, players: int, rng: random.Random) -> list[View]:
    """The view of every decision in some random games, so that early and late positions count alike."""
    views = []
    for seed in range(GAMES):
        state = new_game(game, players, seed)
        while not state.over:
            views.append(state.view(state.seat))
            state.apply(rng.choice(state.legal))
    return views


if __name__ == "__main__":
    for name, counts in (("steal-the-pile", (2, 4, 12)), ("pili-pili", (2, 4, 8))):
        for count in counts:
            print(f"{name} for {count}: {playout_rate(name, count):,.0f} moves a second")
