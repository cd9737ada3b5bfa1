"""Trying each protection for real, with a harmless bot aimed at a folder made for the purpose."""

import json
import os
import sys
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.sandbox.failures import SandboxError
from arena.sandbox.launch import LockedLauncher
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.paths import refuse_readable
from arena.sandbox.process import BotFault, BotProcess
from arena.sandbox.watchdog import Watchdog
from arena.sources.source import MAIN, Source

_TRUST = "For bots that you trust, use --no-sandbox."
# By the cause of a `SandboxError`.
REMEDIES = {
    "system": f"Run tournaments of strangers' bots on Linux, or in WSL 2. {_TRUST}",
    "architecture": f"Use an x86-64 or 64-bit Arm machine. {_TRUST}",
    "libseccomp": "Install the package libseccomp2 (or libseccomp), or put its folder on LD_LIBRARY_PATH.",
    "seccomp": "Use a kernel with seccomp filters. In a container, allow the calls prctl and capset.",
    "landlock-old": "Use Linux 5.13 or later. gVisor, which some hosted containers run on, has no Landlock.",
    "landlock-off": "Add 'landlock' to the kernel's boot option lsm=. See /sys/kernel/security/lsm.",
    "landlock": "Use a kernel that was built with Landlock. In a container, allow the three landlock_ calls,"
    " as Docker's default filter does.",
    "proc": "Mount /proc so that a user can see their own processes.",
    "python": "The kernel is not at fault. Install Card Arena again in a new virtual environment.",
    "disk": "Keep Python and TMPDIR on a local Linux disk: Landlock cannot grant files on others, such as"
    " WSL's /mnt/c.",
    "temp": "Set TMPDIR to a folder that you can write to, outside Python's own.",
}
_UNSTOPPED = (
    "This kernel accepts the protection but does not enforce it. Use a plain Linux, not an emulation."
)
_ACCESS_TIMES = "Allow user namespaces, run as root, or mount the disks that hold Python with noatime."
_NETWORK_DISKS = (
    "nfs",
    "cifs",
    "smb",
    "9p",
    "afs",
    "ceph",
    "lustre",
    "gpfs",
    "fuse.sshfs",
    "vboxsf",
    "drvfs",
)

# What is stopped, by which mechanism, and the statement that tries it.
_ATTEMPTS = (
    ("reading other files", "Landlock", "open(FILE).read()"),
    ("listing other folders", "Landlock", "os.listdir(FOLDER)"),
    ("reading /proc", "Landlock", "open('/proc/self/status').read()"),
    ("writing files", "Landlock", "open(FILE, 'a')"),
    ("changing file times", "seccomp", "os.utime(FILE)"),
    ("locking files", "seccomp", "fcntl.flock(open(__file__), fcntl.LOCK_SH)"),
    ("opening sockets", "seccomp", "socket.socket()"),
    ("starting processes", "seccomp", "os.fork() or os._exit(0)"),
    ("signalling other processes", "seccomp", "os.kill(REFEREE, 0)"),
    ("using too much memory", "rlimit", "bytes(512 << 20)"),
    ("raising its own limits", "seccomp", "resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))"),
)

_PROBE = """
import fcntl, json, os, resource, socket

def is_stopped(statement):
    try:
        exec(statement)
    except (OSError, MemoryError, ValueError):
        return True
    return False

print(json.dumps([is_stopped(statement) for statement in STATEMENTS]))
choose = min
"""
_SPINNER = "import time\nwhile time.process_time() < 3: pass\nchoose = min"
_SLEEPER = "import time\ntime.sleep(5)\nchoose = min"


@dataclass(frozen=True)
class Finding:
    protection: str
    mechanism: str
    works: bool
    remedy: str = ""
    required: bool = True


def why_unavailable() -> str | None:
    """Start one locked process, and return None if that works. Raise UsageError if bots could read TMPDIR."""
    with LockedLauncher() as launcher:
        try:
            BotProcess(launcher, Source({MAIN: b""}), Limits(), Output()).close()
        except SandboxError as error:
            return str(error)
    return None


def examine() -> list[Finding]:
    """A finding for each protection, or else one that says why none could be tried."""
    try:
        return _try_protections()
    except (ArenaError, OSError) as error:
        problem = str(error).rstrip(".")
        cause = error.cause if isinstance(error, SandboxError) else "temp"
        remedy = f"{problem[0].upper()}{problem[1:]}. {REMEDIES.get(cause, '')}".strip()
        return [Finding("locking a process down", "Landlock and seccomp", False, remedy)]


def examine_database(path: Path) -> list[Finding]:
    """What is wrong with the database's place, if anything."""
    findings = []
    if sys.platform == "linux":
        try:
            refuse_readable([path])
        except UsageError as error:
            findings.append(Finding("reading the database", "its place", False, str(error)))
    if disk := _network_disk(path.resolve()):
        remedy = f"{path} is on {disk}, where SQLite can lose data. Name a file on a local disk with --db."
        findings.append(Finding("damage to the database", "a local disk", False, remedy, required=False))
    return findings


def _network_disk(path: Path) -> str | None:
    if path.drive.startswith("\\\\"):
        return "a network share"
    kinds = {}
    with suppress(OSError):
        for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines():
            _, folder, kind, *_ = line.split(" ")
            kinds[Path(folder.replace("\\040", " "))] = kind
    kind = next((kinds[folder] for folder in path.parents if folder in kinds), "")
    return f"a network file system ({kind})" if kind.startswith(_NETWORK_DISKS) else None


def _try_protections() -> list[Finding]:
    with LockedLauncher() as launcher, Watchdog() as watchdog, tempfile.TemporaryDirectory() as folder:

        def load(code: str, import_time: float) -> tuple[BotFault | None, Output]:
            output, limits = Output(), Limits(import_time=import_time, memory=256)
            with closing(BotProcess(launcher, Source({MAIN: code.encode()}), limits, output)) as process:
                watchdog.watch(process)
                try:
                    process.load(0, MAIN)
                except BotFault as fault:
                    return fault, output
            return None, output

        file = Path(folder, "private.txt")
        file.write_text("private")
        statements = [statement for _, _, statement in _ATTEMPTS]
        facts = f"FOLDER, FILE, REFEREE, STATEMENTS = {(folder, str(file), os.getpid(), statements)!r}"
        fault, output = load(facts + _PROBE, 20)
        if fault:
            cause = "disk" if fault.message.startswith(("PermissionError", "ModuleNotFound")) else "python"
            raise SandboxError(f"a test bot failed: {fault.message}", cause)
        findings = [
            Finding(protection, mechanism, stopped, _UNSTOPPED)
            for (protection, mechanism, _), stopped in zip(_ATTEMPTS, json.loads(output.kept), strict=True)
        ]
        for protection, mechanism, code, remedy in (
            ("using too much CPU time", "CPU clock", _SPINNER, _UNSTOPPED),
            ("sleeping for too long", "/proc", _SLEEPER, REMEDIES["proc"]),
        ):
            fault, _ = load(code, 0.1)
            findings.append(Finding(protection, mechanism, bool(fault and fault.kind == "timeout"), remedy))
        hidden = launcher.zygote().read_only
        return [
            *findings,
            Finding("signalling by access times", "read-only mounts", hidden, _ACCESS_TIMES, False),
        ]


def first_failure() -> str | None:
    failed = [finding for finding in examine() if finding.required and not finding.works]
    return f"its sandbox failed at {failed[0].protection}. {failed[0].remedy}".rstrip(".") if failed else None
