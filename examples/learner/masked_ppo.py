"""Train with a standard library instead: `pip install sb3-contrib`, then `python masked_ppo.py [STEPS]`."""

import sys

from sb3_contrib import MaskablePPO

import arena

env = arena.gymnasium_env("steal-the-pile", 2, rivals="random")
model = MaskablePPO("MlpPolicy", env, batch_size=256, learning_rate=1e-3, gamma=1, gae_lambda=0.8, seed=0)


def choose(view):
    return int(model.predict(view.encode(), action_masks=view.mask(), deterministic=True)[0])


def share():
    return arena.evaluate(choose, ["random"], game="steal-the-pile", players=2, deals=200, seed=1, workers=1)[
        "share"
    ]


before = share()
model.learn(int(sys.argv[1]) if sys.argv[1:] else 100_000)
print(f"Its share against random went from {before:.2f} to {share():.2f}.")
