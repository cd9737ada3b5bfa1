"""The playground's runtime: Pyodide, with msgspec. `--runtime` says where it is."""

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from arena.errors import UsageError
from arena.files import user_path
from arena.site.paths import ASSETS

PYODIDE = "314.0.8"
CDN = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/"
NONE = "none"
COPY = f"{ASSETS}/runtime"  # where a site keeps one that was given as a folder

LOCK = "pyodide-lock.json"  # which names msgspec's wheel
CORE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")

# It goes into a Content-Security-Policy, where a space, comma or semicolon would start another rule.
_ADDRESS = re.compile(r"https?://[A-Za-z0-9.-]+(:\d{1,5})?(/[\w.~%@+/-]*)?", re.ASCII)


def read_runtime(given: str) -> str:
    """The choice as a site remembers it: "none", an address, an absolute path, or "" for the CDN.

    Raises UsageError for a bad address, or a folder that holds no runtime.
    """
    if given.strip().lower() in ("", NONE):
        return given.strip().lower()
    if "://" not in given:
        folder = user_path(given).resolve()
        runtime_files(folder)
        return str(folder)
    if not _ADDRESS.fullmatch(given) or urlsplit(given).path.endswith((".mjs", ".js")):
        raise UsageError(f"The runtime's address must be that of a folder, such as {CDN}, not {given!r}.")
    return f"{given.removesuffix('/')}/"


def runtime_folder(runtime: str | None) -> Path | None:
    """The folder that a remembered choice names, if it names one."""
    return Path(runtime) if runtime and runtime != NONE and "://" not in runtime else None


def runtime_address(runtime: str | None) -> str:
    """Where the page fetches it, from the site's top."""
    return f"{COPY}/" if runtime_folder(runtime) else runtime or CDN


def find_runtime(folder: Path, site: Path) -> dict[str, Path]:
    """The files of a remembered folder, or of the site's copy if that folder has since gone."""
    for each in (folder, site / COPY):
        with suppress(UsageError):
            return runtime_files(each)
    return runtime_files(folder)  # which says what is wrong


def runtime_files(folder: Path) -> dict[str, Path]:
    """By name, the files that the playground needs. Nothing else in the folder is ever published."""
    refusal = f"The runtime {folder} cannot be used"
    remedy = "`make runtime` builds one in .runtime."
    if not folder.is_dir():
        raise UsageError(f"{refusal}: there is no such folder. {remedy}")
    try:
        wheel = Path(json.loads((folder / LOCK).read_bytes())["packages"]["msgspec"]["file_name"]).name
    except (OSError, ValueError, LookupError, TypeError):
        raise UsageError(f"{refusal}: it has no {LOCK} that lists msgspec. {remedy}") from None
    files = {name: folder / name for name in (LOCK, *CORE, wheel)}
    for name, file in files.items():
        if not file.is_file():
            raise UsageError(f"{refusal}: it has no {name}. {remedy}")
    return files
