"""A zygote: the helper that forks bots' processes for one launcher.

After a fork, every page that either side writes to is copied, and that is most of what a start costs. Python
writes to whatever it touches, so this does as little as it can, and does it ahead where it can.
"""

import ctypes
import json
import marshal
import os
import signal
import socket
import struct
from contextlib import suppress

from arena.sandbox import preloading, wire
from arena.sandbox.child import Server
from arena.sandbox.lockdown import Lockdown

_REQUESTS, _REPLIES = 3, 4
_PIPES = struct.Struct("3i")
_SIGKILL = int(signal.SIGKILL)

# `os.fork` also runs every module's handlers, which mend what other threads held. Here there are none.
_fork = ctypes.PyDLL(None, use_errno=True).fork


def fork_bots(line: socket.socket, lockdown: Lockdown, server: Server) -> None:
    """Serve `arena.sandbox.helpers.Zygote` until it hangs up, and then kill the bots."""
    bots: set[int] = set()
    zygote, pinned, last_file = os.getpid(), None, max(preloading.open_files())
    room = socket.CMSG_SPACE(_PIPES.size)
    try:
        greeting = {"read_only": lockdown.read_only, "memory_mb": preloading.address_space_mb()}
        lockdown.confine_zygote()
        line.send(json.dumps(greeting).encode())
        while True:
            message, attached, _, _ = line.recvmsg(8192, room)
            if not message:
                return
            request = marshal.loads(message)
            if not attached:
                bots.remove(request)
                line.send(b"%d" % _reap(request))
                continue
            (folder, memory_mb, cores), pipes = request, _PIPES.unpack(attached[0][2])
            if cores != pinned:
                with suppress(OSError):
                    os.sched_setaffinity(0, pinned := cores)
            ruleset = lockdown.ruleset_for(folder)
            last_file = max(last_file, ruleset, *pipes)
            pid = _fork()
            if not pid:
                try:
                    _lock(lockdown, folder, ruleset, memory_mb, zygote, pipes, last_file)
                    server.serve(_REQUESTS, _REPLIES, folder)
                finally:
                    os._exit(1)
            if pid < 0:
                return
            bots.add(pid)
            for pipe in pipes:
                os.close(pipe)
            line.send(b"%d" % pid)
    finally:
        for pid in bots:
            _reap(pid)


def _reap(pid: int) -> int:
    os.kill(pid, _SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _lock(
    lockdown: Lockdown,
    folder: str,
    ruleset: int,
    memory_mb: int,
    zygote: int,
    pipes: tuple[int, ...],
    last_file: int,
) -> None:
    requests, replies, output = pipes
    try:
        os.chdir(folder)
        lockdown.confine_bot(ruleset, memory_mb, zygote)
    except Exception as error:
        os.write(replies, wire.encode(wire.Hello(0, f"{type(error).__name__}: {error}")))
        raise
    # Standard input is already empty. The pipes' numbers ascend from 3, so none is overwritten too soon.
    for source, target in ((output, 1), (output, 2), (requests, _REQUESTS), (replies, _REPLIES)):
        os.dup2(source, target)
    os.closerange(_REPLIES + 1, last_file + 1)
    preloading.yield_to_own_modules(folder)
