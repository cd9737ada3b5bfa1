"""Locking a process down on Linux: Landlock, rlimits, capabilities and seccomp."""

import ctypes
import os
import resource
import signal
import struct
from pathlib import Path

from py_landlock import AccessFs, Landlock

from arena.sandbox.limits import MAX_OPEN_FILES
from arena.sandbox.paths import readable
from arena.sandbox.syscalls import PID_PLACEHOLDER, compile_filter

_libc = ctypes.CDLL(None, use_errno=True)

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 4, 22, 2
_CAPABILITY_VERSION_3 = 0x20080522
_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_SYS_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _MOUNT_ATTR_RDONLY, _MS_SLAVE = 442, -100, 0x8000, 1, 1 << 19


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


def _check(result: int, what: str) -> None:
    if result:
        raise OSError(f"{what} failed: {os.strerror(ctypes.get_errno())}")


def _prctl(what: str, option: int, first: int, second: int = 0) -> None:
    _check(_libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))), what)


class Lockdown:
    """Prepared once in the zygote, so that each bot's process has little left to do."""

    def __init__(self) -> None:
        self._zygote = os.getpid()
        self._filter = compile_filter()
        self._landlock = Landlock(strict=False)
        for path in [*readable(), Path("/dev/urandom")]:
            access = AccessFs.READ_FILE | AccessFs.READ_DIR if path.is_dir() else AccessFs.READ_FILE
            self._landlock.add_path_rule(path, access=access)
        self._landlock.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)

    def apply(self, folder: Path, memory_mb: int) -> None:
        """Lock this process, which must have one thread, for good."""
        self._landlock.allow_read(folder).apply()
        for limit, value in (
            (resource.RLIMIT_AS, memory_mb << 20),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
            (resource.RLIMIT_FSIZE, 0),
            (resource.RLIMIT_CORE, 0),
        ):
            ceiling = resource.getrlimit(limit)[1]
            allowed = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
            resource.setrlimit(limit, (allowed, allowed))
        _check(_libc.capset(struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)), "dropping capabilities")
        # A crash reporter would write a core dump whatever the rlimit says.
        _prctl("turning off core dumps", _PR_SET_DUMPABLE, 0)
        _prctl("asking to die with the parent", _PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != self._zygote:
            os._exit(1)
        code = self._filter.replace(struct.pack("I", PID_PLACEHOLDER), struct.pack("I", os.getpid()))
        program = _Program(len(code) // 8, code)
        _prctl("seccomp", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))


def remount_read_only() -> bool:
    """Give this process and its children a read-only view of every file system, where the kernel allows.

    Reading a file then leaves its access time alone, so sittings cannot signal through shared libraries.
    """
    if _libc.unshare(_CLONE_NEWNS) and _libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS):
        return False
    attributes = struct.pack("4Q", _MOUNT_ATTR_RDONLY, 0, _MS_SLAVE, 0)
    call, at, flags, size = map(
        ctypes.c_long, (_SYS_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, len(attributes))
    )
    return not _libc.syscall(call, at, b"/", flags, attributes, size)
