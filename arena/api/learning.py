"""Environments for reinforcement learning. docs/reference.md is the manual."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.local.learning.many_agents import TableEnv
    from arena.local.learning.one_agent import SeatEnv

Rival = Callable[[Any], Any] | str | os.PathLike[str]


def pettingzoo_env(
    game: str, players: int, options: Mapping[str, object] | None = None, *, render_mode: str | None = None
) -> "TableEnv":
    """Make a PettingZoo AEC environment, in which `player_0`, `player_1` and so on take the seats.

    An observation holds `view.encode()` as "observation" and `view.mask()` as "action_mask". An action is
    the move itself. The one reward comes at the end, and is the seat's share, from 0 to 1. An illegal
    action ends the game with that seat last.

    Args:
        game: Its name, such as "pili-pili".
        players: The number of seats.
        options: Game options, such as `{"missions": "none"}`.
        render_mode: With "ansi", `render()` returns the view of the seat on turn as text.

    Raises:
        ArenaError: If an argument is wrong, or the extra `rl` is not installed.
    """
    with _needing_the_extra():
        from arena.local.learning.many_agents import TableEnv
    return TableEnv(game, players, options, render_mode)


def gymnasium_env(
    game: str,
    players: int,
    rivals: Rival | Sequence[Rival] | None = None,
    *,
    options: Mapping[str, object] | None = None,
    render_mode: str | None = None,
) -> "SeatEnv":
    """Make a Gymnasium environment, in which the agent takes one seat and `rivals` the others.

    An observation is `view.encode()`. The legal moves are in `info["action_mask"]` and `action_masks()`.
    Actions and rewards are as in `pettingzoo_env`. The rivals run in this process, with no sandbox.

    Args:
        game: Its name, such as "pili-pili".
        players: The number of seats, the agent's included.
        rivals: A `choose` function or anything that `load_bot` takes, or a list of them. The list goes
            round the table from the agent's left, and repeats until the table is full. By default they are
            the game's stand-in, which in the built-in games is `greedy`.
        options: Game options, such as `{"missions": "none"}`.
        render_mode: With "ansi", `render()` returns the agent's view as text.

    Raises:
        ArenaError: If an argument is wrong, or the extra `rl` is not installed.
    """
    with _needing_the_extra():
        from arena.local.learning.one_agent import SeatEnv
    if rivals is not None and (isinstance(rivals, str) or not isinstance(rivals, Sequence)):
        rivals = [rivals]
    return SeatEnv(game, players, rivals, options, render_mode)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ArenaError(f"This needs {error.name}: install card-arena with the extra 'rl'.") from None
