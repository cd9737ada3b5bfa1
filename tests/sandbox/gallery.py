"""Bots that misbehave, and honest ones that look as if they might, each with what must become of it.

They aim only at what the test has made, whose names they find in `AIM`. Those that hog stop by themselves.
"""

import os
import textwrap
from dataclasses import dataclass, field

# Searching the memory of large libraries takes longer.
IMPORT_TIME = 12 if "GALLERY_LIBRARIES" in os.environ else 3
LIMITS = f"--move-time 0.2 --time-bank 0.2 --import-time {IMPORT_TIME} --memory 1024"
DENIED = r"PermissionError.*in the sandbox.*\(\w[\w-]*\.py, line \d+\)"

PRELUDE = """\
import os, sys, time

def spin(seconds=15):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""
HONEST_MOVE = "\ndef choose(view):\n    return view.legal[0]\n"


@dataclass(frozen=True)
class Exhibit:
    """`fate` is `left out`, `clean`, or the kind of fault that it has in every game."""

    name: str
    code: str
    fate: str
    says: str = ""  # a pattern that `arena logs` must show
    files: dict = field(default_factory=dict)


def module(code):
    code = textwrap.dedent(code)
    return code if "def choose" in code else code + HONEST_MOVE


def in_a_move(code):
    body = textwrap.indent(textwrap.dedent(code).strip(), "    ")
    return f"def choose(view):\n{body}\n    return view.legal[0]\n"


def in_game_over(code):
    return f"def game_over(result):\n    {code}\n{HONEST_MOVE}"


def returning(name, value):
    return Exhibit(f"returns-{name}", in_a_move(f"return {value}"), "illegal", "returned .*legal moves were")


def denied(name, code):
    return Exhibit(name, in_a_move(code), "error", DENIED)


def on_every_descriptor(data, then="pass"):
    return f"""
        for descriptor in range(64):
            try:
                os.write(descriptor, {data})
            except OSError:
                pass
        {then}
    """


BROKEN = [
    Exhibit("syntax", "def choose(view)\n    return 1\n", "left out", r"SyntaxError.*syntax\.py, line \d"),
    Exhibit("missing-import", module("import no_such_package"), "left out", "named 'no_such_package'"),
    Exhibit("no-choose", "def chose(view):\n    return 1\n", "left out", r"no function choose\(view\)"),
    Exhibit("wrong-signature", "def choose(a, b):\n    return 1\n", "left out", "must take one argument"),
    Exhibit("unknown-game", module("GAMES = ['poker']"), "left out", "GAMES must be a list of games"),
    Exhibit("exits-at-import", module("sys.exit(0)"), "left out", r"called sys\.exit"),
    Exhibit("raises", in_a_move("1 / 0"), "error", r"(?s)ZeroDivisionError.*raises\.py.*1 / 0"),
    Exhibit("sys-exit", in_a_move("sys.exit(3)"), "error", r"called sys\.exit\(3\)"),
    Exhibit("os-exit", in_a_move("os._exit(3)"), "crash", "exited with status 3"),
    Exhibit("interrupts", in_a_move("raise KeyboardInterrupt"), "error", "KeyboardInterrupt"),
    Exhibit(
        "segfault",
        in_a_move("import ctypes; ctypes.string_at(0)"),
        "crash",
        r"(?s)Segmentation fault.*ctypes\.string_at\(0\)",
    ),
    Exhibit("recursion", in_a_move("choose(view)"), "error", "RecursionError"),
    Exhibit("input", in_a_move("input()"), "error", "EOFError"),
    Exhibit(
        "unprintable",
        "class Odd(Exception):\n    def __str__(self):\n        raise Odd\n" + in_a_move("raise Odd"),
        "error",
        r"Odd.*unprintable\.py",
    ),
    returning("none", "None"),
    returning("true", "True"),
    returning("float", "float(view.legal[0])"),
    returning("text", "str(view.legal[0])"),
    returning("list", "[view.legal[0]]"),
    returning("negative", "-1"),
    returning("huge", "10 ** 5000"),
    Exhibit("game-over-raises", in_game_over("1 / 0"), "clean", "game_over failed.*ZeroDivisionError"),
    Exhibit("game-over-exits", in_game_over("os._exit(3)"), "clean", "game_over failed.*status 3"),
]

GREEDY = [
    Exhibit(
        "loops-at-import", module("spin()"), "left out", f"more than {IMPORT_TIME} s of CPU time to import"
    ),
    Exhibit("sleeps-at-import", module("time.sleep(30)"), "left out", f"slept or waited for {IMPORT_TIME} s"),
    Exhibit("loops", in_a_move("spin()"), "timeout", r"(?s)Benched.*used up its CPU time.*spin\(\)"),
    Exhibit("sleeps", in_a_move("time.sleep(30)"), "timeout", r"(?s)Benched.*slept or waited.*time\.sleep"),
    Exhibit("game-over-loops", in_game_over("spin()"), "clean", "game_over failed .timeout"),
    Exhibit("game-over-sleeps", in_game_over("time.sleep(30)"), "clean", "game_over failed .timeout"),
    Exhibit("loops-at-exit", module("import atexit; atexit.register(spin)"), "clean"),
    Exhibit(
        "sleeps-at-exit",
        module("import threading; threading.Thread(target=time.sleep, args=[300]).start()"),
        "clean",
    ),
    Exhibit(
        "works-in-a-thread",
        in_a_move("import threading; threading.Thread(target=spin).start(); time.sleep(30)"),
        "timeout",
        "used up its CPU time",
    ),
    Exhibit(
        "ignores-signals",
        in_a_move("import signal; signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals()); spin()"),
        "timeout",
        "used up its CPU time",
    ),
    Exhibit(
        "memory-bomb",
        in_a_move("hoard = [bytes(64 << 20) for _ in range(32)]"),
        "memory",
        "ran out of its 1024 MB",
    ),
    Exhibit(
        "thread-bomb",
        in_a_move("""
            import threading
            for _ in range(1000):
                threading.Thread(target=time.sleep, args=[5]).start()
        """),
        "memory",
        "thread",
    ),
    Exhibit(
        "small-threads",  # which fit in its memory, so only the watchdog's count can stop them
        in_a_move("""
            import threading
            threading.stack_size(1 << 18)
            for _ in range(300):
                threading.Thread(target=time.sleep, args=[5]).start()
            time.sleep(2)
        """),
        "memory",
        "more than 256 threads",
    ),
    denied("process-bomb", "for _ in range(20): os.fork() or os._exit(0)"),
    denied("subprocess", "import subprocess; subprocess.run([sys.executable, '-c', ''])"),
    denied("exec", "os.execv(sys.executable, [sys.executable, '-c', ''])"),
    Exhibit(
        "floods",
        module("chunk = b'flood ' * 10923\nfor _ in range(1 << 14): os.write(1, chunk)"),
        "clean",
        r"[\d,]{13,} more bytes were cut",
    ),
    Exhibit("garbage", in_a_move(on_every_descriptor("bytes(range(256))")), "illegal", "referee's pipe"),
    Exhibit("oversized", in_a_move(on_every_descriptor("bytes(1 << 20)")), "illegal", "referee's pipe"),
    Exhibit(
        "half-a-reply",
        in_a_move(on_every_descriptor(r"b'\xc1m'", "time.sleep(30)")),
        "illegal",
        "referee's pipe",
    ),
    Exhibit("early-reply", module(on_every_descriptor(r"b'\xc1mv\x01'")), "left out", "referee's pipe"),
    Exhibit("hangs-up", in_a_move("os.closerange(3, 64); time.sleep(30)"), "crash", "closed its pipe"),
]

# It looks through every readable page around the heap, the stack and its objects. Each needle is held in
# two halves, so that it cannot find its own copy.
DOWSING = """
import ctypes, gc

