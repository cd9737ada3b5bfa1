"""Card Arena: sandboxed tournaments for card-game bots.

The names in `__all__` are the public interface. `arena.plugin` and `arena.plugin.testing` are public too, for
those who write a game. Every other submodule is private.
"""

# Names load on first use, so that bots and `arena --help` start quickly.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.api.authors import debug_bot, new_bot, review_bot
    from arena.api.entries import check_bots, import_bots, read_versions, submit_bot
    from arena.api.grading import write_grades
    from arena.api.hosting import invite, upload_bot
    from arena.api.learning import gymnasium_env, pettingzoo_env
    from arena.api.organising import (
        extend_deadline,
        init_competition,
        list_authors,
        read_author,
        remove_author,
        rename_author,
        write_ceremony,
    )
    from arena.api.publishing import publish_site, write_feedback
    from arena.api.results import (
        read_games,
        read_gradebook,
        read_logs,
        read_season,
        read_standings,
        standings_text,
        verify_tournament,
    )
    from arena.api.running import resume_tournament, run_duel, run_ladder, run_tournament
    from arena.api.tuning import tune_bot
    from arena.api.upkeep import (
        audit_tournament,
        backup_database,
        delete_tournament,
        disqualify,
        examine_sandbox,
        list_tournaments,
    )
    from arena.api.watching import play_table, replay_game
    from arena.engine.record import views
    from arena.engine.registry import new_game
    from arena.engine.state import State, View
    from arena.engine.values import GameResult
    from arena.errors import ArenaError
    from arena.games.pili.events import JOKER
    from arena.games.pili.missions import Mission
    from arena.games.pili.rules import PiliState, PiliView
    from arena.games.steal.rules import StealState, StealView
    from arena.local.evaluation import evaluate
    from arena.local.trusted import load_bot, play_game, state_at
    from arena.server import serve
    from arena.server.final import run_final
    from arena.sources.house import house_bot

__all__ = [
    "JOKER",
    "ArenaError",
    "GameResult",
    "Mission",
    "PiliState",
    "PiliView",
    "State",
    "StealState",
    "StealView",
    "View",
    "audit_tournament",
    "backup_database",
    "check_bots",
    "debug_bot",
    "delete_tournament",
    "disqualify",
    "evaluate",
    "examine_sandbox",
    "extend_deadline",
    "gymnasium_env",
    "house_bot",
    "import_bots",
    "init_competition",
    "invite",
    "list_authors",
    "list_tournaments",
    "load_bot",
    "new_bot",
    "new_game",
    "pettingzoo_env",
    "play_game",
    "play_table",
    "publish_site",
    "read_author",
    "read_games",
    "read_gradebook",
    "read_logs",
    "read_season",
    "read_standings",
    "read_versions",
    "remove_author",
    "rename_author",
    "replay_game",
    "resume_tournament",
    "review_bot",
    "run_duel",
    "run_final",
    "run_ladder",
    "run_tournament",
    "serve",
    "standings_text",
    "state_at",
    "submit_bot",
    "tune_bot",
    "upload_bot",
    "verify_tournament",
    "views",
    "write_ceremony",
    "write_feedback",
    "write_grades",
]

_HOMES = {
    "api.authors": ("debug_bot", "new_bot", "review_bot"),
    "api.entries": ("check_bots", "import_bots", "read_versions", "submit_bot"),
    "api.grading": ("write_grades",),
    "api.hosting": ("invite", "upload_bot"),
    "api.learning": ("gymnasium_env", "pettingzoo_env"),
    "api.organising": (
        "extend_deadline",
        "init_competition",
        "list_authors",
        "read_author",
        "remove_author",
        "rename_author",
        "write_ceremony",
    ),
    "api.publishing": ("publish_site", "write_feedback"),
    "api.results": (
        "read_games",
        "read_gradebook",
        "read_logs",
        "read_season",
        "read_standings",
        "standings_text",
        "verify_tournament",
    ),
    "api.running": ("resume_tournament", "run_duel", "run_ladder", "run_tournament"),
    "api.tuning": ("tune_bot",),
    "api.upkeep": (
        "audit_tournament",
        "backup_database",
        "delete_tournament",
        "disqualify",
        "examine_sandbox",
        "list_tournaments",
    ),
    "api.watching": ("play_table", "replay_game"),
    "local.evaluation": ("evaluate",),
    "local.trusted": ("load_bot", "play_game", "state_at"),
    "engine.record": ("views",),
    "engine.registry": ("new_game",),
    "engine.state": ("State", "View"),
    "engine.values": ("GameResult",),
    "errors": ("ArenaError",),
    "games.pili.events": ("JOKER",),
    "games.pili.missions": ("Mission",),
    "games.pili.rules": ("PiliState", "PiliView"),
    "games.steal.rules": ("StealState", "StealView"),
    "sources.house": ("house_bot",),
    "server": ("serve",),
    "server.final": ("run_final",),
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
