"""What a bot's interpreter is given: its import path, its environment, and the files that it may read."""

import json
import os
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

import msgspec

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
)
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
    paths = [*import_path(), PACKAGE, *beside_python, *map(Path, _SYSTEM)]
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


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
    return fixed | dict.fromkeys(_ONE_THREAD, "1") | inherited
