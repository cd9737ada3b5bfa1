"""Random play with an encoding at every move, against OpenSpiel: `python -m benchmarks.encoding`."""

import random
import time
from statistics import median

import pyspiel

import arena

PLAYERS, ROUNDS, SECONDS = 4, 5, 0.5


def oh_hell():
    game = pyspiel.load_game("oh_hell")  # its default three players are quicker than four

    def play():
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.information_state_tensor()
                decisions += 1
            state.apply_action(random.choice(state.legal_actions()))
        return decisions

    return play


def stepping(game):
    def play():
        state, decisions = arena.new_game(game, PLAYERS), 0
        while not state.over:
            view = state.view(state.seat)
            view.encode()
            state.apply(random.choice(view.legal))
            decisions += 1
        return decisions

    return play


def environment(game):
    env = arena.pettingzoo_env(game, PLAYERS)

    def play():
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, over, _, _ = env.last()
            env.step(None if over else random.choice(observation["action_mask"].nonzero()[0].tolist()))
            decisions += not over
        return decisions

    return play


def rate(play):
    started, decisions = time.process_time(), 0
    while (spent := time.process_time() - started) < SECONDS:
        decisions += play()
    return decisions / spent


def main():
    ways = {"oh_hell": oh_hell()}
    for game in ("steal-the-pile", "pili-pili"):
        ways |= {f"{game}, stepping": stepping(game), f"{game}, PettingZoo": environment(game)}
    # Interleaved, so that a change in the machine's load falls on all alike.
    rounds = [{name: rate(play) for name, play in ways.items()} for _ in range(ROUNDS)]
    for name in ways:
        ratio = median(rates[name] / rates["oh_hell"] for rates in rounds)
        print(f"{name:28} {median(rates[name] for rates in rounds):9,.0f} decisions a second  {ratio:.2f}")


if __name__ == "__main__":
    main()
