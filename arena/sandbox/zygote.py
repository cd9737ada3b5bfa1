"""The clean helper that forks bots' processes. It never imports a bot, and it holds no secret.

It talks to its launcher over the socket on its standard input. When that closes, however the launcher
ended, it kills the bots and removes their snapshots.
"""

import gc
import json
import os
import shutil
import signal
import socket
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from arena.sandbox import child, wire

if TYPE_CHECKING:
    from arena.sandbox.lockdown import Lockdown

_REQUESTS, _REPLIES = 3, 4


def main(temp: str, *preload: str) -> NoReturn:
    control = socket.socket(fileno=os.dup(0))
    try:
        from arena.sandbox.lockdown import Lockdown, remount_read_only

        lockdown = Lockdown()
    except Exception as error:
        control.send(json.dumps({"problem": f"Landlock or seccomp is not available: {error}"}).encode())
        os._exit(1)
    for name in ("arena.games.pili.sample", *preload):
        import_module(name)

    # Opened before the remount, so that it stays writable.
    temp_fd = os.open(temp, os.O_RDONLY | os.O_DIRECTORY)
    home = Path(tempfile.mkdtemp(prefix="arena-", dir=temp))
    bots: set[int] = set()
    try:
        control.send(json.dumps({"home": str(home), "read_only": remount_read_only()}).encode())
        gc.freeze()  # or each child's collector would copy every page
        _serve(control, lockdown, bots)
    finally:
        for pid in bots:
            _reap(pid)
        shutil.rmtree(home.name, dir_fd=temp_fd, ignore_errors=True)
        os._exit(0)


def _serve(control: socket.socket, lockdown: "Lockdown", bots: set[int]) -> None:
    while True:
        message, pipes, _, _ = socket.recv_fds(control, 8192, 3)
        if not message:
            return
        request = json.loads(message)
        if "reap" in request:
            bots.remove(request["reap"])
            answer = _reap(request["reap"])
        else:
            answer = os.fork()
            if not answer:
                _become_bot(lockdown, pipes, Path(request["folder"]), request["memory"], request["cores"])
            bots.add(answer)
            for pipe in pipes:
                os.close(pipe)
        control.send(b"%d" % answer)


def _reap(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _become_bot(
    lockdown: "Lockdown", pipes: list[int], folder: Path, memory: int, cores: list[int]
) -> NoReturn:
    try:
        requests, replies, output = pipes
        nothing = os.open(os.devnull, os.O_RDONLY)
        # The sources are all above 4, as the zygote holds those five, so none is overwritten.
        for target, source in enumerate((nothing, output, output, requests, replies)):
            os.dup2(source, target)
        os.closerange(_REPLIES + 1, max(nothing, *pipes) + 1)
        try:
            with suppress(OSError):
                os.sched_setaffinity(0, cores)
            os.chdir(folder)
            lockdown.apply(folder, memory)
        except Exception as error:
            os.write(_REPLIES, wire.encode(wire.Hello(0, f"{type(error).__name__}: {error}")))
        else:
            child.serve(_REQUESTS, _REPLIES, folder)
    finally:
        os._exit(1)
