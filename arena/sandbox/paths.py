"""What a bot's interpreter is given: its import path, its environment, and the files that it may read."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from arena.engine import plugins
from arena.errors import UsageError

PACKAGE = Path(__file__).resolve().parents[1]

_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/proc/cpuinfo",  # PyTorch and ONNX Runtime choose their code by these
    *(f"/sys/devices/system/cpu/{name}" for name in ("kernel_max", "possible", "present")),
)
_SHARED_OBJECT = re.compile(r"\.so(\.\d[\w.]*)?$")
_LIBRARY_FOLDER = re.compile(r"lib(64)?|\w+-linux-gnu")
_STORE = re.compile(r"/(nix|gnu)/store/|.*/\.?linuxbrew/Cellar/")
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX")
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")


def import_path() -> list[Path]:
    """The standard library and installed packages, without the folders of scripts and editable installs."""
    stdlib = Path(sysconfig.get_path("stdlib")).resolve()
    installed = Path(msgspec.__file__).resolve().parents[1]
    entries = dict.fromkeys(Path(entry).resolve() for entry in sys.path if entry)
    return [
        path
        for path in entries
        if path in (stdlib, installed)
        or path.name in ("site-packages", "dist-packages", "lib-dynload", "DLLs")
    ]


def readable() -> list[Path]:
    """All that a bot may read, apart from its own snapshot."""
    # Conda and its like keep the libraries that extension modules need beside Python.
    beside_python = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    paths = [
        *import_path(),
        PACKAGE,
        *plugins.readable(),
        *beside_python,
        *_loader_paths(),
        *map(Path, _SYSTEM),
    ]
    return list(dict.fromkeys(path.resolve() for path in dict.fromkeys(paths) if path.exists()))


def _loader_paths() -> Iterator[Path]:
    """The shared libraries on LD_LIBRARY_PATH. Of a folder that may hold other things, only those files."""
    folders = [Path(entry) for entry in os.environ.get("LD_LIBRARY_PATH", "").split(":") if entry[:1] == "/"]
    libraries = [library.resolve() for folder in folders for library in _shared_objects(folder)]
    for library in libraries:
        yield library.parent if _LIBRARY_FOLDER.fullmatch(library.parent.name) else library
    # A package manager's libraries name each other by their full paths, all over its store.
    for path in (Path(sys.base_prefix).resolve(), *libraries):
        if store := _STORE.match(path.as_posix()):
            yield Path(store[0])


def _shared_objects(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if _SHARED_OBJECT.search(path.name) and path.is_file()]
    except OSError:
        return []


def refuse_readable(private: Iterable[Path]) -> None:
    """Landlock's grants only add up, so nothing private may lie under one."""
    grants = readable()
    for path in private:
        real = path.resolve()
        for grant in grants:
            if real.is_relative_to(grant):
                raise UsageError(f"{path} lies under {grant}, which every bot can read. Move it elsewhere.")


def interpreter(module: str, *arguments: str) -> list[str]:
    """The command that calls `main(*arguments)` of `module` in a new interpreter."""
    boot = PACKAGE / "sandbox" / "boot.py"
    paths = json.dumps([str(path) for path in import_path()])
    return [sys.executable, "-P", "-u", str(boot), module, paths, *arguments]


def environment() -> dict[str, str]:
    fixed = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
    inherited = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    return fixed | dict.fromkeys(_ONE_THREAD, "1") | inherited | plugins.environment()
