"""From the `BOT` arguments of a command to a roster."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from arena.errors import UsageError, suggest
from arena.roster.house import HOUSE, house_entry, house_name
from arena.roster.intake import Refused, name_of, read_bot
from arena.roster.names import is_clutter, split_version
from arena.roster.names import name_key as name_key
from arena.roster.source import MAIN, Entry

BOTS_FOLDER = Path("bots")

BotName = str | os.PathLike[str]
Lookup = Callable[[str, int], Entry]  # from an author and a number to a stored version


@dataclass
class Roster:
    entries: list[Entry] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # reasons by name, for bots found in a folder


def bots_in(folder: Path) -> list[Path]:
    def is_bot(path: Path) -> bool:
        if path.is_dir():
            return not (path / "pyvenv.cfg").exists() and any(path.rglob("*.[pP][yY]"))
        return path.suffix.lower() in (".py", ".zip") and path.name != "__init__.py"

    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in paths if not is_clutter(path.name) and is_bot(path))


def find_bots(bots: Iterable[BotName], lookup: Lookup | None = None) -> Roster:
    """Every bot that the arguments name. With none: those in ./bots, or else the house bots."""
    roster = Roster()
    for bot in list(bots) or ([BOTS_FOLDER] if bots_in(BOTS_FOLDER) else list(HOUSE)):
        found = locate(os.fspath(bot), lookup)
        if isinstance(found, Entry):
            roster.entries.append(found)
        elif _is_collection(found):
            _add_collection(roster, found)
        else:
            roster.entries.append(read_bot(found))
    for entry in roster.entries:
        check_not_reserved(entry)
    return roster


def find_bot(bot: BotName, lookup: Lookup | None = None) -> Entry:
    """The one bot that an argument names."""
    found = locate(os.fspath(bot), lookup)
    entry = found if isinstance(found, Entry) else read_bot(found)
    check_not_reserved(entry)
    return entry


def check_not_reserved(entry: Entry) -> None:
    key = name_key(entry.name)
    if key in HOUSE and house_name(entry.source) != key:
        raise UsageError(f"The name {entry.name!r} belongs to a house bot. Give {entry.path} another name.")


def check_distinct(entries: Iterable[Entry]) -> None:
    seen: dict[str, Entry] = {}
    for entry in entries:
        first = seen.setdefault(name_key(entry.name), entry)
        if first is not entry:
            raise UsageError(
                f"Two bots are called {entry.name!r}: {first.path} and {entry.path}. Rename one."
            )


def locate(bot: str, lookup: Lookup | None) -> Path | Entry:
    """The path that an argument means, or else the house bot or the stored version."""
    if not bot.strip():
        raise UsageError("A bot's name or path is empty.")
    path = Path(bot).expanduser()
    if name_key(bot) in HOUSE:
        return house_entry(name_key(bot))
    if path.exists():
        return path
    entered = {name_key(name_of(path)): path for path in bots_in(BOTS_FOLDER)}
    if name_key(bot) in entered:
        return entered[name_key(bot)]
    if lookup and len(path.parts) == 1 and (version := split_version(bot)):
        return lookup(*version)
    if path.suffix.lower() in (".py", ".zip") or len(path.parts) > 1:
        raise UsageError(f"There is no file or folder {bot}.")
    known = dict.fromkeys([*entered, *HOUSE, *(path.name for path in Path().glob("*.py"))])
    raise UsageError(f"{bot!r} is not a file, a bot in ./bots or a house bot. {suggest(bot, known)}")


def _is_collection(path: Path) -> bool:
    if not path.is_dir():
        return False
    return path.resolve() == BOTS_FOLDER.resolve() or all(p.name.lower() != MAIN for p in path.iterdir())


def _add_collection(roster: Roster, folder: Path) -> None:
    paths = bots_in(folder)
    if not paths:
        raise UsageError(f"There are no bots in {folder}.")
    for path in paths:
        try:
            if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
                raise Refused(path, "it is a link that leaves its folder")
            roster.entries.append(read_bot(path))
        except Refused as refusal:
            # One bad entry must not keep everybody else from playing.
            roster.refused[name_of(path).encode(errors="replace").decode()] = refusal.reason
