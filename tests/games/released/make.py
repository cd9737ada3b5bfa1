"""Run with version 1.0.0 to write v1.pickle: views, a result and states, each with what it must read as."""

import pickle
import random
from pathlib import Path

import arena

kept = []
for game, seed, moves in (("steal-the-pile", 1, 20), ("pili-pili", 34, 24), ("pili-pili", 34, 200)):
    state, draw = arena.new_game(game, 3, seed), random.Random(0).random
    made = []
    while len(made) < moves and not state.over:
        made.append(state.legal[int(draw() * len(state.legal))])
        state.apply(made[-1])
    view = state.view(1)
    result = arena.GameResult(game, 3, 1, state.scores, (1, 2, 3), (), view.history)
    kept.append((game, seed, made, view, view.to_dict(), view.options, result, state))
Path(__file__).with_name("v1.pickle").write_bytes(pickle.dumps(kept))
