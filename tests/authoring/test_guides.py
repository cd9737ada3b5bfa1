"""The authors' pages work as written."""

import inspect
import re
import subprocess
import sys

import arena
from tests.docs import blocks, page, type_in


def test_the_tutorial_works_as_written(desk):
    printed, bot = [], desk.folder / "ada.py"
    for language, block in blocks(page("tutorial"), "sh", "python"):
        if language == "sh":
            printed += type_in(desk, block)
        else:
            code, count = re.subn(r"(?ms)^def steal_the_pile.*?(?=^def |\Z)", block, bot.read_text())
            assert count == 1
            bot.write_text(code)
    for text in ("ada passed", "ada is better than greedy", "Entered ada", "No faults", "as in the game"):
        assert text in "".join(printed)


def test_the_python_examples_run_and_name_everything(desk):
    text = page("python")
    script = desk.write("examples.py", "\n".join(block for _, block in blocks(text, "python")))
    assert subprocess.check_output([sys.executable, script], text=True).endswith("finished\n")
    assert [name for name in arena.__all__ if f"`{name}" not in text and f"arena.{name}" not in text] == []
    for function in (arena.run_tournament, arena.resume_tournament, arena.run_duel):
        (row,) = re.findall(rf"^\| `{function.__name__}\(.*", text, re.MULTILINE)
        public = [name for name in inspect.signature(function).parameters if not name.startswith("_")]
        assert [name for name in public if not re.search(rf"\b{name}\b", row)] == []
