import compileall
import sys

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.desk", "tests.sandbox.exhibition")

from tests.desk import ROOT, Desk  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    # Under PYTHONDONTWRITEBYTECODE, each of thousands of processes would compile the package again.
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(ROOT / "arena", quiet=1)


@pytest.fixture(autouse=True, scope="session")
def _plain_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ARENA_DB", "ARENA_NO_SANDBOX", "FORCE_COLOR"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def _leaves_no_bot_imported(tmp_path_factory):
    """Fail the test that leaves a bot's module behind, and not whichever runs next in its process."""
    before, temp = set(sys.modules), str(tmp_path_factory.getbasetemp())
    yield
    left = [
        name
        for name in set(sys.modules) - before
        if name.partition(".")[0] == "bot" or str(getattr(sys.modules[name], "__file__", "")).startswith(temp)
    ]
    for name in left:
        del sys.modules[name]
    assert left == []


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """An empty working folder, in which to type commands."""
    desk = Desk(tmp_path)
    monkeypatch.chdir(desk.folder)
    return desk


def pytest_collection_modifyitems(items):
    for item in items:
        if any(not mark.kwargs.get("reason") for mark in item.iter_markers("flaky")):
            raise pytest.UsageError(f"{item.nodeid} is retried without a reason: see tests/marks.py")
