"""The built wheel, in an empty environment outside the checkout."""

import os
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from arena.sources.house import HOUSE
from tests.desk import ROOT, SMALL, Desk
from tests.sandbox.exhibition import hold_exhibition
from tests.sandbox.gallery import in_a_move

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel")]

# The other tests run as whoever started them. If that is root, these run as an ordinary user.
USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}


def python_for_the_user():
    is_recent = "import sys; sys.exit(sys.version_info < (3, 11))"
    for python in (os.path.realpath(sys.executable), "/usr/bin/python3"):
        with suppress(OSError):
            if subprocess.run([python, "-c", is_recent], cwd="/", **USER).returncode == 0:
                return python
    assert not os.environ.get("CI"), "CI must have a Python that an ordinary user can run"
    return pytest.skip("there is no Python 3.11 that an ordinary user can run")


@pytest.fixture(scope="module")
def home():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        home.chmod(0o755)
        subprocess.run([python_for_the_user(), "-m", "venv", "--without-pip", home / "env"], check=True)
        subprocess.run([sys.executable, "-m", "build", "--outdir", home, ROOT], check=True)
        (wheel,) = home.glob("*.whl")
        pip = [sys.executable, "-m", "pip", "--python", home / "env/bin/python"]
        subprocess.run([*pip, "install", "--quiet", wheel], check=True)
        yield home


@pytest.fixture
def desk(home, monkeypatch):
    root = Path(tempfile.mkdtemp(dir=home))
    desk = Desk(root)
    for folder in (root, desk.folder, desk.temp) if USER else ():
        os.chown(folder, USER["user"], USER["group"])
    monkeypatch.chdir(desk.folder)
    return desk


@pytest.fixture
def installed(home):
    return {"command": [home / "env/bin/arena"], **USER}


def test_the_wheel_holds_the_house_bots_and_no_others(home):
    (wheel,) = home.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {Path(name).stem for name in archive.namelist() if "/bots/" in name} == set(HOUSE)


def test_run_works_in_an_empty_folder(desk, installed):
    ran = desk.spawn("run --players 2 --deals 1", **installed)
    assert [name for name in HOUSE if name not in ran.out] == []
    assert (desk.folder / "results/site/index.html").is_file()
    desk.spawn("new ada", **installed)
    assert "Entered ada" in desk.spawn("submit ada.py", **installed).out


def test_the_gallery_as_an_ordinary_user(desk, installed):
    hold_exhibition(desk, **installed)


def test_reading_a_library_leaves_no_trace_unless_doctor_warns(desk, home, installed):
    (packages,) = home.glob("env/lib/*/site-packages")
    library = packages / "library.txt"
    library.write_text("shared")
    os.utime(library, (1, 2))
    desk.write("reader.py", in_a_move(f"print(open({str(library)!r}).read())"))
    desk.spawn(f"run reader.py greedy {SMALL}", **installed)
    assert "shared" in desk("logs reader").out
    assert library.stat().st_atime == 1 or "noatime" in desk.spawn("doctor", **installed).out


def test_a_finished_database_opens_in_a_read_only_folder(desk, installed):
    desk(f"run random greedy {SMALL}")
    (desk.folder / "results/arena.db").chmod(0o444)
    (desk.folder / "results").chmod(0o555)
    assert "All 6 games" in desk.spawn("verify", **installed).out
    ran = desk.spawn(f"run random greedy {SMALL}", 1, **installed)
    assert "read-only" in ran.err and "Traceback" not in ran.err


def test_a_database_of_format_1_opens_in_a_read_only_folder(desk, installed):
    desk.write("results/arena.db", (ROOT / "tests/store/released/v1.db").read_bytes()).chmod(0o444)
    (desk.folder / "results").chmod(0o555)
    before = desk.contents()
    assert "follow the rules" in desk.spawn("verify whole", **installed).out
    assert desk.contents() == before


def test_a_webassembly_bot_is_left_out_without_the_extra(desk, installed):
    desk.write("ada.wasm", b"\0asm\1\0\0\0")
    assert "extra 'wasm'" in desk.spawn(f"run ada.wasm random greedy {SMALL}", **installed).err


def test_the_server_and_the_environments_name_their_extras(desk, home, installed):
    assert "pip install '.[server]'" in desk.spawn("serve", 1, **installed).err
    python = installed | {"command": [home / "env/bin/python"]}
    assert (
        "extra 'rl'"
        in desk.spawn("""-c "import arena; arena.pettingzoo_env('pili-pili', 2)" """, 1, **python).err
    )


def test_a_cluster_needs_the_extra(desk, installed):
    assert "extra 'cluster'" in desk.spawn(f"run {SMALL} --cluster tcp://127.0.0.1:1", 1, **installed).err
    assert desk.contents() == {}
