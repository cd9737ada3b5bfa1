"""What both environments share: a division's spaces, its deals and its rewards."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from arena.engine.registry import find_game, new_game
from arena.engine.state import State, as_integer
from arena.errors import UsageError
from arena.scoring import shares

RENDER_MODES = ["ansi"]


class Episodes:
    """One game after another. A seed fixes the deal of its own game, and of all that follow."""

    def __init__(
        self, game: str, players: int, options: Mapping[str, object] | None, render_mode: str | None
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise UsageError(f"render_mode must be 'ansi' or None, not {render_mode!r}.")
        self.game, self._options = find_game(game), dict(options or {})
        self.state: State = new_game(game, players, 0, options)
        view = self.state.view(0)
        self._features, self.moves = len(view.encode()), len(view.mask())
        self._seed, self._count = secrets.token_hex(16), 0

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (self._features,), np.float32)

    def deal(self, seed: int | None) -> State:
        """The first deal of a seed is that of `new_game`."""
        self._seed, self._count = (self._seed, self._count + 1) if seed is None else (str(seed), 0)
        label = f"{self._seed}/{self._count}" if self._count else self._seed
        self.state = new_game(self.game.name, self.state.players, label, self._options)
        return self.state

    def play(self, action: Any) -> list[float] | None:
        """Make a move. If that ends the game, return each seat's share.

        An illegal move ends it, with that seat last and the others level.
        """
        state = self.state
        move = action if type(action) is int else as_integer(action)
        if move is None or move not in state.legal:
            return _shares([1 + (seat == state.seat) for seat in range(state.players)])
        state.advance(move)
        return _shares(state.places_with_faults(())) if state.over else None


def _shares(places: Sequence[int]) -> list[float]:
    return list(shares(range(len(places)), places).values())
