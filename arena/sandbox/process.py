"""The referee's side of one bot's process."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from os import read, write
from typing import TypeVar

from arena.sandbox import wire
from arena.sandbox.failures import BotFault as BotFault
from arena.sandbox.failures import SandboxError
from arena.sandbox.launch import Launcher
from arena.sandbox.limits import MAX_THREADS, Limits
from arena.sandbox.output import Output, is_backed_up, take_stack
from arena.sandbox.probe import is_visible, peak_address_space_mb, probe, queued_seconds
from arena.sandbox.wire import MAX_REPLY_BYTES, MOVE_OF_REPLY
from arena.sources.source import MAIN, Source

R = TypeVar("R", wire.Loaded, wire.Code, wire.Done)

_MEASURE_NS = 3_000_000


class PastDeadline(Exception):
    """A call was stopped at its watchdog's deadline, which is no fault. It had slept for so many seconds."""

    def __init__(self, slept: float) -> None:
        super().__init__(slept)
        self.slept = slept


class BotProcess:
    """Calls block until the bot answers or dies, so a `Watchdog` must be calling `enforce_limits`.

    After a `BotFault`, `alive` says whether the process can play on.
    """

    def __init__(self, launcher: Launcher, source: Source, limits: Limits, output: Output) -> None:
        self.alive = True
        self.used_ns = 0  # by the latest call
        self.peak_memory_mb = 0.0
        self._limits, self._locked, self._source, self._output = limits, launcher.locked, source, output
        self._main = MAIN
        started, preloading = time.monotonic(), launcher.preload_seconds
        self._child = launcher.start(source, limits)
        self._folder = self._child.files.folder
        self._requests, self._replies = self._child.requests, self._child.replies
        self._closing = threading.Lock()
        self._output_is_open = True
        self._drain = threading.Thread(target=self._read_output, args=(self._child.output,), daemon=True)
        self._drain.start()
        self._verdict: BotFault | PastDeadline | None = None  # why the watchdog killed it
        self._turn = 0  # odd while we wait for a reply
        self._sleepy_turn, self._slept = 0, 0.0
        self._importing = True
        self.allowed_ns = int(limits.import_time * 1e9)  # from its last reply to its next
        try:
            hello = wire.read_report(read(self._replies, MAX_REPLY_BYTES))
            if not isinstance(hello, wire.Hello) or hello.problem:
                problem = hello.problem if isinstance(hello, wire.Hello) else "it ended at once"
                raise SandboxError(f"a bot's process could not be set up ({problem})", "seccomp")
            if not is_visible(hello.pid):
                raise SandboxError("a bot's process is hidden in /proc, so it cannot be watched", "proc")
            self._pid, self._probe = hello.pid, probe(hello.pid)
            self._cpu_ns = self._probe.cpu_ns
            self._mark_ns = self._measured_ns = self._cpu_ns()
        except BaseException:
            self.close()
            raise
        # On the wall clock: what it waited for libraries, which is paid once, and what every start costs.
        self.preload_seconds = launcher.preload_seconds - preloading
        self.start_seconds = time.monotonic() - started - self.preload_seconds

    def _read_output(self, pipe: int) -> None:
        try:
            self._output.drain(pipe)
        finally:
            with self._closing:
                self._output_is_open = False
                os.close(pipe)

    def load(self, seed: int, main: str) -> wire.Loaded:
        """A WebAssembly source must be one that `wasm_compiling` made, as its code is run unchecked."""
        self._main, wasm_memory = main, self._limits.memory if self._source.is_wasm else 0
        try:
            loaded = self._report(
                wire.encode(wire.Load(seed, main, wasm_memory, self._child.compiled)), wire.Loaded
            )
        except BotFault:
            self.close()
            raise
        self._importing = False
        return loaded

    def compile(self) -> bytes:
        """Have the WebAssembly module compiled, and fetch the result in small parts."""
        code = bytearray()
        while True:
            reply = self._report(wire.encode(wire.Compile(len(code))), wire.Code)
            if reply.size > self._limits.memory << 20 or not reply.part:
                raise BotFault("memory", f"its compiled code does not fit in {self._limits.memory} MB")
            code += reply.part
            if len(code) >= reply.size:
                return bytes(code)

    def choose(self, request: bytes, legal: tuple[int, ...]) -> int:
        """An honest process reports an illegal move in words, so one that comes as a move is forged."""
        reply = self._exchange(request)
        move = MOVE_OF_REPLY.get(reply)
        if move is None or move not in legal:
            raise self._fault(reply)
        return move

    def game_over(self, request: bytes) -> None:
        self._report(request, wire.Done)

    def _report(self, request: bytes, expected: type[R]) -> R:
        reply = self._exchange(request)
        report = wire.read_report(reply)
        if not isinstance(report, expected):
            raise self._fault(reply)
        return report

    def _exchange(self, request: bytes) -> bytes:
        self._turn += 1
        try:
            sent = write(self._requests, request)
            while sent < len(request):
                sent += write(self._requests, request[sent:])
            reply = read(self._replies, MAX_REPLY_BYTES)
            now = self._cpu_ns()
        except OSError:
            return b""
        finally:
            self._turn += 1
        self.used_ns = now - self._mark_ns
        self._mark_ns = now
        if self.used_ns > self.allowed_ns:
            self._verdict = self._verdict or self._out_of_time(self.used_ns, waiting=True)
            return b""
        return reply

    def _fault(self, reply: bytes) -> BotFault:
        """Why the reply was not the one that we asked for."""
        report = wire.read_report(reply)
        if isinstance(report, wire.Failed) and report.kind != "memory":
            return BotFault(report.kind, report.message, report.traceback)
        lives_on = not reply and not self._verdict and self._lives_on()
        code = self.close()
        if isinstance(report, wire.Failed):
            message = f"ran out of its {self._limits.memory} MB of memory: {report.message}"
            return BotFault("memory", message, report.traceback)
        stack = take_stack(self._output, self._folder, self._source, self._main)
        if isinstance(self._verdict, PastDeadline):
            raise self._verdict
        if self._verdict:
            return BotFault(self._verdict.kind, self._verdict.message, stack)
        if reply:
            return BotFault("illegal", "wrote to the referee's pipe; a bot must only return its move")
        if code >= 0:
            return BotFault("crash", f"its process exited with status {code}")
        if lives_on and code == -signal.SIGKILL:
            return BotFault("crash", "closed its pipe to the referee")
        if self._locked and code == -signal.SIGKILL:
            raise SandboxError("a bot's process was killed from outside; the machine may be short of memory")
        return BotFault(
            "crash", f"its process was killed by signal {-code} ({signal.strsignal(-code)})", stack
        )

    def _lives_on(self) -> bool:
        """Its pipe has closed: has it only hung up, or is it dead or dying?"""
        with suppress(OSError):
            for _ in range(100):
                # A dying process gives up its memory before its pipes, and its threads soon after.
                if self._probe.memory_mb():
                    return True
                if self._probe.threads() <= 1:
                    return False
                time.sleep(0.01)
            return True
        return False

    def _out_of_time(self, used_ns: int, waiting: bool) -> BotFault:
        limits, used = self._limits, f"{used_ns / 1e9:.3g} s"
        if self._importing:
            return BotFault(
                "timeout",
                f"took more than {limits.import_time:g} s of CPU time to import: it had used {used}",
            )
        rule = f"its CPU time ({limits.move_time:g} s a move and a bank of {limits.time_bank:g} s a game)"
        where = "" if waiting else ", in a thread between its moves"
        return BotFault(
            "timeout", f"used up {rule}{where}: it took {used} with {self.allowed_ns / 1e9:.3g} s left"
        )

    def enforce_limits(self, elapsed: float, is_late: bool) -> None:
        """Kill the process if it is over a limit. This runs on the watchdog's thread."""
        with self._closing, suppress(OSError):
            if not self.alive:
                return
            if not self._verdict and (verdict := self._breach(elapsed)):
                self._verdict = verdict
                if verdict.kind == "timeout" and sys.platform != "win32":
                    os.kill(self._pid, signal.SIGUSR1)  # it prints its stack and dies, or is killed next time
                    return
            if is_late and not self._verdict:
                self._verdict = PastDeadline(0 if self._importing else self._slept)
            if self._verdict:
                self._child.kill()

    def _breach(self, elapsed: float) -> BotFault | None:
        # Read in this order, a reply that arrives meanwhile can only make the figure smaller.
        now, allowed, turn = self._cpu_ns(), self.allowed_ns, self._turn
        if (used := now - self._mark_ns) > allowed:
            return self._out_of_time(used, waiting=turn % 2 == 1)
        # Reading /proc for every bot at every tick would be dear, and threads and memory take time to get.
        if now - self._measured_ns > _MEASURE_NS or turn % 2:
            self._measured_ns = now
            if self._probe.threads() > MAX_THREADS:
                return BotFault("memory", f"ran more than {MAX_THREADS} threads")
            if not self._locked:
                memory_mb = self._probe.memory_mb()
                self.peak_memory_mb = max(self.peak_memory_mb, memory_mb)
                if memory_mb > self._limits.memory:
                    return BotFault("memory", f"used more than its {self._limits.memory} MB of memory")
        if turn != self._sleepy_turn:
            self._sleepy_turn, self._slept = turn, 0.0
        elif turn % 2 and self._is_idle():
            self._slept += elapsed
            most = self._limits.import_time if self._importing else self._limits.sleep_time
            if self._slept > most:
                doing = "finishing its import" if self._importing else "answering"
                return BotFault("timeout", f"slept or waited for {most:g} s without {doing}")
        return None

    def _is_idle(self) -> bool:
        """Asleep, and not because we are slow to read what it prints."""
        return self._probe.is_asleep() and not (self._output_is_open and is_backed_up(self._child.output))

    def queued_seconds(self) -> float:
        return queued_seconds(self._pid)

    def measure(self) -> None:
        """Bring `peak_memory_mb` up to date, as the limit counts it: address space, if it is locked."""
        # A WebAssembly bot reserves all that it may use, so only its pages in use tell anything.
        now = (
            peak_address_space_mb(self._pid)
            if self._locked and not self._source.is_wasm
            else self._probe.memory_mb()
        )
        self.peak_memory_mb = max(self.peak_memory_mb, now)

    def close(self) -> int:
        """Kill the process, giving its exit handlers no chance to hang, and return its exit code."""
        with self._closing:
            if not self.alive:
                return 0
            self.alive = False
        try:
            return self._child.reap()
        finally:
            os.close(self._requests)
            os.close(self._replies)
            self._drain.join(1)
            del self._child  # and with it a folder or a zygote that nothing else uses
