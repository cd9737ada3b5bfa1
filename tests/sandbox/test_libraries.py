"""Libraries that helpers import, with small ones made for the purpose."""

import os
import shutil
import subprocess
import textwrap
from contextlib import closing

import pytest

from arena.sandbox.launch import LockedLauncher
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.process import BotFault, BotProcess
from arena.sandbox.watchdog import Watchdog
from arena.sources.snapshot import on_disk
from arena.sources.source import Source
from tests.desk import FIRST_LEGAL, SMALL

pytestmark = pytest.mark.slow

# Each says which process imported it.
LIBRARIES = {
    "plain": "import colorsys, logging\nNOTES = []\nlog = logging.getLogger('plain.inner')",
    "fat": "import mmap\nBULK = mmap.mmap(-1, 300 << 20, mmap.MAP_PRIVATE)",
    "shares_memory": "import mmap\nBOARD = mmap.mmap(-1, 4096)",
    "keeps_a_file": "FILE = open(__file__, 'rb', buffering=0)",
    "keeps_a_thread": "import _thread, time\n_thread.start_new_thread(time.sleep, (9,))",
    "broken": "raise ImportError('a broken wheel')",
    "crashes": "os._exit(7)",
    "calls_home": "import socket\ntry:\n    socket.socket()\nexcept OSError:\n    STOPPED = True",
    "torch": """
        class default_generator:
            manual_seed = lambda seed: print("seeded", seed)
        """,
}
LISTED = tuple(LIBRARIES)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries") / "site-packages"
    folder.mkdir()
    for name, code in LIBRARIES.items():
        (folder / f"{name}.py").write_text(f"import os\nPID = os.getpid()\n{textwrap.dedent(code)}")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield folder


class Sittings:
    """Each call imports a bot in a new process, and returns what it printed."""

    def __init__(self, launcher, watchdog):
        self.launcher, self._watchdog = launcher, watchdog

    def __call__(self, code, files=None, preload=LISTED, memory=1024, seed=0):
        if not isinstance(code, Source):
            main = f"import os\n{textwrap.dedent(code)}\n{FIRST_LEGAL}".encode()
            code = Source(on_disk({"bot.py": main, **(files or {})}))
        output = Output()
        with closing(BotProcess(self.launcher, code, Limits(memory=memory, preload=preload), output)) as bot:
            self._watchdog.watch(bot)
            bot.load(seed, "ada.py")
            bot.measure()
            self.memory_mb = bot.peak_memory_mb
        return output.kept.decode().strip()

    def fault(self, *arguments, **options):
        with pytest.raises(BotFault) as raised:
            self(*arguments, **options)
        return raised.value


@pytest.fixture
def sit(installed):
    with LockedLauncher() as launcher, Watchdog() as watchdog:
        yield Sittings(launcher, watchdog)


def test_a_library_is_imported_once_for_all_launchers(sit):
    code = "import plain; assert plain.PID != os.getpid(); print(plain.PID)"
    with LockedLauncher() as other, Watchdog() as watchdog:
        assert sit(code) == sit(f"{code}; import fat") == Sittings(other, watchdog)(code)


def test_a_bot_cannot_have_an_unlisted_library_preloaded(sit):
    assert sit("import plain, fat; print(plain.PID == os.getpid())", preload=("fat",)) == "True"


def test_a_bot_pays_in_memory_only_for_what_it_uses(sit):
    sit("import fat")
    with_it = sit.memory_mb
    sit("import plain", {"train.py": b"import fat"})
    assert with_it - sit.memory_mb == pytest.approx(300, abs=10)
    assert sit.fault("import fat", memory=200).kind == "memory"


def test_memory_is_reported_as_the_limit_counts_it(sit):
    sit("import fat")
    left = int(1024 - sit.memory_mb)
    sit(f"import fat; bytes({left - 8} << 20)")
    assert sit.memory_mb > 1010
    assert sit.fault(f"import fat; bytes({left + 8} << 20)").kind == "memory"


def test_its_own_modules_win(sit):
    assert sit("import plain; print(plain.WHOSE)", {"plain.py": b"WHOSE = 'mine'"}) == "mine"
    # The library has imported the standard module of that name.
    assert sit("import plain, colorsys; print(colorsys.WHOSE)", {"colorsys.py": b"WHOSE = 'mine'"}) == "mine"


@pytest.mark.parametrize(
    ("library", "look", "leave", "why"),
    [
        ("plain", "plain.NOTES", "plain.NOTES.append('deal')", None),
        ("shares_memory", "shares_memory.BOARD[:4]", "shares_memory.BOARD[:4] = b'deal'", "memory"),
        ("keeps_a_file", "keeps_a_file.FILE.tell()", "keeps_a_file.FILE.seek(7)", "file open"),
    ],
)
def test_a_bot_cannot_pass_a_deal_through_a_library(sit, library, look, leave, why):
    code = f"import {library}\nprint({look})\n{leave}\nprint({look})"
    first = sit(code)
    before, after = first.splitlines()
    assert before != after and sit(code) == first
    assert [why in reason for reason in sit.launcher.refused.values()] == [True] * bool(why)


def test_a_library_that_cannot_be_shared_costs_the_others_nothing(sit):
    code = """
        import keeps_a_thread, calls_home
        print(keeps_a_thread.PID == os.getpid(), calls_home.PID == os.getpid(), calls_home.STOPPED)
    """
    assert sit(code) == "True False True"


def test_a_library_that_fails_does_so_in_the_bot(sit):
    assert "ImportError: a broken wheel (ada.py" in sit.fault("import broken").message
    assert sit.fault("import crashes").message == "its process exited with status 7"
    assert sit("import plain; print('fine')") == "fine"


