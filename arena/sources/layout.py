"""Finding the bot among the files that somebody sent, and laying them out as a `Source`."""

import io
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from arena.errors import UsageError
from arena.files import encoding_of
from arena.sources.notebook import read_notebook
from arena.sources.source import MAIN, WASM_MAIN
from arena.sources.unpack import (
    ARCHIVES,
    OTHER_ARCHIVES,
    check_limits,
    check_no_file_is_a_folder,
    folders_of,
    read_archive,
)

Files = dict[str, bytes]

_MAX_NESTING = 2  # archives in a folder or an archive
_DEFINES_CHOOSE = re.compile(rb"^(?:\xef\xbb\xbf)?(?:def +choose *\(|choose *[=:])", re.MULTILINE)
_MAY_HAVE_CHOOSE = re.compile(rb"\bchoose\b|import *\*")
_IMPORT = re.compile(rb"\b(?:from[ \t]+\.*(\w+)|import[ \t]+([\w., \t]+))")


class Layout(NamedTuple):
    files: Files
    main: str  # what its author calls the main file
    is_plain: bool = False  # a module at the top, found with no guessing. That wins a clash of names.


def defines_choose(module: bytes) -> bool:
    return bool(_DEFINES_CHOOSE.search(module))


def may_have_choose(module: bytes) -> bool:
    return bool(_MAY_HAVE_CHOOSE.search(module))


def imported_by(module: bytes) -> set[str]:
    """The top-level names that it seems to import."""
    names = (name for found in _IMPORT.findall(module) for name in b"".join(found).split(b","))
    return {re.split(rb"[\s.]", name.strip())[0].decode() for name in names}


def as_utf8(module: bytes) -> bytes:
    """Convert a module from Windows' UTF-16. Python reads a UTF-8 BOM, CRLF and a coding line itself."""
    if encoding_of(module[:2]) == "utf-16":
        return module.decode("utf-16", errors="replace").encode()
    return module


def arrange(found: Mapping[str, bytes], nesting: int = 0) -> Layout:
    """Drop wrapping folders, bring the main file to the top, and call it `bot.py` or `bot.wasm`."""
    files = _unwrapped(found)
    modules = [path for path in files if path.endswith(".py") and "/" not in path]
    named = [MAIN] if MAIN in files else [path for path in modules if path.lower() == MAIN]
    candidates = named or [path for path in modules if path != "__init__.py"] or modules
    if len(candidates) == 1 and (named or may_have_choose(files[candidates[0]])):
        layout = _around(files, candidates[0])._replace(is_plain=True)
    elif guess := _guess(
        files, nesting, may_unpack=not any(may_have_choose(files[path]) for path in modules)
    ):
        layout = guess
    elif len(candidates) == 1:
        layout = _around(files, candidates[0])._replace(is_plain=True)
    elif candidates:
        raise UsageError(f"it holds several modules ({_some(candidates)}); call the main one {MAIN}")
    else:
        raise UsageError(no_bot_in(files))
    check_limits(layout.files)
    check_no_file_is_a_folder(layout.files)
    return layout


def no_bot_in(paths: Iterable[str]) -> str:
    held = _some(paths)
    return f"it holds no {MAIN}, only {held}" if held else f"it is empty: it holds no {MAIN}"


def _unwrapped(found: Mapping[str, bytes]) -> Files:
    files: Files = {}
    for path, data in found.items():
        path = unicodedata.normalize("NFC", path)
        is_module = path.lower().endswith(".py")
        files[path[:-3] + ".py" if is_module else path] = as_utf8(data) if is_module else data
    while files and all("/" in path for path in files) and len({path.split("/")[0] for path in files}) == 1:
        files = {path.partition("/")[2]: data for path, data in files.items()}
    return files


