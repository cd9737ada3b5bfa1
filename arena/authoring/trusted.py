"""Games between functions that the caller trusts: no processes and no limits, for tuning and training."""

import random
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arena.engine.chance import derive_seed, root_key
from arena.engine.record import Fixture, export
from arena.engine.registry import find_game
from arena.referee.game import Trusted, play
from arena.roster.house import house_bot


def play_game(
    game: str,
    bots: Sequence[Callable[[Any], Any] | str],
    seed: int | str | None = None,
    options: Mapping[str, object] | None = None,
) -> dict[str, Any]:
    """Play one game in this process, and return it as `arena export` would.

    `bots` holds a `choose` function or a house bot's name for each seat. A `seed` fixes the deal, which is
    that of `new_game`, and also the `random` module while the game lasts.
    """
    rules = find_game(game)
    rules.check_players(len(bots))
    chosen = rules.read_options(options or {})
    players = [Trusted(house_bot(bot) if isinstance(bot, str) else bot) for bot in bots]
    names = [bot if isinstance(bot, str) else getattr(bot, "__name__", type(bot).__name__) for bot in bots]
    key = secrets.token_bytes(32) if seed is None else root_key(str(seed))
    before = random.getstate()
    try:
        random.seed(derive_seed(key, "random"))
        record = play(rules, chosen, Fixture(1, 1, 1, 1, tuple(range(len(bots)))), key, players)
    finally:
        random.setstate(before)
    return export(record, key, "", rules, chosen, names)
