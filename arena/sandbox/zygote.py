"""The clean helpers that bots' processes are forked from. None imports a bot, or holds a secret.

They form a tree. The root has imported only the rules. A helper that is asked for more libraries forks one
that imports the next of them, and passes the request on, so each is imported once and its memory is shared.
The last forks a *zygote*, which takes over the asker's socket and forks bots for it alone.

Each ends when its socket closes, however the other side ended.
"""

import gc
import json
import os
import select
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from arena.sandbox import child, preloading
from arena.sandbox.failures import SandboxError
from arena.sandbox.forking import fork_bots
from arena.sandbox.lockdown import Lockdown
from arena.sandbox.turns import wait_for_turns

_MESSAGE_BYTES = 1 << 16
_IMPORT_SECONDS = 300  # on the wall clock, for one level
_IDLE_SECONDS = 300  # after which libraries that no zygote uses are given up


def main(temp: str) -> NoReturn:
    line = socket.socket(fileno=os.dup(0))
    server = child.Server()
    _keep_priority()
    wait_for_turns()
    try:
        lockdown = Lockdown()
        lockdown.confine_helpers(temp)
    except SandboxError as error:
        _refuse(line, error)
    preloading.adapt_libraries()
    with Path(os.devnull).open("r+b") as nothing:
        for stream in (0, 1, 2):
            os.dup2(nothing.fileno(), stream)
    _Helper(line, lockdown, server).serve(is_root=True)


def _keep_priority() -> None:
    """Linux may share the cores by session. Ours is new, so a lower priority must be set for it too."""
    if nice := os.nice(0):
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(nice))


def _refuse(line: socket.socket, error: SandboxError) -> NoReturn:
    """Answer every request with why it cannot be met."""
    while asker := _next_request(line)[1]:
        with asker, suppress(OSError):
            asker.send(json.dumps({"problem": str(error)[:1000], "cause": error.cause}).encode())
    os._exit(0)


def _next_request(line: socket.socket) -> tuple[list[list[str]], socket.socket | None]:
    """The levels of libraries that are wanted, and the asker's socket, which is None at the end."""
    message, sockets, _, _ = socket.recv_fds(line, _MESSAGE_BYTES, 1)
    return (json.loads(message), socket.socket(fileno=sockets[0])) if message else ([], None)


class _Helper:
    def __init__(self, line: socket.socket, lockdown: Lockdown, server: child.Server) -> None:
        self._line, self._lockdown, self._server = line, lockdown, server
        self._branches: dict[tuple[str, ...], socket.socket] = {}  # by what they add

    def serve(self, is_root: bool = False) -> NoReturn:
        gc.freeze()  # or each child's collector would copy every page
        waiting = select.poll()
        waiting.register(self._line, select.POLLIN)
        while True:
            is_asked = waiting.poll(_IDLE_SECONDS * 1000)
            if not _reap_children(os.WNOHANG) and not is_asked and not is_root:
                break
            if is_asked:
                levels, asker = _next_request(self._line)
                if not asker:
                    break
                with asker:
                    self._answer(levels, asker)
        self._close_lines()
        _reap_children(0)  # so that their CPU time counts as the command's
        os._exit(0)

    def _answer(self, levels: list[list[str]], asker: socket.socket) -> None:
        if not levels:
            preloading.use_huge_pages()
            self._fork(lambda: fork_bots(asker, self._lockdown, self._server))
            return
        level, rest = tuple(levels[0]), json.dumps(levels[1:]).encode()
        if level in self._branches:
            with suppress(OSError):
                socket.send_fds(self._branches[level], [rest], [asker.fileno()])
                return
            self._branches.pop(level).close()
        self._branches[level], theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            socket.send_fds(self._branches[level], [rest], [asker.fileno()])
            self._fork(lambda: self._branch(theirs, level), unwanted=asker)

    def _branch(self, line: socket.socket, modules: tuple[str, ...]) -> NoReturn:
        signal.alarm(_IMPORT_SECONDS)
        problem = preloading.preload(modules)
        signal.alarm(0)
        if problem:
            _refuse(line, SandboxError(problem, "library"))
        _Helper(line, self._lockdown, self._server).serve()

    def _fork(self, work: Callable[[], object], unwanted: socket.socket | None = None) -> None:
        if os.fork():
            return
        try:
            self._close_lines()
            if unwanted:
                unwanted.close()
            work()
        finally:
            os._exit(0)

    def _close_lines(self) -> None:
        for line in (self._line, *self._branches.values()):
            line.close()


def _reap_children(options: int) -> bool:
    """Are any left?"""
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass
        return True
    return False