def _guess(files: Files, nesting: int, may_unpack: bool) -> Layout | None:
    """From the surest sign of a main file to the least sure."""

    def ending(*ends: str) -> list[str]:
        return [path for path in files if f"/{path.lower()}".endswith(ends)]

    def players(*ends: str) -> list[str]:
        return [path for path in ending(*ends) if defines_choose(as_utf8(files[path]))]

    for paths in (
        ending(f"/{MAIN}", f"/{WASM_MAIN}"),
        ending("/bot/__init__.py"),
        ending("/bot.py.txt", "/bot.ipynb"),
        [path for path in ending("/__init__.py") if "/" not in path and may_have_choose(files[path])],
        players(".py"),
        players(".py.txt"),
        [path for path in ending(".ipynb") if re.search(rb"def +choose *\(", files[path])],
        ending(".wasm"),
        ending(".py.txt", ".ipynb"),
    ):
        top = min((path.count("/") for path in paths), default=0)
        paths = [path for path in paths if path.count("/") == top]
        if len(paths) == 1:
            return _around(files, paths[0])
        if paths:
            kind = "modules" if all(path.endswith(".py") for path in paths) else "bots"
            remedy = "send only one" if top else f"call the main one {MAIN}"
            raise UsageError(f"it holds several {kind} ({_some(paths)}); {remedy}")

    archives = ending(*ARCHIVES) if may_unpack else []
    if len(archives) > 1:
        raise UsageError(f"it holds several archives ({_some(archives)}); send only one")
    if archives and nesting < _MAX_NESTING:
        try:
            inner = read_archive(io.BytesIO(files[archives[0]]), archives[0])
            return arrange(inner, nesting + 1)._replace(is_plain=False)
        except UsageError as error:
            raise UsageError(f"it holds {archives[0]!r}, and {error}") from None
    if may_unpack and not archives and (others := ending(*OTHER_ARCHIVES)):
        raise UsageError(f"it holds no {MAIN}, and {others[0]!r} cannot be opened; send a .zip or a .tar.gz")
    return None


def _around(files: Files, main: str) -> Layout:
    """The main file's folder becomes the top. Files outside it keep their paths, where those are free."""
    folder, name = posixpath.split(main)
    data, prefix = files[main], f"{folder}/" if folder else ""
    if name.lower().endswith(".wasm"):
        return Layout({WASM_MAIN: data}, name)  # it can open no file, so it needs no other
    laid = {
        path.removeprefix(prefix): files[path] for path in files if path.startswith(prefix) and path != main
    }
    if not name.endswith(".py"):
        helpers = [path for path in laid if path.lower().endswith(".py.txt")]
        laid = {f"{path[:-7]}.py": as_utf8(laid.pop(path)) for path in helpers} | laid
    if name.lower().endswith(".ipynb"):
        name, data, written = _from_notebook(name, data)
        laid = written | laid
    elif name.lower().endswith(".py.txt"):
        name, data = f"{name[:-7]}.py", as_utf8(data)
    laid[MAIN] = data
    taken = {*laid, *(parent for path in laid for parent in folders_of(path))}
    for path in files:
        if not path.startswith(prefix) and path not in taken and not laid.keys() & folders_of(path):
            laid[path] = files[path]
    package = posixpath.basename(folder)
    if package and any(package in imported_by(laid[path]) for path in laid if path.endswith(".py")):
        name = f"{package}/{name}"  # so that `from src import helper` can still be answered
    return Layout(laid, name)


def _from_notebook(name: str, data: bytes) -> tuple[str, bytes, Files]:
    """A notebook that writes its bot to a file uses its other cells only to try it."""
    code, texts = read_notebook(data)
    written = _unwrapped({MAIN: b"", **{path: text.encode(errors="replace") for path, text in texts.items()}})
    check_limits(written)
    for path in written:
        if path.endswith(".py") and "/" not in path and defines_choose(written[path]):
            return path, written.pop(path), written
    return name, code.encode(errors="replace"), written


def _some(paths: Iterable[str]) -> str:
    listed = sorted(paths)
    return ", ".join(listed[:5]) + (", ..." if len(listed) > 5 else "")