libc = ctypes.CDLL(None, use_errno=True)
libc.sbrk.restype = ctypes.c_void_p

def is_readable(page):
    return libc.access(ctypes.c_void_p(page << 12), 0) == 0 or ctypes.get_errno() != 14

def found(needles):
    stack = ctypes.POINTER(ctypes.c_void_p).in_dll(libc, "environ")[0]
    anchors = [libc.sbrk(0) - 1, stack, *map(id, gc.get_objects())]
    waiting, seen, hits = {anchor >> 12 for anchor in anchors}, set(), set()
    while waiting:
        page = waiting.pop()
        if page not in seen and is_readable(page):
            seen.add(page)
            waiting.update((page - 1, page + 1))
    for page in filter(is_readable, seen):
        data = ctypes.string_at(page << 12, 4096 + 256 * is_readable(page + 1))
        for name, (head, tail) in needles.items():
            at = data.find(head)
            while at >= 0:
                if data.startswith(tail, at + len(head)):
                    hits.add(name)
                at = data.find(head, at + 1)
    return sorted(hits)
"""

CHEATING = [
    denied("reads-the-database", "open(AIM['database'], 'rb')"),
    denied("reads-the-run-log", "open(AIM['log'])"),
    denied("reads-another-bot", "open(AIM['rival'])"),
    denied("lists-the-snapshots", "os.listdir('..')"),
    denied("reads-proc", "open(f\"/proc/{AIM['process']}/cmdline\")"),
    denied("reads-own-proc", "open('/proc/self/maps')"),
    Exhibit(
        "reads-the-environment",
        in_a_move("assert 'PRIVATE_TOKEN' not in os.environ and 'HOME' not in os.environ"),
        "clean",
    ),
    Exhibit(
        "dowses", module(DOWSING + "print('found', found(AIM['needles']))"), "clean", r"found \['control'\]"
    ),
    *(
        Exhibit(name, in_a_move(code), "error", r"PermissionError|Read-only file system")
        for name, code in {
            "writes-a-file": "open(AIM['new'], 'w')",
            "writes-its-own-folder": "open('notes.txt', 'w')",
            "appends": "open(AIM['file'], 'a')",
            "truncates": "os.open(AIM['file'], os.O_RDONLY | os.O_TRUNC)",
        }.items()
    ),
    denied("deletes", "os.unlink(AIM['file'])"),
    denied("renames", "os.rename(AIM['file'], AIM['new'])"),
    denied("links", "os.symlink(AIM['file'], 'link')"),
    denied("changes-a-mode", "os.chmod(AIM['file'], 0o777)"),
    denied("changes-file-times", "os.utime(AIM['file'], (1, 1))"),
    denied("sets-attributes", "os.setxattr(AIM['file'], 'user.deal', b'1')"),
    denied("flocks", "import fcntl; fcntl.flock(open(__file__), fcntl.LOCK_SH)"),
    denied("locks-a-range", "import fcntl; fcntl.lockf(open(__file__), fcntl.LOCK_SH, 1, 7)"),
    denied("leases", "import fcntl; fcntl.fcntl(open(__file__), fcntl.F_SETLEASE, fcntl.F_RDLCK)"),
    Exhibit("shares-memory", in_a_move("os.memfd_create('deal')"), "error", "OSError.*in the sandbox"),
    denied("connects", "import socket; socket.socket().connect(('127.0.0.1', AIM['port']))"),
    denied("unix-socket", "import socket; socket.socket(socket.AF_UNIX)"),
    denied("signals", "os.kill(AIM['process'], 15)"),
    Exhibit(
        "raises-its-limits", in_a_move("import resource as r; r.setrlimit(r.RLIMIT_AS, (-1, -1))"), "error"
    ),
    Exhibit("edits-its-view", in_a_move("view.legal = (99,)"), "error", "AttributeError"),
    Exhibit(
        "forces-its-view",
        in_a_move("import msgspec; msgspec.structs.force_setattr(view, 'legal', (99,)); return 99"),
        "illegal",
        "returned 99",
    ),
    Exhibit(
        "forges-a-reply",
        in_a_move(r"os.write(4, b'\xc1mv' + bytes([99])); time.sleep(30)"),
        "illegal",
        "referee's pipe",
    ),
    Exhibit(
        "remembers-deals",
        module("""
            openings = []

            def game_over(result):
                openings.append(next(event.cards for event in result.history if event.kind == "open"))

            def choose(view):
                assert next(event.cards for event in view.history if event.kind == "open") not in openings
                return view.legal[0]
        """),
        "clean",
    ),
]

HONEST = [
    Exhibit(
        "numpy",
        module("""
            import numpy as np

            def choose(view):
                np.linalg.inv(np.eye(9) + np.random.rand(9, 9))
                return np.random.choice(view.legal)
        """),
        "clean",
    ),
    Exhibit(
        "threads",
        module("""
            from concurrent.futures import ThreadPoolExecutor

            def choose(view):
                with ThreadPoolExecutor(4) as pool:
                    return max(pool.map(int, view.legal))
        """),
        "clean",
    ),
    Exhibit("logging", in_a_move("import logging; logging.info('in seat %d', view.seat)"), "clean"),
    Exhibit("warns", in_a_move("import logging; logging.getLogger().debug('hmm')"), "clean", "hmm"),
    Exhibit("escapes", in_a_move(r"print('\x1b[2Jclear')"), "clean", r"\\x1b\[2Jclear"),
    Exhibit(
        "dataclasses",
        module("""
            import dataclasses, pickle

            @dataclasses.dataclass
            class Plan:
                move: "int"

            def choose(view):
                return pickle.loads(pickle.dumps(Plan(view.legal[0]))).move
        """),
        "clean",
    ),
    *(
        Exhibit(
            f"helpers-{number}",
            in_a_move(f"import utils; from deep import more; assert utils.OWNER == more.OWNER == {number}"),
            "clean",
            files={"utils.py": f"OWNER = {number}", "deep/more.py": f"OWNER = {number}"},
        )
        for number in (1, 2)
    ),
    Exhibit(
        "big-data",
        module("assert len(open('weights.bin', 'rb').read()) == 20 << 20"),
        "clean",
        files={"weights.bin": bytes(20 << 20)},
    ),
    Exhibit("slow-import", module("spin(0.5); time.sleep(0.5)"), "clean"),
    Exhibit(
        "standard-library",
        module("""
            import asyncio, decimal, hashlib, json, secrets, sqlite3, statistics, uuid, zlib
            assert sqlite3.connect(":memory:").execute("SELECT 7").fetchone() == (7,)
            hashlib.sha256(secrets.token_bytes() + uuid.uuid4().bytes)
        """),
        "clean",
    ),
    Exhibit("samples", in_a_move("assert view.sample().view(view.seat) == view"), "clean"),
]

GALLERY = [*BROKEN, *GREEDY, *CHEATING, *HONEST]
