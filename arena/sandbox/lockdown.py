"""Locking a process down on Linux: Landlock, rlimits, capabilities and seccomp."""

import ctypes
import ctypes.util
import os
import re
import resource
import signal
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.sandbox.failures import SandboxError
from arena.sandbox.limits import MAX_OPEN_FILES
from arena.sandbox.paths import readable

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _syscall = _libc["prctl"], _libc["syscall"]
_prctl.argtypes, _syscall.argtypes = [ctypes.c_ulong] * 5, [ctypes.c_long] * 3

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522
_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_SYS_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _MOUNT_ATTR_RDONLY, _MS_SLAVE = 442, -100, 0x8000, 1, 1 << 19
_SYS_LANDLOCK_RESTRICT_SELF, _SIGKILL = 446, int(signal.SIGKILL)
_O_PATH = 0o10000000  # some builds of Python lack the name

_ARCHITECTURES = ("x86_64", "aarch64")
_SHARED_OBJECTS = {"c": "libc.so.6", "seccomp": "libseccomp.so.2"}


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_void_p))


def _check(result: int, what: str) -> None:
    if result:
        raise OSError(f"{what} failed: {os.strerror(ctypes.get_errno())}")


class _Filter:
    """A compiled seccomp filter, in which `placeholder` stands for the id of the process that loads it."""

    def __init__(self, code: bytes, placeholder: int = -1) -> None:
        self._words = (ctypes.c_uint32 * (len(code) // 4)).from_buffer_copy(code)
        self._places = [place for place, word in enumerate(self._words) if word == placeholder]
        self._program = _Program(len(code) // 8, ctypes.addressof(self._words))
        self._address = ctypes.addressof(self._program)

    def load(self) -> None:
        for place in self._places:
            self._words[place] = os.getpid()
        _check(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._address, 0, 0), "seccomp")


def _limit(limit: int, value: int) -> None:
    ceiling = resource.getrlimit(limit)[1]
    allowed = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(limit, (allowed, allowed))


@contextmanager
def _blaming(cause: str, words: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise SandboxError(f"{words} ({error})", cause) from None


@contextmanager
def _libraries_by_name() -> Iterator[None]:
    """`find_library` runs ldconfig or a compiler, which is slow, and blind where the loader is not."""
    find = ctypes.util.find_library
    ctypes.util.find_library = lambda name: _SHARED_OBJECTS.get(name) or find(name)
    try:
        yield
    finally:
        ctypes.util.find_library = find


class _Landlock:
    """Rules whose paths are opened once, as every bot's process applies them."""

    def __init__(self) -> None:
        import py_landlock
        from py_landlock import AccessFs, abi

        self._calls = py_landlock.landlock_sys
        version = self._calls.get_abi_version()
        self._denied = self._calls.RulesetAttr(
            abi.get_supported_fs(version), abi.get_supported_net(version), abi.get_supported_scope(version)
        )
        self._file, self._folder = int(AccessFs.READ_FILE), int(AccessFs.READ_FILE | AccessFs.READ_DIR)
        self._rules = [self._rule(os.devnull, AccessFs.READ_FILE | AccessFs.WRITE_FILE)]
        for path in [*readable(), Path("/dev/urandom")]:
            self._rules.append(self._rule(str(path), self._folder if path.is_dir() else self._file))

    def _rule(self, path: str, access: int) -> "ctypes.Structure":
        return self._calls.PathBeneathAttr(access, os.open(path, _O_PATH))

    def ruleset(self, *folders: str) -> int:
        """A new one, which allows reading those too."""
        ruleset = self._calls.create_ruleset(self._denied)
        more = [self._rule(folder, self._folder) for folder in folders]
        for rule in (*self._rules, *more):
            self._calls.add_rule(ruleset, rule)  # type: ignore[arg-type]
        for rule in more:
            os.close(rule.parent_fd)
        return ruleset


class Lockdown:
    """Prepared once, in the first helper, so that each bot's process has little left to do.

    Raises SandboxError, with its cause, if this machine lacks something.
    """

    def __init__(self) -> None:
        self.read_only = False
        if (machine := os.uname().machine) not in _ARCHITECTURES:
            raise SandboxError(f"the sandbox is not made for {machine} processors", "architecture")
        _limit(resource.RLIMIT_NOFILE, 1 << 14)  # each granted path is held open
        self._rulesets: dict[str, int] = {}  # by folder
        self._most_rulesets = min(256, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4)
        with _blaming("proc", "/proc cannot be read"):
            # Under `hidepid`, a process that cannot dump its core is hidden even from the referee.
            self._must_stay_visible = bool(re.search(r" /proc proc \S*hidepid=", _mounts()))
        with _libraries_by_name():
            with _blaming("libseccomp", "libseccomp cannot be loaded"):
                ctypes.CDLL(_SHARED_OBJECTS["seccomp"])
            with _blaming("python", "a package is missing or broken"):
                from py_landlock import LandlockDisabledError

                from arena.sandbox import syscalls
            try:
                self._landlock = _Landlock()
            except Exception as error:
                cause = "landlock-off" if isinstance(error, LandlockDisabledError) else _landlock_cause()
                raise SandboxError(f"Landlock is not available ({error})", cause) from None
        with _blaming("seccomp", "seccomp is not available"):
            self._helpers_filter = syscalls.compile_helpers_filter()
            self._filter = _Filter(syscalls.compile_filter(), syscalls.PID_PLACEHOLDER)

    def confine_helpers(self, temp: str) -> None:
        """Libraries are imported much as a bot would import them: with no network, and no file to write.

        The helpers can also read /proc, and the temporary folder, of which a bot keeps only its own part.
        """
        self.read_only = _remount_read_only()
        with _blaming("seccomp", "privileges cannot be given up"):
            _check(_libc.capset(struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)), "capset")
            _check(_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl")
        _limit(resource.RLIMIT_FSIZE, 0)
        _limit(resource.RLIMIT_CORE, 1)  # a crash reporter ignores a limit of 0, but Linux never runs it at 1
        with _blaming("landlock", "Landlock is not available"):
            ruleset = self._landlock.ruleset("/proc", temp)
            _check(_syscall(_SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0), "Landlock")
            os.close(ruleset)
        with _blaming("seccomp", "seccomp is not available"):
            _Filter(self._helpers_filter).load()

    def confine_zygote(self) -> None:
        """Do here what its forks inherit."""
        _check(_prctl(_PR_SET_DUMPABLE, self._must_stay_visible, 0, 0, 0), "turning off core dumps")

    def ruleset_for(self, folder: str) -> int:
        """What a bot in that folder may read. The latest are kept, as their bots will come again."""
        if folder not in self._rulesets:
            if len(self._rulesets) == self._most_rulesets:
                os.close(self._rulesets.pop(next(iter(self._rulesets))))
            self._rulesets[folder] = self._landlock.ruleset(folder)
        return self._rulesets[folder]

    def confine_bot(self, ruleset: int, memory_mb: int, zygote: int) -> None:
        """Lock this process, which must have one thread, for good."""
        _check(_syscall(_SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0), "Landlock")
        _limit(resource.RLIMIT_AS, memory_mb << 20)
        _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
        _check(_prctl(_PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0), "asking to die with the parent")
        if os.getppid() != zygote:
            os._exit(1)
        self._filter.load()


def _landlock_cause() -> str:
    version = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    return "landlock-old" if version < (5, 13) else "landlock"


def _mounts() -> str:
    return Path("/proc/self/mounts").read_text(errors="replace")


def _remount_read_only() -> bool:
    """Give this process and its children a read-only view of every file system, where the kernel allows.

    Reading a file then leaves its access time alone, so sittings cannot signal through the files they share.
    """
    if _libc.unshare(_CLONE_NEWNS) and _libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS):
        return False
    attributes = struct.pack("4Q", _MOUNT_ATTR_RDONLY, 0, _MS_SLAVE, 0)
    call, at, flags, size = map(
        ctypes.c_long, (_SYS_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, len(attributes))
    )
    return not _libc.syscall(call, at, b"/", flags, attributes, size)
