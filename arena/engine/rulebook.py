"""A game's rules, for people to read."""

import inspect
from pathlib import Path

from arena.engine.game import Game


def rules_of(game: Game) -> str:
    """Markdown that starts with the title: the `rules.md` of the game's package, or else its docstring."""
    module = Path(inspect.getfile(type(game)))
    page = module.with_name("rules.md")
    if module.with_name("__init__.py").exists() and page.exists():
        text = page.read_text(encoding="utf-8-sig")
    else:
        text = inspect.cleandoc(type(game).__doc__ or "Its package does not give its rules.") + "\n"
    return text if text.startswith("# ") else f"# {game.title}\n\n{text}"