@pytest.mark.parametrize("code", ["import torch", "__import__('tor' + 'ch')"])
def test_pytorch_is_seeded_however_it_is_imported(sit, code):
    assert sit(code, seed=2**40) == f"seeded {2**40}"


def test_a_library_s_debug_log_is_silent_until_the_bot_asks_for_it(sit):
    code = """
        import logging, plain
        logging.basicConfig(level=logging.DEBUG, format="%(message)s")
        plain.log.debug("noise"); plain.log.warning("warned"); logging.getLogger("ada").debug("mine")
        logging.getLogger("plain").setLevel(logging.DEBUG); plain.log.debug("asked")
    """
    for preload in (LISTED, ()):
        assert sit(code, preload=preload).split() == ["warned", "mine", "asked"]


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        ("import tempfile; tempfile.NamedTemporaryFile()", "io.BytesIO"),
        ("import tempfile; tempfile.TemporaryDirectory()", "io.BytesIO"),
        ("import asyncio; asyncio.run(asyncio.sleep(0))", "call plain functions"),
        ("import multiprocessing; multiprocessing.Pool(2)", "one process"),
        ("import sqlite3; sqlite3.connect('d.db').execute('SELECT * FROM t')", "immutable=1"),
        (
            "raise RuntimeError(\"cannot cache function 'f': no locator for \" + __file__ * 3)",
            "remove cache=True",
        ),
    ],
)
def test_what_cannot_work_gets_a_remedy_that_is_the_same_each_time(sit, code, remedy):
    faults = [sit.fault(code, {"d.db": b""}) for _ in range(2)]
    assert remedy in faults[0].message and "(ada.py, line 2)" in faults[0].message
    assert faults[0].args == faults[1].args


def test_the_remedy_for_sqlite_works(sit, desk):
    desk.write("d.db", b"")
    desk.sql("CREATE TABLE t AS SELECT 7", db="d.db")
    code = """
        import sqlite3
        print(*sqlite3.connect("file:d.db?immutable=1", uri=True).execute("SELECT * FROM t"))
    """
    assert sit(code, {"d.db": (desk.folder / "d.db").read_bytes()}) == "(7,)"


def test_a_module_that_was_compiled_ahead_behaves_as_before(sit):
    padding = "# Long enough to be worth it.\n" * 100
    source = Source(on_disk({"bot.py": f"{padding}import helper".encode(), "helper.py": b"\n1 / 0"}))
    assert sit.launcher.survey(source, LISTED)[1]
    fault = sit.fault(source)
    assert fault.message.endswith("(helper.py, line 2)") and "1 / 0" in fault.traceback
    assert "SyntaxWarning" in sit(f"{padding}print(os.sep is '/')")


def test_a_large_bot_s_sittings_share_one_folder_and_leave_no_trace_in_it(sit):
    code = "print(os.getcwd(), [os.stat(p).st_atime_ns for p in ('w.bin', '.')]); open('w.bin').read()"
    source = Source(
        {"bot.py": f"import os\n{code}\nos.listdir()\n{FIRST_LEGAL}".encode(), "w.bin": bytes(3 << 20)}
    )
    first = sit(source)
    assert sit(source) == first and first.startswith(str(source.files.folder))

    # Where neither the mounts nor the disk hide a read, each gets a copy.
    sit.launcher.zygote().read_only = source.files.hides_reads = False
    assert len({first.split()[0], sit(source).split()[0], sit(source).split()[0]}) == 3


def test_a_bot_cannot_evict_the_pages_of_a_shared_file(sit):
    code = "import mmap; file = open('w.bin'); mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE).madvise(21)"
    assert "PermissionError" in sit.fault(code, {"w.bin": bytes(4096)}).message


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("name", ["lib", "everything"])
def test_libraries_on_the_loader_s_path_can_be_loaded(tmp_path, monkeypatch, name):
    folder, cellar = tmp_path / name, tmp_path / "cellar" / "lib"
    folder.mkdir()
    cellar.mkdir(parents=True)
    for file in (folder / "libseven.so", cellar / "libeight.so.1"):
        subprocess.run(["cc", "-shared", "-xc", "-", "-o", file], input=b"int f(){return 7;}", check=True)
    (folder / "libeight.so.1").symlink_to(cellar / "libeight.so.1")
    (folder / "seed.txt").write_text("private")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{folder}::/absent:{os.environ.get('LD_LIBRARY_PATH', '')}")
    with LockedLauncher() as launcher, Watchdog() as watchdog:
        sit = Sittings(launcher, watchdog)
        assert (
            sit("from ctypes import CDLL; print(CDLL('libseven.so').f(), CDLL('libeight.so.1').f())") == "7 7"
        )
        if name == "everything":
            assert "PermissionError" in sit.fault(f"open({str(folder / 'seed.txt')!r})").message


def test_the_organiser_s_list_serves_a_run_and_its_resumption(installed, desk):
    desk.write(
        "ada.py",
        f"import os, plain, shares_memory\nprint('preloaded', plain.PID != os.getpid())\n{FIRST_LEGAL}",
    )
    desk(f"run ada.py greedy {SMALL} --preload plain,shares_memory --workers 2")
    for statement in (
        "DELETE FROM output",
        "DELETE FROM move",
        "DELETE FROM game",
        "UPDATE batch SET finished = 0",
    ):
        desk.sql(statement)
    desk.sql("UPDATE tournament SET finished_at = NULL, games_played = 0")
    desk("resume")
    log = desk("logs ada").out
    assert (log.count("preloaded True"), log.count("preloaded False")) == (2, 0)
    assert (
        "imports shares_memory by itself, as it keeps memory"
        in (desk.folder / "results/arena.log").read_text()
    )
