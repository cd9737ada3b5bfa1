"""`arena new`."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from arena.engine.game import Game
from arena.engine.registry import DEFAULT_GAMES
from arena.engine.starter import games_line, starter_for
from arena.errors import UsageError, suggest
from arena.files import resource
from arena.sources.house import HOUSE, house_entry
from arena.sources.names import file_safe_name, name_key
from arena.sources.source import MAIN

SUFFIXES = {"python": ".py", "c": ".c", "rust": ".rs"}


def write_starter(name: str, house_bot: str | None, lang: str, games: Sequence[Game]) -> Path:
    """`name` may have a folder before it and the language's suffix after it."""
    suffix = SUFFIXES.get(lang.strip().lower())
    if suffix is None:
        raise UsageError(f"There is no starter in {lang!r}. {suggest(lang, SUFFIXES)}")
    if house_bot is not None and suffix != ".py":
        raise UsageError("The house bots are in Python, so --from and --lang do not go together.")
    if plugin := next((game for game in games if not game.built_in), None):
        if suffix != ".py":
            raise UsageError(f"A WebAssembly bot cannot play {plugin.title}. Write it in Python.")
        if house_bot is not None and name_key(house_bot) in HOUSE.keys() - {"random"}:
            raise UsageError(f"The house bot {house_bot} does not play {plugin.title}. Leave out --from.")
    given = Path(name)
    stem = file_safe_name(given.name.removesuffix(suffix))
    if name_key(stem) in HOUSE:
        raise UsageError(f"The name {stem!r} belongs to a house bot. Choose another.")
    path = given.parent / f"{stem}{suffix}"
    if suffix != ".py":
        code = resource(f"templates/starter{suffix}").read_bytes()
        code = code.replace(_build_line(suffix).encode(), build_command(path).encode(), 1)
    elif house_bot is None:
        code = starter_for(games).encode()
    else:
        # The comment gives credit, and keeps the copy from passing for the house bot itself.
        original = house_entry(name_key(house_bot))
        code = f"# Begun as a copy of the house bot {original.name}.\n".encode() + original.source.files[MAIN]
        if {game.name for game in games} != set(DEFAULT_GAMES):
            code += f"\n\n{games_line(games)}\n".encode()
    try:
        with path.open("xb") as file:
            file.write(code)
    except FileExistsError:
        raise UsageError(f"{path} already exists. Choose another name.") from None
    return path


def build_command(path: Path) -> str:
    """What turns a starter in C or Rust into the WebAssembly module beside it."""

    def own(match: re.Match[str]) -> str:
        name = str(path.with_suffix(match[1]))
        return shlex.quote(f"./{name}" if name.startswith("-") else name)

    return re.sub(r"\bbot(\.\w+)", own, _build_line(path.suffix))


def _build_line(suffix: str) -> str:
    lines = resource(f"templates/starter{suffix}").read_text("utf-8").splitlines()
    return next(line for line in lines if line.endswith("bot.wasm")).removeprefix("//").strip()
