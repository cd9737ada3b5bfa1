"""Gymnasium's interface: one agent, at a table of fixed rivals."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from arena.engine.encoding import Mask, Observation
from arena.engine.state import View, as_seat
from arena.errors import UsageError
from arena.local.learning.episodes import RENDER_MODES, Episodes
from arena.local.loading import load_entry, seeded
from arena.local.trusted import AnyBot, check_house_plays, find_entry
from arena.referee.game import Trusted
from arena.sources.house import STAND_IN_BOT, stand_in_entry
from arena.sources.source import Entry, Source


class _Named:
    """A copy of a bot, as a `choose` function. It is pickled as its source, and loaded afresh from that."""

    def __init__(self, entry: Entry) -> None:
        self._entry, self._choose = entry, load_entry(entry).choose

    def __call__(self, view: View) -> Any:
        return self._choose(view)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, (replace(self._entry, source=Source({})), dict(self._entry.source.files))


def _load_again(entry: Entry, files: dict[str, bytes]) -> _Named:
    # The helpers in its own folder may have changed since, so a folder is never used again.
    path = entry.path if len(files) == 1 else Path(os.devnull)
    return _Named(replace(entry, source=Source(files), path=path))


class SeatEnv(gymnasium.Env[Observation, Any]):
    """See `arena.gymnasium_env`."""

    def __init__(
        self,
        game: str,
        players: int,
        rivals: Sequence[AnyBot] | None,
        options: Mapping[str, object] | None,
        render_mode: str | None,
    ) -> None:
        self._episodes = Episodes(game, players, options, render_mode)
        if rivals is not None and not 0 < len(rivals) < players:
            raise UsageError(f"A table of {players} takes 1 to {players - 1} rivals, not {len(rivals)}.")
        for bot in rivals or ():
            check_house_plays(self._episodes.game, bot)
        # Each gets a copy of its own, as a trainer may step several environments by turns.
        self._rivals: list[Callable[[View], Any]] = [
            bot if callable(bot) else _Named(find_entry(bot) if rivals else stand_in_entry())
            for bot in (list(rivals or [STAND_IN_BOT]) * players)[: players - 1]
        ]
        self._asked: list[
            tuple[int, list[tuple[int, View]]]
        ] = []  # in this game: seeds, then rivals and views
        self._seat, self._is_over = 0, True
        self.metadata, self.render_mode = {"render_modes": RENDER_MODES, "render_fps": 1}, render_mode
        self.observation_space = self._episodes.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._episodes.moves)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Show the named rivals this game again, as what they remember of it is not pickled."""
        vars(self).update(state)
        for seed, asked in self._asked:
            with seeded(seed):
                for number, view in asked:
                    if isinstance(rival := self._rivals[number], _Named):
                        rival(view)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """The seat is drawn at random, unless `options` gives a "seat"."""
        super().reset(seed=seed)
        players = self._episodes.deal(seed).players
        self._seat = as_seat((options or {}).get("seat", self.np_random.integers(players)), players)
        self._asked = []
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
        seed = int(self.np_random.integers(2**48))
        self._asked.append((seed, []))
        with seeded(seed):
            while rewards is None and state.seat != self._seat:
                rewards = self._episodes.play(Trusted(self._ask).choose(state)[0])
        return rewards

    def _ask(self, view: View) -> Any:
        number = (view.seat - self._seat - 1) % view.players
        self._asked[-1][1].append((number, view))
        return self._rivals[number](view)
