"""The playground's page, and the script that carries the engine to it."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from arena.engine.game import Game
from arena.engine.registry import DEFAULT_GAMES, GAMES
from arena.engine.rulebook import rules_of
from arena.files import resource
from arena.limits import MOVE_TIME, TIME_BANK
from arena.site.choices import SiteOptions
from arena.site.paths import ASSETS
from arena.site.render import render
from arena.site.runtime import CORE, LOCK, NONE, runtime_address
from arena.sources.house import HOUSE

PAGE, ENGINE = "play.html", f"{ASSETS}/play-engine.js"

_SLOWER = 3  # how many times as long Python takes in a browser
_PATIENCE = 1, 30  # the least and the most seconds
_PACKAGE = Path(__file__).parents[1]
# These also import late, which following the imports at the top of a file would miss.
_SENT = ("engine/*.py", "games/**/*.py", "site/playground/*.py", "sandbox/mistakes.py", "sources/house.py")
_EMPTIED = "scoring/__init__.py"  # it imports NumPy
_IMPORT = re.compile(r"^from arena([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def playable_games(rules: Mapping[str, Any], runtime: str | None) -> tuple[str, ...]:
    """The card games of a competition's stored `rules` that its playground offers."""
    return () if runtime == NONE else tuple(name for name in rules["game"] if name in DEFAULT_GAMES)


def play_page(rules: Mapping[str, Any], options: SiteOptions) -> str:
    move_time, time_bank = rules.get("move_time", MOVE_TIME), rules.get("time_bank", TIME_BANK)
    patience = min(max(_SLOWER * (move_time + time_bank), _PATIENCE[0]), _PATIENCE[1])
    files = {"starter": "templates/starter.py"} | {name: f"bots/{name}.py" for name in HOUSE}
    playground = {
        "games": {name: _offer(GAMES[name], rules) for name in options.playable},
        "clock": {"move_time": move_time, "time_bank": time_bank, "patience": patience},
        "sources": {name: resource(path).read_text("utf-8") for name, path in files.items()},
        "runtime": {"address": runtime_address(options.runtime), "lock": LOCK, "core": CORE},
        "engine": ENGINE,
    }
    return render(PAGE, root="", options=options, playground=playground, house=list(HOUSE))


def _offer(game: Game, rules: Mapping[str, Any]) -> dict[str, Any]:
    """What the page needs of one game. Its explanations are those of the rules page."""
    page = rules_of(game)
    rows = dict(re.findall(r"^\| `([\w-]+)` \| ([^|]+) \|$", page, re.MULTILINE))
    for effect, text in rows.items():
        if like := re.match(r"Like `([\w-]+)`", text):  # which the reader may not have met
            rows[effect] = f"{text} ({like[1]}: {rows[like[1]]})"
    opening = page.split("\n\n")[1].partition("**Ruling")[0].replace(f"`{game.name}`", game.title)
    return {
        "title": game.title,
        "about": _plain(opening),
        "topics": {effect: _plain(text) for effect, text in rows.items()},
        "options": {name: value for name, value in rules["option"].items() if name in game.options},
        "sizes": list(game.players),
        "played": [count for count in rules["players"] if count in game.players],
        "score": game.presenter.score_unit,
        "style": game.presenter.style,
    }


def _plain(markdown: str) -> str:
    return " ".join(re.sub(r"\s\(phase `\w+`\)|\*\*\w+:\*\*|[`*]", "", markdown).split())


@cache
def engine_script() -> str:
    """The worker and its Python. It is a script, as a page opened from a disk cannot fetch its own files."""
    worker = resource("templates/site/play-worker.js").read_text("utf-8")
    return f"window.playEngine = {json.dumps({'worker': worker, 'files': engine_files()})};\n"


def engine_files() -> dict[str, str]:
    """The part of this package that runs in the browser, laid out as in a wheel."""
    waiting = [path for pattern in (*_SENT, "games/*/*.css") for path in _PACKAGE.glob(pattern)]
    texts: dict[str, str] = {}
    while waiting:
        path = waiting.pop()
        if (name := path.relative_to(_PACKAGE).as_posix()) not in texts:
            texts[name] = "" if name == _EMPTIED else path.read_text("utf-8")
            waiting += [it for it in _needed_by(path, texts[name]) if it.is_file()]
    texts |= {f"_data/bots/{name}.py": resource(f"bots/{name}.py").read_text("utf-8") for name in HOUSE}
    return {f"arena/{name}": texts[name] for name in sorted(texts)}


def _needed_by(path: Path, text: str) -> Iterator[Path]:
    """The files that may be run by importing that one."""
    yield from (_PACKAGE / folder / "__init__.py" for folder in path.relative_to(_PACKAGE).parents)
    for module, names in _IMPORT.findall(text):
        base = _PACKAGE.joinpath(*module.split("."))
        for each in (base, *(base / name for name in re.findall(r"\b[a-z_]+\b", names))):
            yield from (each / "__init__.py", *[each.with_suffix(".py")] * (each != _PACKAGE))
