"""Installed libraries in a helper: importing them where nothing can be written, and sharing them safely."""

import ctypes
import gc
import logging
import os
import sys
import tempfile
import time
from collections.abc import Iterable
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from arena.sandbox.hooks import after_import

_LARGE_BYTES = 80 << 20  # resident; below it, huge pages gain nothing
_HUGE, _MADV_COLLAPSE = 2 << 20, 25

NO_FOLDER = "/nonexistent"
_SETTINGS = {
    "MATPLOTLIBRC": os.devnull,  # or it looks for a folder that it can write to
    "MPLBACKEND": "agg",
    "TORCHINDUCTOR_CACHE_DIR": "/",  # `torch.optim` makes this folder unless it exists
    "JOBLIB_MULTIPROCESSING": "0",
    "ORT_INTRA_OP_NUM_THREADS": "1",
    "ORT_INTER_OP_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    # These two would each start a thread when imported.
    "ORT_DISABLE_TELEMETRY": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}

_preloaded: set[str] = set()  # the top-level modules that came with the libraries


def adapt_libraries() -> None:
    """Let the usual libraries be imported, by a helper or by a bot, though they would like to write."""
    os.environ.update(_SETTINGS)
    tempfile.tempdir = NO_FOLDER  # many ask for its name, and never use it
    after_import("matplotlib", _adapt_matplotlib)
    # scikit-learn lists the loaded libraries with this, which has another way than /proc.
    after_import("threadpoolctl", lambda module: setattr(module, "_HAS_PROCFS", False))


def _adapt_matplotlib(matplotlib: ModuleType) -> None:
    for name in ("get_configdir", "get_cachedir"):
        setattr(matplotlib, name, lambda: NO_FOLDER)
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it cannot save its list of fonts


def preload(modules: Iterable[str]) -> str | None:
    """Import them. If that fails, or bots forked from here would share something, say why."""
    known, files = set(sys.modules), open_files()
    gc.disable()  # nearly all that an import makes is kept
    for name in modules:
        try:
            module = import_module(name)
            if name == "numba":
                module.njit(lambda number: number + 1)(1)  # it loads most of its compiler on first use
        except BaseException as error:
            return f"{name} cannot be imported ({type(error).__name__}: {error})"
    gc.enable()
    if open_files() != files:
        gc.collect()
    _preloaded.update(name for name in sys.modules.keys() - known if "." not in name)
    # Forks share a file's position and any shared memory, through which a sitting could pass on a deal.
    if open_files() != files:
        return "it keeps a file open"
    if _has_shared_memory():
        return "it keeps memory that its forks would share"
    return "it keeps a thread, which its forks would lack" if _has_threads() else None


def yield_to_own_modules(folder: str) -> None:
    """In a bot's process, forget the preloaded modules whose names the bot's own files have."""
    for name in _preloaded and _preloaded & {entry.partition(".")[0] for entry in os.listdir(folder)}:  # noqa: PTH208
        spec = PathFinder.find_spec(name, [folder])
        if spec and spec.origin and name not in sys.builtin_module_names:
            for module in [module for module in sys.modules if module.partition(".")[0] == name]:
                del sys.modules[module]


def use_huge_pages() -> None:
    """Have Linux 6.1 or later put a large heap in huge pages, each of which a fork maps in one step."""
    if int(Path("/proc/self/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGESIZE") < _LARGE_BYTES:
        return
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = (ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int)
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        span, access, _, _, inode, *_ = line.split()
        start, end = (int(address, 16) for address in span.split("-"))
        if access == "rw-p" and inode == "0":
            for page in range(-(-start // _HUGE) * _HUGE, end - _HUGE + 1, _HUGE):
                madvise(page, _HUGE, _MADV_COLLAPSE)


def open_files() -> set[int]:
    # The listing's own descriptor is gone by the time that it is looked at.
    return {int(link.name) for link in list(Path("/proc/self/fd").iterdir()) if link.is_symlink()}


def address_space_mb() -> float:
    return int(Path("/proc/self/statm").read_bytes().split()[0]) * os.sysconf("SC_PAGESIZE") / 2**20


def _has_shared_memory() -> bool:
    """Is any mapping shared, and writable now or after `mprotect`?"""
    lines = Path("/proc/self/smaps").read_bytes().splitlines()
    return any(line.startswith(b"VmFlags:") and b"sh" in line.split() for line in lines)


def _has_threads() -> bool:
    for _ in range(50):  # one may be just ending
        if len(list(Path("/proc/self/task").iterdir())) == 1:
            return False
        time.sleep(0.02)
    return True
