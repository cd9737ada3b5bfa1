"""A trivial WebAssembly bot's rate, beside the same bot in Python: `python -m benchmarks.webassembly`."""

import tempfile
import time
from pathlib import Path

import arena
from tests.wasm.modules import module

BOTS = {"wasm": module(), "py": b"def choose(view):\n    return view.legal[0]\n"}
PLAYERS, DEALS = 4, 800


def rate(game, suffix):
    """Stored moves over the wall time of a whole run on one worker."""
    with tempfile.TemporaryDirectory() as folder:
        bots, db = [Path(folder, f"bot{n}.{suffix}") for n in range(PLAYERS)], Path(folder, "arena.db")
        for bot in bots:
            bot.write_bytes(BOTS[suffix])
        started = time.perf_counter()
        arena.run_tournament(bots, game=game, players=PLAYERS, deals=DEALS, workers=1, seed=1, db=db)
        seconds, games = time.perf_counter() - started, list(arena.read_games(db=db))
    assert not any(game["faults"] for game in games)
    return sum(len(game["moves"]) for game in games) / seconds


if __name__ == "__main__":
    for game in ("steal-the-pile", "pili-pili"):
        wasm, python = rate(game, "wasm"), rate(game, "py")
        print(f"{game}: {wasm:,.0f} moves a second, {wasm / python:.2f} of Python's {python:,.0f}")
