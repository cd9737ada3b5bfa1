"""Machines that differ from the usual, and what `arena doctor` says of them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.api.upkeep import examine_sandbox
from arena.sandbox import helpers
from arena.sandbox.doctor import REMEDIES
from tests.desk import ARENA, SMALL
from tests.sandbox.gallery import PRELUDE, in_a_move

pytestmark = pytest.mark.slow


@pytest.fixture
def altered(monkeypatch):
    """Run some code at the start of the helper's interpreter."""

    def altered(code):
        def command(*arguments):
            python, *_, boot, module, paths, temp = usual(*arguments)
            start = "import runpy, sys; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
            return [python, "-Pc", f"{code}\n{start}", boot, module, paths, temp]

        usual = helpers.interpreter
        monkeypatch.setattr(helpers, "interpreter", command)

    return altered


def refusing(call, error):
    return f"""
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.{error}), {call})
rules.load()
"""


def posing_as(release, machine):
    return f"import os\nos.uname = lambda: os.uname_result(('Linux', '', {release!r}, '', {machine!r}))\n"


def test_a_python_without_some_names_or_ldconfig_can_sandbox(altered):
    altered("""
import ctypes.util, os
for name in ("memfd_create", "O_PATH"):
    vars(os).pop(name, None)
ctypes.util.find_library = lambda name: None
""")
    assert examine_sandbox()["ok"]


NO_LANDLOCK = refusing("'landlock_create_ruleset'", "ENOSYS")
CAUSES = {
    "landlock": NO_LANDLOCK,
    "landlock-old": NO_LANDLOCK + posing_as("4.4.0", "x86_64"),
    "landlock-off": refusing("'landlock_create_ruleset'", "EOPNOTSUPP"),
    "seccomp": refusing("'prctl', pyseccomp.Arg(0, pyseccomp.EQ, 22)", "EINVAL"),
    "architecture": posing_as("6.8.0", "riscv64"),
    "libseccomp": """
import ctypes
load = ctypes.CDLL.__init__
ctypes.CDLL.__init__ = lambda self, name, **more: load(self, name and name.replace("secc", "x"), **more)
""",
    "python": "import sys; sys.modules['msgspec'] = None",
}


@pytest.mark.parametrize("cause", CAUSES)
def test_doctor_chooses_its_remedy_by_cause(altered, desk, cause):
    altered(CAUSES[cause])
    report = desk("doctor --json", 1).json
    (finding,) = report["findings"]
    assert not report["ok"] and finding["remedy"].endswith(f". {REMEDIES[cause]}")


def test_doctor_says_if_bots_could_read_the_database(desk):
    assert "every bot can read" in desk(f"doctor --db {Path(sys.prefix, 'lib', 'arena.db')}", 1).out


# Without capabilities, and outside the group that may see all, root is as blind as any user.
HIDING = (
    *("unshare", "--mount", "--propagation", "private", "sh", "-c"),
    'mount -t proc -o hidepid=2,gid=54321 proc /proc && exec setpriv --bounding-set -all "$@"',
    "sh",
)


def can_hide():
    return shutil.which("unshare") and not subprocess.run([*HIDING, "true"], capture_output=True).returncode


@pytest.mark.skipif(not can_hide(), reason="needs root, to mount /proc in a namespace of its own")
def test_a_sleeping_bot_is_timed_out_under_hidepid(desk):
    desk.write("sleepy.py", PRELUDE + "time.sleep(20)\n" + in_a_move("pass"))
    ran = desk.spawn(f"run sleepy.py random greedy {SMALL} --import-time 0.5", command=(*HIDING, ARENA))
    assert "slept or waited for 0.5 s" in ran.err
    assert " NO" not in desk.spawn("doctor", command=(*HIDING, ARENA)).out.replace("mounts   NO", "")
