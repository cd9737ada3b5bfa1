"""`arena new`."""

import re
import shlex
from pathlib import Path

from arena.errors import UsageError, suggest
from arena.files import resource
from arena.sources.house import HOUSE, house_entry
from arena.sources.names import file_safe_name, name_key
from arena.sources.source import MAIN

SUFFIXES = {"python": ".py", "c": ".c", "rust": ".rs"}


def write_starter(name: str, house_bot: str | None, lang: str) -> Path:
    """`name` may have a folder before it and the language's suffix after it."""
    suffix = SUFFIXES.get(lang.strip().lower())
    if suffix is None:
        raise UsageError(f"There is no starter in {lang!r}. {suggest(lang, SUFFIXES)}")
    if house_bot is not None and suffix != ".py":
        raise UsageError("The house bots are in Python, so --from and --lang do not go together.")
    given = Path(name)
    stem = file_safe_name(given.name.removesuffix(suffix))
    if name_key(stem) in HOUSE:
        raise UsageError(f"The name {stem!r} belongs to a house bot. Choose another.")
    path = given.parent / f"{stem}{suffix}"
    if house_bot is None:
        code = resource(f"templates/starter{suffix}").read_bytes()
        if suffix != ".py":
            code = code.replace(_build_line(suffix).encode(), build_command(path).encode(), 1)
    else:
        # The comment gives credit, and keeps the copy from passing for the house bot itself.
        original = house_entry(name_key(house_bot))
        code = f"# Begun as a copy of the house bot {original.name}.\n".encode() + original.source.files[MAIN]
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
