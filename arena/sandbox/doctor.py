"""Trying each protection for real, with a harmless bot aimed at a folder made for the purpose."""

import json
import os
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from arena.errors import ArenaError
from arena.roster.source import MAIN, Source
from arena.sandbox.failures import SandboxError
from arena.sandbox.launch import LockedLauncher
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.process import BotFault, BotProcess
from arena.sandbox.watchdog import Watchdog

_KERNEL = "Use Linux 5.13 or later, with 'landlock' in /sys/kernel/security/lsm, and install libseccomp2."
_ELSEWHERE = "Run tournaments of strangers' bots on Linux. For bots that you trust, use --no-sandbox."
_ACCESS_TIMES = "Allow user namespaces, run as root, or mount the disks that hold Python with noatime."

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


@dataclass(frozen=True)
class Finding:
    protection: str
    mechanism: str
    works: bool
    remedy: str = ""
    required: bool = True


def why_unavailable() -> str | None:
    """Start one locked process: None if that works."""
    with LockedLauncher() as launcher:
        try:
            BotProcess(launcher, Source({MAIN: b""}), Limits(), Output()).close()
        except SandboxError as error:
            return str(error)
    return None


def examine() -> list[Finding]:
    if problem := why_unavailable():
        remedy = f"{problem[0].upper()}{problem[1:]}. {_KERNEL if sys.platform == 'linux' else _ELSEWHERE}"
        return [Finding("locking a process down", "Landlock and seccomp", False, remedy)]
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
            return [Finding("running a bot", "Python", False, f"A test bot failed: {fault.message}")]
        findings = [
            Finding(protection, mechanism, stopped, _KERNEL)
            for (protection, mechanism, _), stopped in zip(_ATTEMPTS, json.loads(output.kept), strict=True)
        ]
        fault, _ = load(_SPINNER, 0.1)
        return [
            *findings,
            Finding("using too much CPU time", "CPU clock", bool(fault and fault.kind == "timeout"), _KERNEL),
            Finding(
                "signalling by access times",
                "read-only mounts",
                launcher.zygote().read_only,
                _ACCESS_TIMES,
                False,
            ),
        ]


def first_failure() -> str | None:
    try:
        failed = [finding for finding in examine() if finding.required and not finding.works]
    except (ArenaError, OSError) as error:
        return str(error)
    return f"its sandbox failed at {failed[0].protection}. {failed[0].remedy}".rstrip(".") if failed else None
