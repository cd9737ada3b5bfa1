"""PettingZoo's turn-based interface: every seat is an agent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena.errors import UsageError
from arena.local.learning.episodes import RENDER_MODES, Episodes


class TableEnv(AECEnv):  # type: ignore[misc]
    """`player_0` has seat 0. See `arena.pettingzoo_env`."""

    def __init__(
        self, game: str, players: int, options: Mapping[str, object] | None, render_mode: str | None
    ) -> None:
        super().__init__()
        self._episodes = episodes = Episodes(game, players, options, render_mode)
        self.render_mode = render_mode
        name = f"{episodes.game.name.replace('-', '_')}_v{episodes.game.rules_version}"
        self.metadata = {"name": name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        # One for each agent, as each is seeded by itself.
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(episodes.moves) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=episodes.observation_space(),
                action_mask=spaces.Box(0, 1, (episodes.moves,), np.int8),
            )
            for agent in self._seats
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        state = self._episodes.deal(seed)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[state.seat]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, Any]:
        view = self._episodes.state.view(self._seats[agent])
        return {"observation": view.encode(), "action_mask": view.mask().view(np.int8)}

    def step(self, action: Any) -> None:
        if not self.agents:
            raise UsageError("No game is under way: call reset() first.")
        agent, state = self.agent_selection, self._episodes.state
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        rewards = self._episodes.play(action)
        if rewards is None:
            self.agent_selection = self.agents[state.seat]
            return
        if not state.over:
            self.infos[agent]["fault"] = "illegal"
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()

    def render(self) -> str | None:
        state = self._episodes.state
        return repr(state.view(state.seat)) if self.render_mode else None

    def close(self) -> None:
        pass
