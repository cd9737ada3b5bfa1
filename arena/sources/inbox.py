"""A folder of entries. Everything in it is entered, left out with a reason, or named as no entry."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.sources.house import HOUSE, house_name
from arena.sources.intake import SUFFIXES, Refused, name_of, read_bot, suffix_of
from arena.sources.layout import as_utf8, defines_choose, imported_by, may_have_choose, no_bot_in
from arena.sources.names import appearance, free_name, is_clutter, name_key, visible
from arena.sources.source import MAIN, WASM_MAIN, Entry
from arena.sources.unpack import ARCHIVES, is_venv
from arena.text import counted

BOTS_FOLDER = Path("bots")

_PROJECT_MAINS = (WASM_MAIN, "bot.ipynb", "bot.py.txt", "src/bot.py", "bot/__init__.py")
# A line that may give a module its `choose`, unlike a method, a call or a comment.
_BINDS_CHOOSE = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t]*+"
    rb"(?:def +choose *\((?!\s*+(?:self|cls)\b)|choose *(?:[=:,]|\r?$)|from .*\bchoose\b)",
    re.MULTILINE,
)


@dataclass
class FoundBots:
    entries: list[Entry] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # reasons by name, for bots found in a folder
    notes: list[str] = field(default_factory=list)  # for whoever named the bots


def is_entry(path: Path) -> bool:
    """Might somebody have meant it as an entry, whether or not it holds a bot?"""
    if os.path.isdir(path):  # noqa: PTH112 - this one does not raise
        return not (os.access(path, os.X_OK) and is_venv(path))
    return bool(suffix_of(path.name)) and path.name != "__init__.py"


def entries_in(folder: Path) -> list[Path]:
    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in paths if not is_clutter(path.name) and is_entry(path))


def bots_in(folder: Path) -> list[Path]:
    """The entries that may hold a bot."""
    return [path for path in entries_in(folder) if may_hold_bot(path)]


def may_hold_bot(path: Path) -> bool:
    return not path.is_dir() or any(suffix_of(name) for _, _, names in os.walk(path) for name in names)


def paths_of(name: str, folder: Path = BOTS_FOLDER) -> list[Path]:
    """What the folder holds under a bot's name. There is more than one only if they clash."""
    key = name_key(name)
    files = os.listdir(folder) if folder.is_dir() else ()  # noqa: PTH208 - a path for each of thousands is slow
    paths = [
        folder / file for file in sorted(files) if name_key(file).startswith(key) and not is_clutter(file)
    ]
    return [
        path for path in paths if name_key(name_of(path)) == key and is_entry(path) and may_hold_bot(path)
    ]


def entered_path(name: str, folder: Path = BOTS_FOLDER) -> Path | None:
    """The path that is entered under a bot's name."""
    paths = paths_of(name, folder)
    entries = read_entries(paths)[0] if len(paths) > 1 else []
    return entries[0].path if entries else next(iter(paths), None)


def refuse_link_out(path: Path) -> None:
    if not Path(os.path.realpath(path)).is_relative_to(path.parent.resolve()):
        raise Refused(path, "it is a link that leaves its folder")


def read_entry(path: Path) -> Entry:
    """One entry of a folder that strangers have filled."""
    refuse_link_out(path)
    if not os.path.exists(path):  # noqa: PTH110 - this one does not raise
        raise Refused(path, "it is a link to nothing")
    if os.access(path, os.R_OK | os.X_OK) and not may_hold_bot(path):  # then it need not be read
        raise Refused(path, no_bot_in(child.name for child in path.iterdir() if not is_clutter(child.name)))
    return read_bot(path)


def read_entries(paths: Iterable[Path]) -> tuple[list[Entry], dict[Path, str]]:
    """Those of one folder: the bots, whose names are distinct, and why each of the others is left out."""
    refused: dict[Path, str] = {}
    namesakes: dict[str, list[Entry]] = defaultdict(list)
    for path in paths:
        try:
            entry = read_entry(path)
        except Refused as refusal:
            refused[path] = refusal.reason
            continue
        if poses_as_house_bot(entry):
            refused[path] = f"the name {entry.name!r} belongs to a house bot"
        else:
            namesakes[name_key(entry.name)].append(entry)
    entries = []
    for group in namesakes.values():
        first, *others = sorted(group, key=_precedence)
        entries.append(first)
        refused |= {other.path: name_taken(first) for other in others}
    return sorted(entries, key=lambda entry: entry.path), refused


def poses_as_house_bot(entry: Entry) -> bool:
    key = name_key(entry.name)
    return key in HOUSE and house_name(entry.source) != key


def name_taken(by: Entry) -> str:
    return f"its name is taken by {_file_name(by.path)}"


def _precedence(entry: Entry) -> tuple[bool, int, str]:
    """Plain forms first, then by form, and then `ada.py` before `Ada.py`."""
    form = -1 if entry.path.is_dir() else SUFFIXES.index(suffix_of(entry.path.name))
    return not entry.is_plain, 2 * form if form >= 0 else 1, entry.path.name.swapcase()


