"""Reading one bot from a file, a folder, an archive or bytes, as people really send them."""

import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO

from arena.errors import UsageError
from arena.sources.layout import Layout, arrange
from arena.sources.names import clean_name
from arena.sources.source import MAIN, Entry, Source
from arena.sources.unpack import (
    ARCHIVES,
    MAX_PACKED_BYTES,
    OTHER_ARCHIVES,
    TOO_LARGE,
    read_archive,
    read_folder,
)

SUFFIXES = (".py", ".wasm", *ARCHIVES, ".py.txt", ".ipynb")
MAIN_NOTE = ".main"  # in a folder of ./bots: what the author called `bot.py`, which its pickles may name


class Refused(UsageError):
    """A path that cannot be taken as a bot."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} cannot be entered: {reason}.")
        self.reason = reason.encode(errors="replace").decode()  # it may quote a broken file name


def suffix_of(filename: str) -> str:
    """In lower case. It is empty unless the file is a form of bot, or some other archive."""
    return next((suffix for suffix in (*SUFFIXES, *OTHER_ARCHIVES) if filename.lower().endswith(suffix)), "")


def stem_of(filename: str) -> str:
    suffix = suffix_of(filename)
    return filename[: -len(suffix)] if suffix else filename.rpartition(".")[0]


def name_of(path: Path) -> str:
    name = os.path.basename(os.path.abspath(path))  # noqa: PTH100, PTH119 - `resolve` would follow a link
    return name if path.is_dir() else stem_of(name)


def read_bot(path: Path, name: str | None = None) -> Entry:
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    return make_entry(name_of(path) if name is None else name, path, lambda: _read_path(path))


def read_upload(filename: str, data: bytes, name: str | None = None) -> Entry:
    """A bot from the bytes of a file, in any form. Only the last part of `filename` counts."""
    filename = re.split(r"[/\\]", filename)[-1].strip()
    name = stem_of(filename) if name is None else name
    return make_entry(name, Path(filename), lambda: _read_file(io.BytesIO(data), filename))


def make_entry(name: str, path: Path, read: Callable[[], Layout]) -> Entry:
    """Any failure to read becomes a refusal of `path`."""
    try:
        files, main, is_plain = read()
        return Entry(clean_name(name), Source(files), main, path, is_plain)
    except Refused:
        raise
    except UsageError as error:
        raise Refused(path, str(error).rstrip(".")) from None
    except OSError as error:
        what = Path(error.filename).name if error.filename else "it"
        raise Refused(path, f"{what} cannot be read ({error.strerror})") from None


def _read_path(path: Path) -> Layout:
    if path.is_dir():
        layout = arrange(read_folder(path))
        return layout._replace(main=_noted_main(path) or MAIN) if layout.main == MAIN else layout
    if not path.is_file():
        raise UsageError("it is neither a file nor a folder")
    with path.open("rb") as file:
        return _read_file(file, path.name)


def _read_file(file: IO[bytes], filename: str) -> Layout:
    suffix = suffix_of(filename)
    if suffix in OTHER_ARCHIVES:
        raise UsageError(f"a {suffix} archive cannot be opened; send a .zip or a .tar.gz")
    if not suffix:
        raise UsageError(
            f"a bot is a .py file, a folder or a .zip; or else {', '.join(SUFFIXES[1:2] + SUFFIXES[3:])}"
        )
    if file.seek(0, os.SEEK_END) > MAX_PACKED_BYTES:
        raise UsageError(TOO_LARGE)
    file.seek(0)
    if suffix in ARCHIVES:
        layout = arrange(read_archive(file, filename))
        return layout._replace(is_plain=layout.is_plain and suffix == ".zip")
    layout = arrange({filename: file.read()})
    return layout._replace(main=filename) if suffix == ".py" else layout


def _noted_main(folder: Path) -> str | None:
    note = folder / MAIN_NOTE
    if note.is_symlink() or not note.is_file() or note.stat().st_size > 400:
        return None
    main = note.read_bytes().decode(errors="replace").strip()
    return main if main.isprintable() else None
