"""Running a bot in this process, on the views of a recorded game."""

import io
import sys
from bdb import BdbQuit
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, TextIO

from arena.engine.record import Exported, seat_names, views
from arena.engine.registry import find_game
from arena.engine.state import View, as_integer
from arena.errors import ArenaError, UsageError
from arena.local.loading import LocalBot, seeded
from arena.results.exports import seat_of
from arena.results.logs import seated_entrants
from arena.sandbox.mistakes import explain, illegal_move
from arena.sources.find import find_bot
from arena.sources.house import HOUSE
from arena.sources.names import name_key, split_version
from arena.sources.source import Entry, Source
from arena.store.database import reading
from arena.store.tournaments import find_tournament, read_source
from arena.store.versions import version_lookup
from arena.text import counted, listed

Say = Callable[[str], None]

_EDITED = 0.8  # the share of its lines that an edited bot has in common with the one that played


class Debugging:
    """One bot on one game. `db` holds the versions, and also the game if it `is_stored`."""

    def __init__(
        self, record: Exported, bot: str, seat: int | None, db: Path, is_stored: bool, move: int | None = None
    ) -> None:
        """With a `move`, that is the only one to be shown, and the last to be asked for."""
        if seat is not None and as_integer(seat) not in range(len(record["seats"])):
            raise UsageError(
                f"Game {record['id']} has seats 0 to {len(record['seats']) - 1}, and no seat {seat}."
            )
        self._record = record
        self._played = _stored_entries(record, db) if is_stored else {}
        self._entry, self._origin = self._find(bot, db)
        self.seat = self._find_seat() if seat is None else seat
        turns = [at for at, made in enumerate(record["moves"]) if made["seat"] == self.seat]
        self._turns, self._only = list(zip(turns, views(record, self.seat), strict=False)), move
        if move is not None:
            self._check_move(move)
        self.notes: dict[int, str] = {}  # for a page: what the bot printed and chose, by move

    def _find(self, bot: str, db: Path) -> tuple[Entry, str]:
        """The bot on disk if there is one, since that is what its author edits, or else the stored one."""
        try:
            entry = find_bot(bot, version_lookup(db))
            return entry, str(entry.path)
        except UsageError:
            for entry in self._played.values():
                if name_key(entry.name) == name_key(bot):
                    return entry, f"the source of {bot} that is stored in {db}"
            raise

    def _find_seat(self) -> int:
        """By its name, or else by its source, as a bot may have been entered under another."""
        entry, seats = self._entry, self._record["seats"]
        author, _ = split_version(entry.name) or (entry.name, 0)
        for name in (str(entry.path), entry.name, author):  # a duel calls namesakes by their paths
            if (seat := seat_of(self._record, name)) is not None:
                return seat
        sources = self._played or _entered(seats)
        likeness = {seat: _likeness(entry.source, other.source) for seat, other in sources.items()}
        best = max([*likeness.values(), _EDITED])
        if len(found := [seat for seat in likeness if likeness[seat] == best]) == 1:
            return found[0]
        choices = ", ".join(f"{seat} {seated}" for seat, seated in enumerate(seat_names(seats)))
        raise UsageError(
            f"No bot called {entry.name!r} played game {self._record['id']}. Choose a --seat: {choices}."
        )

    def _check_move(self, move: int) -> None:
        turns = [at for at, _ in self._turns]
        if (wanted := as_integer(move)) not in turns:
            nearest = sorted(sorted(turns, key=lambda at: abs(at - (wanted or 0)))[:3])
            hint = f" Its nearest are {listed(list(map(str, nearest)))}." * bool(turns)
            raise UsageError(
                f"Seat {self.seat} was not asked for move {move} of game {self._record['id']}.{hint}"
            )

    def run(self, say: Say, *, differences: bool, keep_output: bool) -> dict[str, Any]:
        entry, record, seat = self._entry, self._record, self.seat
        whose = seat_names(record["seats"])[seat]
        where = f"seat {seat}" + f" ({whose})" * (whose != entry.name)
        say(f"Running {self._origin} (sha256 {entry.source.sha256[:12]}) in {where}, with no sandbox.")
        if seat in self._played:
            is_same = self._played[seat].source.sha256 == entry.source.sha256
            say(f"This is {'' if is_same else 'not '}the source that played this seat.")

        moves: list[dict[str, Any]] = []
        failure = self._play(moves, say, differences, keep_output)
        changed = [move for move in moves if move["move"] != move["played"]]
        if failure:
            say(failure)
        elif differences:
            say(f"It would change {len(changed)} of its {counted(len(moves), 'move')}.")
        return {
            "ok": not failure,
            "seat": seat,
            "moves": changed if differences else moves,
            "failure": failure,
        }

    def _play(
        self, moves: list[dict[str, Any]], say: Say, differences: bool, keep_output: bool
    ) -> str | None:
        """Add to `moves`, and return the bot's failure in words, if it fails."""
        record, bot = self._record, LocalBot(self._entry)
        seed = dict(enumerate(record.get("seeds", ()))).get(self.seat, 0)
        with seeded(0) as seeder:
            try:
                bot.load()
            except BdbQuit:
                return None
            except (Exception, SystemExit) as error:
                return f"It could not be loaded.\n{_explained(error, bot)}"
            seeder.seed(seed)
            bot.begin(seed)
            for at, view in self._turns:
                printed, is_shown = io.StringIO(), self._only in (None, at)
                if at == self._only:
                    say(f"At move {at} it is given this view:\n{view!r}")
                hearing = _copied_to(printed) if keep_output else nullcontext()
                try:
                    with hearing if is_shown else _hushed(printed):
                        value = bot.choose(view)
                except BdbQuit:
                    return None
                except (Exception, SystemExit) as error:
                    problem = _explained(error, bot)
                else:
                    problem = ""
                    if as_integer(value) not in view.legal:
                        problem = f"Move {at}: it {illegal_move(value, view.legal).message}."
                if problem:
                    self.notes[at] = printed.getvalue() + problem
                    return problem if at == self._only else f"It was given this view:\n{view!r}\n{problem}"
                line, differs = self._compare(view, at, int(value))
                self.notes[at] = printed.getvalue() + line * (differs or not differences)
                if is_shown:
                    played = record["moves"][at]["move"]
                    moves.append({"at": at, "phase": view.phase, "move": int(value), "played": played})
                    if differs or not differences:
                        say(line)
                if at == self._only:
                    break
        return None

    def _compare(self, view: View, at: int, move: int) -> tuple[str, bool]:
        """The move in words, and whether it differs from the game's."""
        record, presenter = self._record, find_game(view.game).presenter
        played = record["moves"][at]["move"]
        fault = next((fault for fault in record["faults"] if fault["at"] == at), None)
        if fault:
            then = f"in the game it faulted ({fault['kind']}: {fault['message']})"
        elif move == played:
            then = "as in the game"
        else:
            then = f"but the game has {presenter.move_name(view.phase, played)}"
        legal = [presenter.move_name(view.phase, each) for each in view.legal]
        offered = f"{legal[0]} to {legal[-1]}" if len(legal) > 20 else ", ".join(legal)
        chosen = presenter.move_name(view.phase, move)
        line = f"Move {at} ({view.phase}, from {offered}): it chose {chosen}, {then}."
        return line, bool(fault) or move != played


