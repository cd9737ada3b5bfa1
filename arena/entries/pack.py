"""A bot as one file, to be sent somewhere."""

import io
import zipfile
from pathlib import PurePosixPath

from arena.sources.source import MAIN, Source


def packed(source: Source, main: str) -> tuple[str, bytes]:
    """A suffix and a content that read back as the same bot. `main` is what its author calls `bot.py`."""
    if list(source.files) == [source.main_file]:
        return PurePosixPath(source.main_file).suffix, source.files[source.main_file]
    # A lone module keeps its author's name for it, which a pickle may hold.
    modules = [name for name in source.files if name.endswith(".py") and "/" not in name]
    names = {MAIN: main} if modules == [MAIN] and main.endswith(".py") else {}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writer:
        for name, content in source.files.items():
            writer.writestr(names.get(name, name), content)
    return ".zip", archive.getvalue()
