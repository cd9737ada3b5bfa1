"""The authors' pages work as written."""

import re
import subprocess
import sys

import pytest

import arena
from tests.desk import ROOT
from tests.docs import blocks, page, type_in


@pytest.mark.slow
def test_the_tutorial_goes_from_a_loss_through_a_review_to_a_proven_gain(desk):
    printed, bot = [], desk.folder / "ada.py"
    for language, block in blocks(page("tutorial"), "sh", "python"):
        if language == "sh":
            printed += type_in(desk, block.replace("--for 2m", "--for 2s"))
        else:
            # The audit knows the tutorial's code from this file, and mypy checks it there.
            assert block in (ROOT / "templates/tutorial.py").read_text()
            start = re.search(r"def \w+", block)[0]
            code, count = re.subn(rf"(?ms)^{start}\(.*?(?=^def |^[A-Z]+ =|\Z)", block, bot.read_text())
            assert count == 1
            bot.write_text(code)
    assert arena.read_standings("first")["divisions"][0]["rows"][-1]["bot"] == "ada"
    for text in (
        "ada passed",
        "The costliest phase is play",
        "ada.py is better than bots/ada.py",
        "ada is better than greedy",
        "No faults",
        "It would change",
        "ada-tuned.py has the best of",
    ):
        assert text in "".join(printed)


@pytest.mark.slow
def test_the_python_examples_run(desk):
    script = desk.write("examples.py", "\n".join(block for _, block in blocks(page("python"), "python")))
    assert "finished\n" in subprocess.check_output([sys.executable, script], text=True)


def test_the_python_page_names_everything():
    assert [name for name in arena.__all__ if not re.search(rf"`{name}[`(]", page("python"))] == []
