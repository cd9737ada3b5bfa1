"""From the `BOT` arguments of a command to bots."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from arena.errors import UsageError, suggest
from arena.files import user_path
from arena.sources import inbox
from arena.sources.house import HOUSE, STAND_IN_BOT, house_entry, stand_in_entry
from arena.sources.inbox import BOTS_FOLDER as BOTS_FOLDER
from arena.sources.inbox import FoundBots as FoundBots
from arena.sources.inbox import bots_in
from arena.sources.intake import name_of, read_bot, suffix_of
from arena.sources.names import name_key, split_version
from arena.sources.source import Entry

BotName = str | os.PathLike[str]
Lookup = Callable[[str, int], Entry]  # from an author and a number to a stored version


def find_bots(bots: Iterable[BotName], lookup: Lookup | None = None) -> FoundBots:
    """Every bot that the arguments name. With none: those in ./bots, or else the house bots.

    A bad bot that is named outright is an error. One in a folder is only left out, so that the rest can play.
    """
    entries: list[Entry] = []
    refused: dict[Path, str] = {}
    notes: list[str] = []
    may_yield: set[Path] = set()
    for bot in list(bots) or ([BOTS_FOLDER] if bots_in(BOTS_FOLDER) else list(HOUSE)):
        found = locate(os.fspath(bot), lookup)
        if isinstance(found, Entry):
            entries.append(found)
        elif inbox.is_inbox(found):
            if not bots_in(found):
                raise UsageError(f"There are no bots in {found}.")
            entered, left_out = inbox.read_entries(inbox.entries_in(found))
            entries += entered
            refused |= left_out
            notes += inbox.inbox_notes(found, entered)
            may_yield |= {entry.path for entry in entered if not entry.is_plain}
        else:
            entries.append(_read_named(found))
            notes += inbox.one_bot_notes(entries[-1]) if found.is_dir() else []

    firm = {name_key(entry.name): entry for entry in entries if entry.path not in may_yield}
    for entry in entries:
        if (
            entry.path in may_yield
            and (first := firm.setdefault(name_key(entry.name), entry)).path != entry.path
        ):
            refused[entry.path] = inbox.name_taken(first)
    entries = [entry for entry in entries if entry.path not in refused]
    distinct = inbox.tell_apart(entries)
    notes += [
        f"Entering {str(old.path)!a} as {new.name}, as its name could not be told from another, or from none."
        for old, new in zip(entries, distinct, strict=True)
        if old is not new
    ]
    return FoundBots(distinct, inbox.label_refused(refused, (entry.name for entry in distinct)), notes)


def find_bot(bot: BotName, lookup: Lookup | None = None) -> Entry:
    """The one bot that an argument names."""
    found = locate(os.fspath(bot), lookup)
    return found if isinstance(found, Entry) else _read_named(found)


def check_distinct(entries: Iterable[Entry]) -> None:
    seen: dict[str, Entry] = {}
    for entry in entries:
        first = seen.setdefault(name_key(entry.name), entry)
        if first is not entry:
            raise UsageError(
                f"Two bots are called {entry.name!r}: {first.path} and {entry.path}. Rename one."
            )


def locate(bot: str, lookup: Lookup | None) -> Path | Entry:
    """The path that an argument means, or else the house bot, the stand-in or the stored version."""
    if not bot.strip():
        raise UsageError("A bot's name or path is empty.")
    if name_key(bot) in HOUSE:
        return house_entry(name_key(bot))
    path = user_path(bot)
    if path.exists():
        return path
    if entered := inbox.entered_path(bot):
        return entered
    if name_key(bot) == STAND_IN_BOT:
        return stand_in_entry()
    if lookup and len(path.parts) == 1 and (version := split_version(bot)):
        return lookup(*version)
    if suffix_of(path.name) or len(path.parts) > 1:
        raise UsageError(f"There is no file or folder {bot}.")
    names = (name_key(name_of(path)) for path in bots_in(BOTS_FOLDER))
    known = dict.fromkeys([*names, *HOUSE, STAND_IN_BOT, *(path.name for path in Path().glob("*.py"))])
    raise UsageError(f"{bot!r} is not a file, a bot in ./bots or a house bot. {suggest(bot, known)}")


def _read_named(path: Path) -> Entry:
    entry = read_bot(path)
    if inbox.poses_as_house_bot(entry):
        raise UsageError(f"The name {entry.name!r} belongs to a house bot. Give {entry.path} another name.")
    return entry
