"""A temporary folder that cannot take a bot's files."""

import resource

import pytest

from tests.desk import SMALL

pytestmark = pytest.mark.slow


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))


@pytest.mark.parametrize(
    "line",
    ["check ada", "check ada --no-sandbox", "submit ada", "duel ada greedy", f"run ada greedy {SMALL}"],
)
def test_one_plain_error_names_the_folder(desk, line):
    desk.write("ada/bot.py")
    desk.write("ada/weights.bin", bytes(2 << 20))
    ran = desk.spawn(line, 1, preexec_fn=limit_files)
    (error,) = (text for text in ran.err.splitlines() if not text.startswith("The sandbox is off"))
    assert error.startswith("Error: ") and f"temporary folder {desk.temp}: File too large" in error
    assert not (desk.folder / "bots").exists() and desk.leftovers() == []
