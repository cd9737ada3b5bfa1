"""The house bots. They are known by content, so that no other code can pass for one."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from types import ModuleType
from typing import Any

from arena.engine import plugins
from arena.engine.registry import GAMES
from arena.errors import ArenaError, UsageError, suggest
from arena.files import resource
from arena.sources.intake import read_bot
from arena.sources.source import MAIN, Entry, Source

# The SHA-256 of each file, with Unix line ends. After editing a house bot, put its new hash here, and
# the old one below.
HOUSE = {
    "random": "0832f5dbc0195c88c09dac97fa8e6706c12ca9f942ea3ee2ecae24376287611e",
    "greedy": "e9f55c205c64ddf8ca41ab3b23ceb004799b892466facb1daed5f98f44c95020",
    "counter": "424434f18853b0bee825d825b3d659510081e5835880b444fc4a549cfbcaafce",
    "searcher": "c86b7a16089d845640783badc8dbe2da379c81298bd7108f7fcc12d65d1a969c",
}
# The hashes that earlier releases shipped, which stored tournaments and copied files still have.
_EARLIER = {"12a74bcdc120493aacffd1b7f542959c798f582685e0757820425632a744b694": "searcher"}
STAND_IN = "greedy"

# The bot `stand-in` is greedy.py and then this, so that it needs no other file in the sandbox. It is no
# house bot: the name is not reserved, and it enters nothing unasked.
STAND_IN_BOT = "stand-in"
AUTHORLESS = frozenset([*HOUSE, STAND_IN_BOT])  # the names of the arena's own bots
_ANY_STAND_IN = b"""

import random

from arena.engine.registry import GAMES as INSTALLED

GAMES = list(INSTALLED)
greedy = choose


def choose(view):
    game = INSTALLED[view.game]
    return greedy(view) if game.built_in else game.stand_in(view, random.Random(random.getrandbits(64)))
"""


def house_name(source: Source) -> str | None:
    """Which house bot this is, if any, or "stand-in" for that bot."""
    if list(source.files) != [MAIN]:
        return None
    code = source.files[MAIN].replace(b"\r\n", b"\n")
    digest = sha256(code.removesuffix(_ANY_STAND_IN)).hexdigest()
    if code.endswith(_ANY_STAND_IN):
        return STAND_IN_BOT if digest == HOUSE[STAND_IN] else None
    return next((name for name, known in HOUSE.items() if known == digest), _EARLIER.get(digest))


def house_entry(name: str) -> Entry:
    if name not in HOUSE:
        raise UsageError(f"There is no house bot called {name!r}. {suggest(name, HOUSE)}")
    path = resource(f"bots/{name}.py")
    if not path.is_file() or house_name((entry := read_bot(path)).source) != name:
        raise ArenaError(f"The house bot {path} is missing or changed. Restore it, and edit a copy instead.")
    return entry


def stand_in_entry() -> Entry:
    """The bot that plays any game as that game's stand-in does."""
    greedy = house_entry(STAND_IN)
    source = Source({MAIN: greedy.source.files[MAIN] + _ANY_STAND_IN})
    return Entry(STAND_IN_BOT, source, f"{STAND_IN_BOT}.py", greedy.path)


def games_entered(source: Source, declared: tuple[str, ...]) -> tuple[str, ...]:
    """The games that a bot has declared, or every game for `random`, which needs no rules."""
    return tuple(GAMES) if plugins.installed() and house_name(source) == "random" else declared


def house_bot(name: str) -> Callable[[Any], int]:
    """A house bot's `choose`, to call in this process."""
    return trusted_choose(house_entry(name).source)


def trusted_choose(source: Source) -> Callable[[Any], int]:
    name = house_name(source)
    if name is None:
        raise ArenaError("Only house bots may run outside the sandbox.")
    choose: Callable[[Any], int] = _import(name, source.files[MAIN]).choose
    return choose


@cache
def _import(name: str, code: bytes) -> ModuleType:
    module = ModuleType(f"arena_house_{name}")
    exec(compile(code, f"{name}.py", "exec"), vars(module))
    return module
