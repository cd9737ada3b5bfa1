"""The code of a first bot for some games."""

import json
import re
from collections.abc import Sequence

from arena.engine.game import Game
from arena.engine.rulebook import packaged
from arena.engine.state import View
from arena.files import resource

_PLAIN = '''\
"""A starter bot. It plays at random, so almost any idea will better it.

Try `arena check` on this file, then `arena duel` against stand-in. To see what a view holds, print it.
"""

import random

{games}


def choose(view):
    """Called for every decision. Return one of `view.legal`."""
    # `view.hand` has your cards, `view.phase` says what is asked, and `view.history` is what you saw.
{fields}    return random.choice(view.legal)
'''


def starter_for(games: Sequence[Game]) -> str:
    """The built-in games' starter, a plugin's own `starter.py`, or else a plain one. It enters just those."""
    if all(game.built_in for game in games):
        code = resource("templates/starter.py").read_text(encoding="utf-8")
        return (
            re.sub(r"(?m)^# To enter one game only.*", games_line(games), code) if len(games) == 1 else code
        )
    if len(games) == 1 and (own := packaged(games[0], "starter.py")):
        return own
    notes = (
        f"    # In {game.name} it also has {', '.join(names)}.\n"
        for game in games
        if (names := _fields(game))
    )
    return _PLAIN.format(games=games_line(games), fields="".join(notes))


def games_line(games: Sequence[Game]) -> str:
    """The line by which a bot enters those games."""
    return f"GAMES = {json.dumps([game.name for game in games])}"


def _fields(game: Game) -> list[str]:
    own = game.view_type.__struct_fields__[len(View.__struct_fields__) :]
    return [f"`view.{name}`" for name in own if not name.startswith("_")]
