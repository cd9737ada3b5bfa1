import copy
import pickle
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import arena
from tests.desk import ROOT
from tests.docs import blocks, section
from tests.local.test_encoding import DIVISIONS


# PettingZoo excuses only its own card games from these two warnings, by name.
@pytest.mark.filterwarnings("ignore:Observation space for each agent", "ignore:Observation is not a NumPy")
@pytest.mark.parametrize(("game", "players"), DIVISIONS)
def test_the_libraries_own_checks_pass(game, players):
    api_test(arena.pettingzoo_env(game, players), num_cycles=100)
    seed_test(lambda: arena.pettingzoo_env(game, players), num_cycles=50)
    check_env(arena.gymnasium_env(game, players, rivals="random"), skip_render_check=True)


def lowest(view):
    return view.legal[0]


def share(places, seat):
    others = [place for other, place in enumerate(places) if other != seat]
    return np.mean([(places[seat] < place) + (places[seat] == place) / 2 for place in others])


@pytest.mark.parametrize("game", ["steal-the-pile", "pili-pili"])
@pytest.mark.parametrize("seed", range(4))
def test_rewards_are_the_shares_of_the_same_game(game, seed):
    places = arena.play_game(game, [lowest] * 4, seed)["places"]
    table, totals = arena.pettingzoo_env(game, 4), {}
    table.reset(seed=seed)
    for agent in table.agent_iter():
        observation, reward, over, _, _ = table.last()
        totals[agent] = totals.get(agent, 0) + reward
        table.step(None if over else observation["action_mask"].argmax())
    assert totals == pytest.approx({f"player_{seat}": share(places, seat) for seat in range(4)})

    env, total, over = arena.gymnasium_env(game, 4, rivals=lowest), 0, False
    env.reset(seed=seed, options={"seat": seed})
    while not over:
        _, reward, over, _, _ = env.step(env.action_masks().argmax())
        total += reward
    assert total == pytest.approx(share(places, seed))


def test_an_illegal_action_puts_its_seat_last():
    table = arena.pettingzoo_env("steal-the-pile", 3)
    table.reset(seed=1)
    table.step(0)
    assert table.rewards == {"player_0": 0, "player_1": 0.75, "player_2": 0.75}
    env = arena.gymnasium_env("steal-the-pile", 3)
    env.reset(seed=1)
    _, reward, over, _, info = env.step(0)
    assert (reward, over, info["fault"]) == (0, True, "illegal")
    with pytest.raises(arena.ArenaError, match="reset"):
        env.step(1)


def test_a_seed_fixes_the_later_games_and_rivals_leave_the_trainer_s_random_numbers_alone():
    def openings(seed):
        env = arena.gymnasium_env("pili-pili", 8, rivals="random")
        return [env.reset(seed=first)[0].tobytes() for first in (seed, None, None)]

    before = random.getstate()
    assert openings(1) == openings(1)
    assert len({*openings(1), *openings(2)}) == 6
    assert random.getstate() == before


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: arena.pettingzoo_env("pili-pili", 9), "2 to 8"),
        (lambda: arena.pettingzoo_env("pili-pili", 2, {"limt": 3}), "limit"),
        (lambda: arena.gymnasium_env("pili-pili", 2, ["greedy", "random"]), "rivals"),
        (lambda: arena.gymnasium_env("pili-pili", 2, "gredy"), "greedy"),
    ],
)
def test_a_mistake_is_named(make, words):
    with pytest.raises(arena.ArenaError, match=words):
        make()


COPIERS = pytest.mark.parametrize(
    "copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["deepcopy", "pickle"]
)
REMEMBERS = """
import random
from helper import STEP

def choose(view):
    global luck, seen
    if "seen" not in globals() or view.history[: len(seen)] != seen:
        luck = 0
    luck, seen = luck + random.randrange(99) * STEP, view.history
    return view.legal[luck % len(view.legal)]
"""


def play_on(env, steps):
    seen = []
    for _ in range(steps):
        observation, reward, over, _, _ = env.step(env.action_space.sample(env.action_masks().view(np.int8)))
        seen.append((observation.tolist(), reward, over and env.reset()[0].tolist()))
    return seen


def write_rival(desk):
    desk.write("ada/bot.py", REMEMBERS)
    desk.write("ada/helper.py", "STEP = 1")
    desk.write("ada/weights", bytes(2 << 20))  # so large that its source is held in a temporary folder


@COPIERS
@pytest.mark.parametrize("game", ["steal-the-pile", "pili-pili"])
def test_a_copy_of_the_gymnasium_environment_goes_on_as_the_original_does(desk, copier, game):
    write_rival(desk)
    bo = desk.write("bo.py")
    env = arena.gymnasium_env(game, 5, ["ada", "random", bo, lowest])
    env.reset(seed=1)
    env.action_space.seed(1)
    play_on(env, 3)
    desk.write("ada/helper.py", "raise SystemExit")
    bo.unlink()
    twin = copier(copier(env))
    seen = play_on(twin, 60)
    assert seen == play_on(env, 60) and any(over for *_, over in seen)


@pytest.mark.slow
def test_a_pickled_environment_outlives_its_process_and_its_rivals_files(desk):
    write_rival(desk)
    code = (
        "import arena, pickle, sys; env = arena.gymnasium_env('pili-pili', 3, ['ada', 'greedy']);"
        " env.reset(seed=1); env.action_space.seed(1); sys.stdout.buffer.write(pickle.dumps(env))"
    )
    pickled = subprocess.check_output([sys.executable, "-c", code])
    env = arena.gymnasium_env("pili-pili", 3, ["ada", "greedy"])
    env.reset(seed=1)
    env.action_space.seed(1)
    expected = play_on(env, 30)
    shutil.rmtree("ada")
    assert play_on(pickle.loads(pickled), 30) == expected


@COPIERS
@pytest.mark.parametrize("game", ["steal-the-pile", "pili-pili"])
def test_a_copy_of_the_pettingzoo_environment_goes_on_as_the_original_does(copier, game):
    def steps(table, count):
        for _ in range(count):
            if not table.agents:
                table.reset()
            observation, reward, over, _, _ = table.last()
            table.step(None if over else observation["action_mask"].argmax())
            yield observation["observation"].tolist(), reward

    table = arena.pettingzoo_env(game, 3)
    table.reset(seed=1)
    list(steps(table, 5))
    assert list(steps(copier(table), 200)) == list(steps(table, 200))


def test_the_docs_examples_run(capsys):
    exec("\n".join(block for _, block in blocks(section("reference", "Bots that learn"), "python")), {})
    assert [line.split()[0][:5] for line in capsys.readouterr().out.splitlines()] == ["playe"] * 4 + ["share"]


@pytest.mark.long
def test_the_learner_learns_and_can_be_entered(desk):
    train = [sys.executable, "-B", ROOT / "examples/learner/train.py", "learner", "--updates", "30"]
    subprocess.run(train, check=True)
    assert "Entered learner" in desk("submit learner").out
    for game in ("steal-the-pile", "pili-pili"):
        assert (
            desk(f"duel learner random --game {game} --players 2 --seed 1 --json").json["winner"] == "learner"
        )
