"""Entering a bot in ./bots."""

import dataclasses
import tempfile
from contextlib import ExitStack
from pathlib import Path

from arena.errors import UsageError
from arena.roster.find import BOTS_FOLDER, bots_in, name_key
from arena.roster.house import HOUSE
from arena.roster.intake import file_safe_name, name_of, read_bot
from arena.roster.source import MAIN, Entry


def read_submission(path: Path, name: str | None, replace: bool) -> Entry:
    """Refuse what can be refused without running it."""
    entry = read_bot(path, name)
    try:
        entry = dataclasses.replace(entry, name=file_safe_name(entry.name))
    except UsageError as error:
        raise UsageError(f"{error} Give another with --name.") from None
    if name_key(entry.name) in HOUSE:
        raise UsageError(f"The name {entry.name!r} belongs to a house bot. Give another with --name.")
    _namesakes(entry, replace)
    return entry


def _namesakes(entry: Entry, replace: bool) -> list[Path]:
    found = [path for path in bots_in(BOTS_FOLDER) if name_key(name_of(path)) == name_key(entry.name)]
    if found and not replace:
        raise UsageError(f"{found[0]} is already entered. Add --replace, or give another name with --name.")
    return found


def enter(entry: Entry, replace: bool) -> Path:
    """The new bot is written in full before the old one is moved, and a failure puts the old one back."""
    old = _namesakes(entry, replace)
    is_one_file = list(entry.source.files) == [MAIN]
    target = BOTS_FOLDER / (f"{entry.name}.py" if is_one_file else entry.name)
    BOTS_FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".submit-", dir=BOTS_FOLDER) as folder, ExitStack() as undo:
        new = Path(folder, "new")
        entry.source.write_to(new)
        for number, path in enumerate(old):
            undo.callback(path.rename(Path(folder, f"old-{number}")).rename, path)
        (new / MAIN if is_one_file else new).rename(target)
        undo.pop_all()
    return target
