"""What our speed is compared with. Each runs in a new interpreter, on one core."""

import subprocess
import sys

_PINNED = "import os, time\nos.sched_setaffinity(0, {min(os.sched_getaffinity(0))})\n"

_BARE_PIPE = """
(there, ask), (back, answer), trips = os.pipe(), os.pipe(), 1_000_000
read, write = os.read, os.write
if os.fork() == 0:
    for _ in range(trips):
        write(answer, read(there, 1))
    os._exit(0)
started = time.perf_counter()
for _ in range(trips):
    write(ask, b"x")
    read(back, 1)
print(trips / (time.perf_counter() - started))
os.wait()
"""

# Its own random agents in its own game loop, in the mode that skips their action probabilities.
_RLCARD_BRIDGE = """
import importlib.util, pathlib, rlcard
# Importing the package `rlcard.agents` would run pip, to look for PyTorch.
file = pathlib.Path(rlcard.__file__).parent / "agents/random_agent.py"
spec = importlib.util.spec_from_file_location("random_agent", file)
spec.loader.exec_module(agents := importlib.util.module_from_spec(spec))
env = rlcard.make("bridge", config={"seed": 1})
env.set_agents([agents.RandomAgent(env.num_actions) for _ in range(env.num_players)])
started = time.perf_counter()
while env.timestep < 150_000:
    env.run(is_training=True)
print(env.timestep / (time.perf_counter() - started))
"""

# The leanest way to drive it: no agents, and no record kept.
_RLCARD_STEPPED = """
import random, rlcard
env, decisions = rlcard.make("bridge", config={"seed": 1}), 0
started = time.perf_counter()
while decisions < 150_000:
    state, _ = env.reset()
    while not env.is_over():
        state, _ = env.step(random.choice(list(state["legal_actions"])))
        decisions += 1
print(decisions / (time.perf_counter() - started))
"""


def _rate(script: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", _PINNED + script]))


def bare_pipe() -> float:
    """Round trips of one byte a second, between two Python processes."""
    return _rate(_BARE_PIPE)


def rlcard_bridge() -> float:
    """Random decisions a second, with no isolation and nothing stored."""
    return _rate(_RLCARD_BRIDGE)


def rlcard_stepped() -> float:
    """The same, with its engine stepped by hand."""
    return _rate(_RLCARD_STEPPED)
