"""Finding the games that other packages provide, here and in a bot's process."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

GROUP = "arena.games"
_HANDED_DOWN = "ARENA_GAME_PLUGINS"
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


class Plugin(NamedTuple):
    target: str  # `module:name`
    path: str = ""  # of its top-level module or package, where that has been handed down


@cache
def installed() -> Mapping[str, Plugin]:
    """By name. None of them is imported."""
    if _HANDED_DOWN in os.environ:
        return {name: Plugin(*plugin) for name, plugin in json.loads(os.environ[_HANDED_DOWN]).items()}
    from importlib.metadata import entry_points

    points = sorted(entry_points(group=GROUP), key=lambda point: point.name)
    return {point.name: Plugin(f"{point.module}:{point.attr}") for point in points}


def environment() -> dict[str, str]:
    """Tells a bot's interpreter where the plugins are, as its import path leaves editable installs out."""
    found = {name: (plugin.target, str(_locate(plugin) or "")) for name, plugin in installed().items()}
    return {_HANDED_DOWN: json.dumps(found)}


def readable() -> list[Path]:
    """The plugins' own modules and packages, but never a project's folder, which may hold anything."""
    paths = filter(None, map(_locate, installed().values()))
    return [path for path in paths if not any((path / name).exists() for name in _PROJECT_FILES)]


@contextmanager
def importable(plugin: Plugin) -> Iterator[None]:
    """Have the folder that holds a plugin on the import path, for no longer than its import."""
    folder = str(Path(plugin.path).parent)
    if not plugin.path or folder in sys.path:
        yield
        return
    sys.path.append(folder)
    try:
        yield
    finally:
        sys.path.remove(folder)
        sys.path_importer_cache.pop(folder, None)  # which lists the folder's files


def _locate(plugin: Plugin) -> Path | None:
    if plugin.path:
        return Path(plugin.path)
    spec = find_spec(plugin.target.partition(":")[0].partition(".")[0])
    path = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(path).absolute() if path else None
