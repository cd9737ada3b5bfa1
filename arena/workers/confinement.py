"""What workers need before they run bots: a decision on the sandbox, and the bots' sources."""

from collections.abc import Callable, Iterable
from pathlib import Path

from arena.errors import ArenaError
from arena.sandbox.doctor import why_unavailable
from arena.sandbox.paths import refuse_readable
from arena.sources.house import STAND_IN, house_entry, house_name
from arena.sources.source import Entry, Source


def require_sandbox(
    wanted: bool, entries: Iterable[Entry], note: Callable[[str], None], *private: Path
) -> bool:
    """Whether the bots will run sandboxed. Only house bots and WebAssembly may go without, unasked.

    It refuses if they could read each other, or one of the `private` paths.
    """
    strangers = [entry for entry in entries if not house_name(entry.source)]
    if not wanted:
        note("The sandbox is off: the bots can do anything that you can.")
        return False
    problem = why_unavailable()
    if problem is None:
        refuse_readable([*private, *(entry.path for entry in strangers)])
        return True
    if not strangers:
        note(f"Running the house bots without the sandbox: {problem}.")
        return False
    if all(entry.source.is_wasm for entry in strangers):
        note(f"Wasmtime alone confines the WebAssembly bots: {problem}.")
        return False
    raise ArenaError(
        f"This machine cannot sandbox bots: {problem}. If you trust them, add --no-sandbox."
        " `arena doctor` says more."
    )


def sources_of(entries: Iterable[Entry]) -> dict[str, Source]:
    """By hash, with the stand-in's."""
    return {entry.source.sha256: entry.source for entry in (*entries, house_entry(STAND_IN))}
