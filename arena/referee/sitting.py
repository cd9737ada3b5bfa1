"""A bot's run of games in one job: its process, its clock, and what happens after a fault."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter

from arena.engine.record import FaultKind
from arena.engine.state import State
from arena.sandbox import wire
from arena.sandbox.launch import Launcher
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.process import BotFault, BotProcess
from arena.sandbox.wasm_compiling import compiled
from arena.sandbox.watchdog import Watchdog
from arena.sandbox.wire import encode
from arena.sources.house import games_entered
from arena.sources.source import Source

_TRACEBACKS_KEPT = 5

# The faults that cost a bot its process, and so cost the tournament a wait and a new start.
_FATAL = {"timeout": "timed out", "crash": "crashed", "memory": "run out of memory"}
# A bot is stopped once it has had that many, in that share of its games so far. One that hangs in a tenth of
# its games is then stopped in one sitting of 2,000.
_STOP_AFTER, _STOP_AT_SHARE = 4, 0.75


@dataclass(frozen=True)
class Bot:
    """What a worker is told about a bot."""

    sha256: str
    main: str
    benched: bool = False
    hears_game_over: bool = True


@dataclass(frozen=True)
class WorkerContext:
    """What a worker lends to a task."""

    launcher: Launcher
    watchdog: Watchdog
    sources: Mapping[str, Source]
    tell: Callable[[object], None] = lambda news: None  # passes news of the task on, if anybody listens


class Sitting:
    """A `Player` whose bot runs in its own process, started when first needed and again after it dies."""

    def __init__(self, context: WorkerContext, bot: Bot, limits: Limits, import_seed: int) -> None:
        self.output = Output()
        self.hears_game_over = bot.hears_game_over
        self.game_over_fault: BotFault | None = None
        self.peak_memory_mb = 0.0
        self.import_seconds = 0.0
        self.start_seconds = 0.0  # on the wall clock, without the libraries that are imported only once
        self.waited = 0.0  # wall seconds that games have waited for it, asleep or not
        self._context, self._bot, self.limits, self._import_seed = context, bot, limits, import_seed
        self._move_time, self._move_ns = limits.move_time, int(limits.move_time * 1e9)
        self._process: BotProcess | None = None
        self._tracebacks: set[str] = set()
        self.forgive()
        self.begin(0, 0)

    @property
    def is_alive(self) -> bool:
        return bool(self._process and self._process.alive)

    def forgive(self) -> None:
        """Start again the count of faults that can stop the bot."""
        self._games = self._fatal_faults = 0
        self._stopped: tuple[FaultKind, str] | None = None

    def load(self) -> wire.Loaded:
        """Start a new process, and import the bot."""
        self.close()
        context, sha256 = self._context, self._bot.sha256
        source = context.sources[sha256]
        if source.is_wasm:
            source = compiled(sha256, source, context.launcher, context.watchdog, self.limits)
        process = BotProcess(context.launcher, source, self.limits, self.output)
        self._process = process
        context.watchdog.watch(process)
        began = perf_counter()
        loaded = process.load(self._import_seed, self._bot.main)
        self.start_seconds = process.start_seconds + perf_counter() - began
        self.import_seconds = process.used_ns / 1e9
        self.hears_game_over &= loaded.has_game_over
        return wire.Loaded(games_entered(source, loaded.games), loaded.has_game_over)

    def begin(self, seat: int, seed: int) -> None:
        self._seat, self._seed = seat, seed
        self._events_sent = 0
        self._bank_ns = int(self.limits.time_bank * 1e9)

    def choose(self, state: State) -> tuple[int, int]:
        seat, sent, process = self._seat, self._events_sent, self._process
        events = state.events[seat]
        view = state.build_view(seat, events[sent:], self._move_time, self._bank_ns / 1e9)
        asked = perf_counter()
        try:
            if sent and process:
                request = encode(view)
            else:
                process, request = self._ready(), encode(wire.Begin(self._seed, wire.embed(view)))
            self._events_sent = len(events)
            move = process.choose(request, state.legal)
        except BotFault as fault:
            raise self._noted(fault) from None
        finally:
            self.waited += perf_counter() - asked
        used = process.used_ns
        if used > self._move_ns:
            self._bank_ns -= used - self._move_ns
            process.allowed_ns = self._move_ns + self._bank_ns
        return move, used // 1000

    def _ready(self) -> BotProcess:
        # `Fault.is_absence` knows these two messages by their first words.
        if self._bot.benched:
            raise BotFault("timeout", "benched: it timed out in all of its trial games")
        if self._stopped:
            raise BotFault(*self._stopped)
        self._games += 1
        if not self.is_alive:
            self.load()
        assert self._process
        self._process.allowed_ns = self._move_ns + self._bank_ns
        return self._process

    def _noted(self, fault: BotFault) -> BotFault:
        if fault.kind in _FATAL and not (self._stopped or self._bot.benched):
            self._fatal_faults += 1
            fatal, games = self._fatal_faults, self._games
            if fatal >= _STOP_AFTER and fatal >= _STOP_AT_SHARE * games:
                why = f"it had {_FATAL[fault.kind]} in {fatal} of its {games} games in this sitting"
                self._stopped = fault.kind, f"forfeited: {why}"
        # A bot that fails in every game must not fill the database with one traceback.
        if fault.traceback in self._tracebacks or len(self._tracebacks) >= _TRACEBACKS_KEPT:
            fault.traceback = ""
        elif fault.traceback:
            self._tracebacks.add(fault.traceback)
        return fault

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        process = self._process
        if not (self.hears_game_over and self._events_sent and process and process.alive):
            return
        view = state.build_view(self._seat, state.events[self._seat][self._events_sent :], 0.0, 0.0)
        asked = perf_counter()
        try:
            process.game_over(encode(wire.End(wire.embed(view), state.scores, places, faulted)))
        except BotFault as fault:
            self.game_over_fault = BotFault(fault.kind, fault.message, fault.traceback)
            note = f"game_over failed ({fault.kind}): {fault.message}"
            if fault.kind == "timeout":
                # It costs the bot nothing, so it could otherwise stall every game.
                self.hears_game_over = False
                note += "; it will not be called again"
            self.output.add(f"{note}\n{fault.traceback}".encode())
        self.waited += perf_counter() - asked

    def queued_seconds(self) -> float:
        """How long its process and this thread have waited for a core so far."""
        return self._process.queued_seconds() if self._process else 0.0

    def measure(self) -> None:
        """Bring `peak_memory_mb` up to date."""
        if self._process:
            if self._process.alive:
                with suppress(OSError):
                    self._process.measure()
            self.peak_memory_mb = max(self.peak_memory_mb, self._process.peak_memory_mb)

    def close(self) -> None:
        if self._process:
            self._process.close()
