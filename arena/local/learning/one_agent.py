"""Gymnasium's interface: one agent, at a table of fixed rivals."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from arena.engine.encoding import Mask, Observation
from arena.engine.state import as_seat
from arena.errors import UsageError
from arena.local.learning.episodes import RENDER_MODES, Episodes
from arena.local.loading import seeded
from arena.local.trusted import AnyBot, Seated, load_bot, seat_bots
from arena.sources.house import HOUSE


class SeatEnv(gymnasium.Env[Observation, Any]):
    """See `arena.gymnasium_env`."""

    def __init__(
        self,
        game: str,
        players: int,
        rivals: Sequence[AnyBot],
        options: Mapping[str, object] | None,
        render_mode: str | None,
    ) -> None:
        self._episodes = Episodes(game, players, options, render_mode)
        if not 0 < len(rivals) < players:
            raise UsageError(f"A table of {players} takes 1 to {players - 1} rivals, not {len(rivals)}.")
        # Each gets a copy of its own, as a trainer may step several environments by turns.
        seated = (list(rivals) * players)[: players - 1]
        self._rivals = seat_bots(
            self._episodes.game, [bot if callable(bot) or bot in HOUSE else load_bot(bot) for bot in seated]
        )
        self._seated: dict[int, Seated] = {}
        self._seat, self._is_over = 0, True
        self.metadata, self.render_mode = {"render_modes": RENDER_MODES, "render_fps": 1}, render_mode
        self.observation_space = self._episodes.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._episodes.moves)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """The seat is drawn at random, unless `options` gives a "seat"."""
        super().reset(seed=seed)
        players = self._episodes.deal(seed).players
        self._seat = as_seat((options or {}).get("seat", self.np_random.integers(players)), players)
        self._seated = {(self._seat + n) % players: rival for n, rival in enumerate(self._rivals, 1)}
        self._is_over = self._let_rivals_move() is not None
        return self._observe()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._is_over:
            raise UsageError("No game is under way: call reset() first.")
        rewards = self._episodes.play(action) or self._let_rivals_move()
        observation, info = self._observe()
        if rewards is None:
            return observation, 0.0, False, False, info
        self._is_over = True
        if not self._episodes.state.over:
            info["fault"] = "illegal"
        return observation, rewards[self._seat], True, False, info

    def action_masks(self) -> Mask:
        """The legal moves, under the name that sb3-contrib looks for."""
        return self._episodes.state.view(self._seat).mask()

    def render(self) -> Any:
        return repr(self._episodes.state.view(self._seat)) if self.render_mode else None

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        view = self._episodes.state.view(self._seat)
        return view.encode(), {"action_mask": view.mask().view(np.int8), "seat": self._seat}

    def _let_rivals_move(self) -> list[float] | None:
        """Play up to the agent's next turn, or else return the rewards."""
        state, rewards = self._episodes.state, None
        # Seeded apart, so that they neither disturb nor depend on the trainer's own draws.
        with seeded(int(self.np_random.integers(2**48))):
            while rewards is None and state.seat != self._seat:
                rewards = self._episodes.play(self._seated[state.seat].choose(state)[0])
        return rewards
