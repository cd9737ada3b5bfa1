"""A game's rules, for people to read."""

import inspect
from pathlib import Path

from arena.engine.game import Game


def packaged(game: Game, name: str) -> str | None:
    """The text of a file beside the game's class, if that is in a package and the file exists."""
    module = Path(inspect.getfile(type(game)))
    if module.with_name("__init__.py").exists() and (file := module.with_name(name)).exists():
        return file.read_text(encoding="utf-8-sig")
    return None


def rules_of(game: Game) -> str:
    """Markdown that starts with the title: the `rules.md` of the game's package, or else its docstring."""
    text = packaged(game, "rules.md")
    if text is None:
        text = inspect.cleandoc(type(game).__doc__ or "Its package does not give its rules.") + "\n"
    return text if text.startswith("# ") else f"# {game.title}\n\n{text}"
