"""Train a bot by self-play, with NumPy alone: `python train.py [FOLDER] [--updates N]`.

The method is Q(lambda) with one network for every seat. Each game gets a process of its own.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import shutil
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
from bot import FEATURES, forward

import arena

# The tables that are played for each update, by their number of players.
TABLES = {"steal-the-pile": [2] * 64 + [3, 4] * 8, "pili-pili": [2] * 96 + [3, 4] * 40}
WIDTH, LAMBDA, EXPLORE, BATCH = 96, 0.6, 0.06, 256


def reward(state, seat):
    """Its lead over the average rival, which teaches faster than its place alone."""
    lead = (state.players * state.scores[seat] - sum(state.scores)) / (state.players - 1)
    return -lead / 2 if state.game == "pili-pili" else np.tanh(lead / 12)


def self_play(game, weights, rng):
    """Play every table to its end, all in step. Return the moves made, as features, and their targets."""
    options = {"limit": 1} if game == "pili-pili" else {}  # one round, so that a move's effect is plain
    states = [arena.new_game(game, players, rng.integers(2**62), options) for players in TABLES[game]]
    steps = {(state, seat): [] for state in states for seat in range(state.players)}
    while states:
        views = [state.view(state.seat) for state in states]
        masks = np.array([view.mask() for view in views])
        if game == "pili-pili":  # one end of the Joker's range wins a trick, and the other loses it
            masks[[view.phase == "joker" for view in views], 1:-1] = False
        tables, moves = masks.nonzero()
        rows = FEATURES[game](np.array([view.encode() for view in views])[tables], moves)
        values = np.full(masks.shape, -np.inf)
        values[masks] = forward(weights, rows)[-1][:, 0] if weights else 0
        noise = rng.random(masks.shape) * np.where(rng.random((len(views), 1)) < EXPLORE, 100, 1e-6)
        chosen = (values + noise).argmax(1)
        rows = rows[moves == chosen[tables]]
        for state, move, row, best in zip(states, chosen.tolist(), rows, values.max(1).tolist(), strict=True):
            steps[state, state.seat].append((row, best))
            state.apply(move)
        states = [state for state in states if not state.over]

    rows, targets = [], []
    for (state, seat), made in steps.items():
        target = reward(state, seat)
        for row, best in reversed(made):
            rows.append(row)
            targets.append(target)
            target = LAMBDA * target + (1 - LAMBDA) * best
    return np.array(rows), np.float32(targets)


def gradients(weights, rows, targets):
    """Of the mean squared error."""
    *layers, values = forward(weights, rows)
    error, found = (values - targets[:, None]) / len(rows), []
    for layer, matrix in zip(layers[::-1], weights[-2::-2], strict=True):
        found = [layer.T @ error, error.sum(0), *found]
        error = error @ matrix.T * (layer > 0)
    return found


def train(game, updates, folder):
    rng = np.random.default_rng(1)
    sizes = [self_play(game, None, rng)[0].shape[1], WIDTH, WIDTH, 1]
    weights = []
    for inputs, outputs in pairwise(sizes):
        weights += [np.float32(rng.normal(0, inputs**-0.5, (inputs, outputs))), np.zeros(outputs, np.float32)]
    means, squares = [np.zeros_like(w) for w in weights], [np.full_like(w, 1e-4) for w in weights]
    for update in range(updates):
        rows, targets = self_play(game, weights, rng)
        rate = 2e-3 * (1 - update / updates)
        for batch in np.array_split(rng.permutation(len(rows)), len(rows) // BATCH):
            slopes = gradients(weights, rows[batch], targets[batch])
            for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):  # Adam
                mean += 0.1 * (slope - mean)
                square += 0.001 * (slope**2 - square)
                weight -= rate * mean / (np.sqrt(square) + 1e-8)
        if (update + 1) % 100 == 0:
            print(f"{game}: {update + 1} of {updates} updates", flush=True)
    np.savez(folder / f"{game}.npz", *weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="learner", type=Path)
    parser.add_argument("--updates", type=int, default=1500)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(2) as pool:
        for done in [pool.submit(train, game, given.updates, given.folder) for game in TABLES]:
            done.result()
    if given.folder.resolve() != Path(__file__).resolve().parent:
        shutil.copy(Path(__file__).with_name("bot.py"), given.folder)
    print(f"Wrote {given.folder}. Try: arena duel {given.folder} greedy")
