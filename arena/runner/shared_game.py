"""Finding the plugin's game that some bots mean, when nobody has named one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.engine import plugins
from arena.engine.registry import DEFAULT_GAMES, game_title
from arena.observer import QUIET, Note
from arena.runner.trials import try_out
from arena.settings.groups import Machine, Rules
from arena.settings.play import settings_of
from arena.sources.find import FoundBots
from arena.sources.source import Entry


def with_shared_game(
    rules: Rules, entries: Sequence[Entry], machine: Machine, note: Note, private: Sequence[Path] = ()
) -> Rules:
    """If the rules name no game, and the only one that all the bots enter is a plugin's, name that.

    A bot says what it enters only by being imported, so this loads each in the sandbox. None may be able to
    read the `private` paths.
    """
    if rules.game or not plugins.installed():
        return rules
    limits = Rules(
        **{name: value for name, value in rules.given.items() if name not in ("players", "option")}
    )
    only_loading = replace(settings_of(limits, machine), contests=())
    tried = try_out(FoundBots(list(entries), {}, []), only_loading, private=private, note=QUIET.note).tried
    entered = [set(trial.games) for trial in tried if not trial.problem]
    shared = set.intersection(*entered) if entered else set()
    if len(shared) != 1 or (game := shared.pop()) in DEFAULT_GAMES:
        return rules
    note(f"Playing {game_title(game)}, the one game that all these bots enter.")
    return Rules(game).over(rules.given)