def _explained(error: BaseException, bot: LocalBot) -> str:
    failure = explain(error, bot.folder, bot.entry.main)
    return failure.traceback.rstrip() or failure.message


def _stored_entries(record: Exported, db: Path) -> dict[int, Entry]:
    """By seat."""
    with reading(db) as database:
        seated = seated_entrants(database, find_tournament(database, record["tournament"]), record["id"])
        return {
            seat: Entry(entrant.name, read_source(database, entrant.sha256 or ""), entrant.main, db)
            for seat, entrant in seated.items()
        }


def _entered(seats: list[str | None]) -> dict[int, Entry]:
    """An export has no sources, but ./bots may have the bots that it names."""
    found = {}
    for seat, name in enumerate(seats):
        with suppress(ArenaError, OSError, ValueError):
            if name and name not in HOUSE and Path(name).name == name:
                found[seat] = find_bot(name)
    return found


def _likeness(ours: Source, theirs: Source) -> float:
    """From 0 to 1, which only the very same source gets."""
    if ours.sha256 == theirs.sha256:
        return 1.0
    if ours.is_wasm or theirs.is_wasm:
        return 0.0
    first, second = (source.files[source.main_file].splitlines()[:5000] for source in (ours, theirs))
    return min(SequenceMatcher(None, first, second).ratio(), 0.999)


class _Tee:
    def __init__(self, stream: TextIO, copy: TextIO) -> None:
        self._stream, self._copy = stream, copy

    def write(self, text: str) -> int:
        self._copy.write(text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def _copied_to(copy: TextIO) -> Iterator[None]:
    out: Any = _Tee(sys.stdout, copy)
    err: Any = _Tee(sys.stderr, copy)
    with redirect_stdout(out), redirect_stderr(err):
        yield


@contextmanager
def _hushed(copy: TextIO) -> Iterator[None]:
    """Send all output to `copy` alone, and pass over `breakpoint()`."""
    hook, sys.breakpointhook = sys.breakpointhook, lambda *args, **options: None
    try:
        with redirect_stdout(copy), redirect_stderr(copy):
            yield
    finally:
        sys.breakpointhook = hook
