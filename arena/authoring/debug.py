"""Running a bot in this process, on the views of a recorded game."""

import sys
import tempfile
from bdb import BdbQuit
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from arena.engine.record import Exported, seat_names, views
from arena.engine.state import as_integer
from arena.engine.view import View
from arena.errors import UsageError
from arena.roster.find import find_bot, name_key
from arena.roster.source import MAIN, Entry
from arena.sandbox.mistakes import explain, illegal_move
from arena.sandbox.module import BotModule, import_bot
from arena.sandbox.seeding import Seeder
from arena.store.database import reading
from arena.store.tournaments import find_entrant, find_tournament, read_source

Say = Callable[[str], None]


def debug_bot(record: Exported, bot: str, seat: int | None, db: Path | None, say: Say) -> bool:
    """False if the bot fails. `db` is where the game came from, unless that was an export."""
    entry, origin = _source(record, bot, db)
    seat = _seat_of(record, entry.name) if seat is None else seat
    say(f"Running {origin} (sha256 {entry.source.sha256[:12]}) in seat {seat}, with no sandbox.")
    if db and record["seats"][seat] is not None:
        is_same = _stored(record, record["seats"][seat], db).source.sha256 == entry.source.sha256
        say(f"This is {'' if is_same else 'not '}the source that played this seat.")

    sys.dont_write_bytecode = True
    seeder = Seeder()
    with _on_disk(entry) as file, chdir(file.parent):
        view = None
        try:
            seeder.seed(0)
            module = import_bot(file)
            seeder.seed(dict(enumerate(record.get("seeds", ()))).get(seat, 0))
            moves = [(at, move["move"]) for at, move in enumerate(record["moves"]) if move["seat"] == seat]
            for view, (at, played) in zip(views(record, seat), moves, strict=False):
                if not _try_move(module, view, at, played, record, say):
                    return False
        except BdbQuit:
            return True
        except (Exception, SystemExit) as error:
            failure = explain(error, file.parent, entry.main)
            say(f"It was given this view:\n{view!r}" if view else "It could not be loaded.")
            say(failure.traceback.rstrip() or failure.message)
            return False
    return True


def _try_move(module: BotModule, view: View, at: int, played: int, record: Exported, say: Say) -> bool:
    value = module.choose(view)
    if as_integer(value) not in view.legal:
        say(f"It was given this view:\n{view!r}\nMove {at}: it {illegal_move(value, view.legal).message}.")
        return False
    fault = next((fault for fault in record["faults"] if fault["at"] == at), None)
    if fault:
        then = f"in the game it faulted ({fault['kind']}: {fault['message']})"
    else:
        then = "as in the game" if value == played else f"but the game has {played}"
    say(f"Move {at} ({view.phase}, from {', '.join(map(str, view.legal))}): it chose {value}, {then}.")
    return True


def _source(record: Exported, bot: str, db: Path | None) -> tuple[Entry, str]:
    """The bot on disk if there is one, since that is what its author edits, or else the stored one."""
    try:
        entry = find_bot(bot)
        return entry, str(entry.path)
    except UsageError:
        if not db or name_key(bot) not in [name_key(name) for name in record["seats"] if name]:
            raise
    return _stored(record, bot, db), f"the source of {bot} that is stored in {db}"


def _stored(record: Exported, name: str, db: Path) -> Entry:
    with reading(db) as database:
        entrant = find_entrant(find_tournament(database, record["tournament"]), name)
        return Entry(entrant.name, read_source(database, entrant.sha256 or ""), entrant.main, db)


def _seat_of(record: Exported, name: str) -> int:
    seats = record["seats"]
    for seat, seated in enumerate(seats):
        if seated and name_key(seated) == name_key(name):
            return seat
    listed = ", ".join(f"{seat} {seated}" for seat, seated in enumerate(seat_names(seats)))
    raise UsageError(f"No bot called {name!r} played game {record['id']}. Choose a --seat: {listed}.")


@contextmanager
def _on_disk(entry: Entry) -> Iterator[Path]:
    """The author's own file where possible, so that an editor's breakpoints work."""
    own = entry.path / MAIN if entry.path.is_dir() else entry.path
    if own.suffix.lower() == ".py" and own.is_file() and own.read_bytes() == entry.source.files[MAIN]:
        yield own.resolve()
        return
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        entry.source.write_to(Path(folder, "bot"))
        yield Path(folder, "bot", MAIN).resolve()