def label_refused(refused: dict[Path, str], entered: Iterable[str]) -> dict[str, str]:
    """Reasons by name. One whose name is a bot's goes by its file's name: no bot is both in and out."""
    taken = {*HOUSE, *map(appearance, entered)}
    labelled = {}
    for path, reason in sorted(refused.items()):
        label = free_name((name_of(path), _file_name(path)), taken)
        labelled[label] = reason
    return labelled


def tell_apart(entries: Sequence[Entry]) -> list[Entry]:
    """Rename any bot whose name only looks like another's, or like nothing. The plainest keeps its name."""
    taken = set(HOUSE)
    names = {key: key for key in HOUSE}
    for name in sorted({e.name for e in entries}, key=lambda n: (n != visible(n), not n.isascii(), n)):
        if name_key(name) not in names and appearance(name) not in {"", *taken}:
            names[name_key(name)] = name_key(name)
            taken.add(appearance(name))
    return [
        entry if name_key(entry.name) in names else replace(entry, name=free_name([entry.name], taken))
        for entry in entries
    ]


def _file_name(path: Path) -> str:
    return f"{path.name}/" if path.is_dir() else path.name


def is_inbox(path: Path) -> bool:
    """Is it a folder of bots, and not one bot's folder?"""
    if not path.is_dir():
        return False
    if path.resolve() == BOTS_FOLDER.resolve():
        return True
    if any(child.name.lower() == MAIN for child in path.iterdir()):
        return False
    mains = {main.split("/")[0] for main in _PROJECT_MAINS if (path / main).is_file()}
    others = (other for other in bots_in(path) if other.name not in {*mains, "test", "tests"})
    if mains and not any(suffix_of(o.name) != ".py" or may_have_choose(_module(o)) for o in others):
        return False
    return not _works_only_whole(path)


def _works_only_whole(folder: Path) -> bool:
    """Is it one bot, none of whose entries could play alone? This is read from the code, which is not run."""
    beside = {path.name for path in folder.iterdir() if not is_clutter(path.name)}
    is_joined = False
    for path in entries_in(folder):
        with suppress(Refused):
            source = read_entry(path).source
            modules = [source.files[name] for name in source.files if name.endswith(".py")]
            lacking = beside - {path.name, *(name.split("/")[0] for name in source.files)}
            if any(_uses(module, lacking) for module in modules):
                is_joined = True
            elif source.is_wasm or any(map(_BINDS_CHOOSE.search, modules)):
                return False
    with suppress(Refused):
        return is_joined and bool(read_bot(folder))
    return False


def _uses(module: bytes, names: set[str]) -> bool:
    """Does it import one of these files or folders, or quote its name?"""
    imported = imported_by(module) - sys.stdlib_module_names
    quoted = re.findall(rb"""["'](?:\./)?([^"'/\n]{1,200}+)(?=["'/])""", module)
    return not names.isdisjoint(
        {*imported, *(f"{name}.py" for name in imported), *(name.decode(errors="replace") for name in quoted)}
    )


def inbox_notes(folder: Path, entries: Sequence[Entry]) -> list[str]:
    """What an organiser should hear about a folder that was taken as an inbox."""
    known = {*entries_in(folder), folder / "__init__.py"}
    if folder.resolve() == BOTS_FOLDER.resolve():
        known.add(folder / "README.md")
    loose = [_file_name(p) for p in sorted(folder.iterdir()) if p not in known and not is_clutter(p.name)]
    return [loose_note(folder, loose)] * bool(loose) + split_notes(folder, entries)


def loose_note(folder: Path, names: Sequence[str]) -> str:
    return f"In {folder}, these are not entries: {', '.join(names)}."


def split_notes(folder: Path, entries: Sequence[Entry]) -> list[str]:
    """A warning if the files of an inbox look like the parts of one bot."""
    # `import random` means the standard library, even beside the house bot of that name.
    modules = {e.name: e for e in entries if e.name not in HOUSE and suffix_of(e.path.name) in ("", ".py")}
    for entry in modules.values():
        code = entry.source.files.get(MAIN, b"") if entry.path.is_file() else b""
        if others := sorted(imported_by(code) & modules.keys() - {entry.name}):
            return [
                f"Warning: each file in {folder} is a bot of its own, but {entry.path.name} imports"
                f" {_file_name(modules[others[0]].path)}. If they are one bot, call the main file {MAIN}."
            ]
    return []


def one_bot_notes(entry: Entry) -> list[str]:
    """A warning if a folder that was taken as one bot looks like an inbox."""
    files = entry.source.files
    imported = {name for path in files if path.endswith(".py") for name in imported_by(files[path])}
    others = sorted(
        {
            path.split("/")[0]
            for path, data in files.items()
            if path != MAIN and path.count("/") < 2 and path.split("/")[0].removesuffix(".py") not in imported
            if (path.endswith((".py", ".py.txt")) and defines_choose(data))
            or ("/" not in path and suffix_of(path) in ARCHIVES and not _is_named(path, files[MAIN]))
        }
    )
    if not others:
        return []
    return [
        f"Warning: {entry.path} holds a {MAIN}, so all of it is one bot, yet it seems to hold"
        f" {counted(len(others), 'other bot')} ({', '.join(others[:5])}). If it is a folder of entries,"
        f" rename {MAIN} after its author."
    ]


def _is_named(path: str, module: bytes) -> bool:
    return path.encode() in module


def _module(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return as_utf8(file.read(1 << 20))
    return b""
