"""Reading a bot's code ahead of its sittings: which libraries it uses, and its compiled modules.

Python's parser is no place for a stranger's text, so this runs in a locked process. None of the code is run.
"""

import marshal
import os
import signal
import warnings
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, NoReturn

from arena.sandbox import wire
from arena.sandbox.imports import read_imports

_CPU_SECONDS = 20
_CODE_BYTES = 1 << 20


def survey(folder: Path, request: wire.Survey, replies: int) -> NoReturn:
    """Send a `wire.Surveyed`, and end the process. It sends nothing if the code is too much for it."""
    try:
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
        names, modules = read_imports(request.paths, lambda path: (folder / path).read_bytes())
        used = sorted(name for name in names if name.partition(".")[0] in request.libraries)
        compiled = marshal.dumps(
            {str(folder / path): code for path in modules if (code := _compile(folder / path))}
        )
        with os.fdopen(replies, "wb") as pipe:
            pipe.write(wire.encode(wire.Surveyed(used, compiled if len(compiled) <= _CODE_BYTES else b"")))
    finally:
        os._exit(0)


def _compile(file: Path) -> object:
    """None if it has an error or a warning, which the bot's own import should show."""
    try:
        with warnings.catch_warnings(record=True, action="always") as warned:
            code = compile(file.read_bytes(), file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return None if warned else code


def use_compiled(compiled: bytes) -> None:
    """In a bot's process, import its modules from what a survey made. Compiling is most of a start's cost."""
    known = marshal.loads(compiled)
    usual: Callable[..., Any] = SourceFileLoader.source_to_code

    def source_to_code(loader: SourceFileLoader, data: Any, path: Any, *more: Any, **options: Any) -> Any:
        return known.pop(path, None) or usual(loader, data, path, *more, **options)

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment]
