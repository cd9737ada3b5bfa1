"""`competition.toml`: the rules of one competition, for every command that is typed in its folder.

It is read unasked, and perhaps in a stranger's folder. So it holds only the settings that are listed here,
none of which weakens the sandbox, and no path that leaves the folder.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from arena.engine.registry import find_game, game_title
from arena.errors import UsageError, suggest
from arena.observer import Note
from arena.settings import groups
from arena.settings.config import key_of, parse_toml, read_values
from arena.settings.deadline import read_deadline
from arena.settings.groups import Machine, Publishing, Rules
from arena.settings.setting import Group, Setting, abridged, overlaid
from arena.text import listed

FILE = Path("competition.toml")

G = TypeVar("G", bound=Group)
Allowed = dict[type[Group], list[Setting[Any]]]

_FORBIDDEN = ("no-sandbox", "preload", "cluster", "db", "seed")
_ONE_TIME = ("dry-run", "extend", "save", "out")
_SETTLING = ("margin", "settle_cap", "duration")


def _allowed(*kinds: type[Group]) -> Allowed:
    return {kind: [it for it in kind.settings() if it.key not in _FORBIDDEN + _ONE_TIME] for kind in kinds}


_TOP = _allowed(Rules, Publishing)
_TABLES: dict[str, Allowed] = {
    "run": _allowed(groups.Schedule, groups.Grading, groups.Settle, Machine, Publishing),
    "ladder": _allowed(groups.Climbing, Machine, Publishing),
    "serve": _allowed(groups.Hosting, Machine, Publishing)
    | {groups.Climbing: groups.Climbing.settings("name", "precision", "budget")},
    "duel": _allowed(groups.Duelling, Machine),
    "tune": _allowed(groups.Tuning, Machine),
    "import": _allowed(groups.Importing, Machine),
    "final": _allowed(groups.Final, Machine)
    | {groups.Schedule: groups.Schedule.settings("deals"), groups.Settle: groups.Settle.settings(*_SETTLING)},
    "publish": _allowed(Publishing),
}


@dataclass(frozen=True)
class Competition:
    """The file's values by table, and under "" those at its top. Without the file there are none."""

    tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def rules(self, asked: Rules, note: Note) -> Rules:
        """Lay the rules that were asked for over the competition's, and say what comes from the file."""
        own = self._of("", Rules)
        if asked.game and "option" in own:  # the options of a game that is not played now
            known = {name for game in asked.game for name in find_game(game).options}
            own["option"] = {name: value for name, value in own["option"].items() if name.lower() in known}
        if self.tables:
            taken = {
                name: value for name, value in own.items() if name not in asked.given or name == "option"
            }
            note(f"Rules from {FILE}: {in_words(taken) or 'none but the defaults and your flags'}.")
        return asked.over(own)

    def under(self, command: str, asked: G) -> G:
        """Lay a command's other settings over the file's. Only the command line writes a site unasked."""
        own = self._of("", type(asked)) | self._of(command, type(asked))
        if command == "serve" and isinstance(asked, groups.Climbing):  # it is the same ladder
            shared = self._of("ladder", groups.Climbing)
            own = {name: shared[name] for name in ("name", "precision", "budget") if name in shared} | own
        return asked.over({name: value for name, value in own.items() if name not in ("site", "no_site")})

    def site_of(self, command: str) -> dict[str, Any]:
        own = overlaid(self._of("", Publishing), self._of(command, Publishing))
        return {name: own[name] for name in ("site", "no_site") if name in own}

    def _of(self, table: str, kind: type[Group]) -> dict[str, Any]:
        values = self.tables.get(table, {})
        allowed = (_TABLES.get(table, {}) if table else _TOP).get(kind, ())
        return {it.name: values[it.name] for it in allowed if it.name in values}


def read_competition() -> Competition:
    """Read and check the whole file, if the current folder has one. Raise UsageError for a mistake."""
    if not FILE.is_file():
        return Competition()
    top, tables = {}, {}
    for written, value in parse_toml(FILE).items():
        if key_of(written) in _TABLES and isinstance(value, dict):
            tables[key_of(written)] = _read(value, key_of(written))
        elif isinstance(value, dict) and key_of(written) != "option":
            hint = suggest(written[:60], _TABLES)
            raise UsageError(f"{FILE} has an unknown table, {abridged(written)}. {hint}")
        else:
            top[written] = value
    return Competition({"": _read(top, ""), **tables})


def _read(table: Mapping[str, Any], name: str) -> dict[str, Any]:
    allowed = _TABLES[name] if name else _TOP
    for key in map(key_of, table):
        if key in _FORBIDDEN + _ONE_TIME:
            raise UsageError(f"{FILE} may not hold {key}, as it is read unasked. Give --{key} yourself.")
        if key not in _keys(allowed):
            homes = [f"under [{other}]" for other, kinds in _TABLES.items() if key in _keys(kinds)]
            if home := "at the top, above every [table]" if key in _keys(_TOP) else " or ".join(homes):
                raise UsageError(f"In {FILE}, {key} belongs {home}.")
    values = read_values(FILE, table, [setting for settings in allowed.values() for setting in settings])
    for key, path in _paths(values):
        if not path.resolve().is_relative_to(Path.cwd().resolve()):
            raise UsageError(f"In {FILE}, {key} leads outside the file's folder, to {path}.")
    try:
        for kind, settings in allowed.items():
            kind(**{it.name: values[it.name] for it in settings if it.name in values})
        if "deadline" in values:
            read_deadline(values["deadline"])
    except UsageError as error:
        raise UsageError(f"In {FILE}: {error}") from None
    return values


def _keys(allowed: Allowed) -> set[str]:
    return {setting.key for settings in allowed.values() for setting in settings}


def _paths(values: Mapping[str, Any]) -> Iterator[tuple[str, Path]]:
    for name, value in values.items():
        if name == "runtime" and "://" not in value:
            value = Path(value).expanduser()
        yield from (
            (name, it) for it in (value if isinstance(value, list) else [value]) if isinstance(it, Path)
        )


def in_words(rules: Mapping[str, Any]) -> str:
    """Say some values of `Rules` in a phrase, such as "Pili Pili; players 3; missions=none"."""
    parts = []
    for name, value in rules.items():
        if name == "game":
            parts.append(listed([game_title(game) for game in value], 10))
        elif name == "option":
            parts += [f"{option}={plain(each)}" for option, each in value.items()]
        else:
            parts.append(f"{name.replace('_', '-')} {plain(value)}")
    return "; ".join(parts)


def plain(value: object) -> str:
    """Write a value as its flag would take it."""
    if isinstance(value, (list, tuple)):
        return ",".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def as_toml(rules: Mapping[str, Any]) -> str:
    """Write stored rules as a `competition.toml` for authors. It holds nothing but the rules of play."""

    def written(value: object) -> str:
        if isinstance(value, Mapping):
            pairs = (f"{written(name)} = {written(each)}" for name, each in value.items() if each is not None)
            return f"{{ {', '.join(pairs)} }}"
        return json.dumps(value, ensure_ascii=False)

    lines = [
        f"{it.key} = {written(rules[it.name])}\n"
        for it in _TOP[Rules]
        if rules.get(it.name) not in (None, {})
    ]
    return (
        "# Save this beside your bot. `arena check` and `arena duel` then play by these rules.\n"
        + "".join(lines)
    )
