"""Card Arena: sandboxed tournaments for card-game bots.

The names in `__all__` are the public interface. Every submodule is private.
"""

# Names load on first use, so that bots and `arena --help` start quickly.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.api.duels import run_duel
    from arena.api.results import read_games, read_standings
    from arena.api.running import resume_tournament, run_tournament
    from arena.authoring.trusted import play_game
    from arena.engine.record import views
    from arena.engine.registry import new_game
    from arena.engine.state import State
    from arena.engine.view import GameResult, View
    from arena.errors import ArenaError
    from arena.games.pili.missions import Mission
    from arena.games.pili.view import JOKER, PiliView
    from arena.games.steal import StealView
    from arena.roster.house import house_bot

__all__ = [
    "JOKER",
    "ArenaError",
    "GameResult",
    "Mission",
    "PiliView",
    "State",
    "StealView",
    "View",
    "house_bot",
    "new_game",
    "play_game",
    "read_games",
    "read_standings",
    "resume_tournament",
    "run_duel",
    "run_tournament",
    "views",
]

_HOMES = {
    "api.duels": ("run_duel",),
    "api.results": ("read_games", "read_standings"),
    "api.running": ("resume_tournament", "run_tournament"),
    "errors": ("ArenaError",),
    "engine.registry": ("new_game",),
    "games.pili.missions": ("Mission",),
    "games.pili.view": ("JOKER", "PiliView"),
    "engine.record": ("views",),
    "engine.state": ("State",),
    "games.steal": ("StealView",),
    "engine.view": ("GameResult", "View"),
    "roster.house": ("house_bot",),
    "authoring.trusted": ("play_game",),
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"arena.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'arena' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
