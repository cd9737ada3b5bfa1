"""The docs' examples run, and what they list is what exists."""

import inspect
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import click
import pytest
from sqlmodel import SQLModel

import arena
from arena.cli import main
from tests.desk import FIRST_LEGAL, ROOT, SMALL
from tests.docs import blocks, page

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def type_in(desk, block):
    """Each line's output. `debug` imports the bot, so it gets a process of its own."""
    for line in block.splitlines():
        command, _, file = line.removeprefix("arena ").partition(" > ")
        out = (desk.spawn if command.startswith("debug") else desk)(command).out
        if file:
            desk.write(file, out.encode())
        yield out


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


def test_the_organiser_s_guide_works_as_written(desk):
    desk.write("inbox/ada.py", f"GAMES = ['steal-the-pile']\n{FIRST_LEGAL}")
    zip_it = [sys.executable, "-m", "zipfile", "-c", "inbox/final-v2.zip", desk.write("final.py")]
    subprocess.run(zip_it, check=True)
    printed = [out for _, block in blocks(page("organising"), "sh") for out in type_in(desk, block)]
    assert "games of spring follow the rules" in "".join(printed)
    assert ",bo," in (desk.folder / "spring.csv").read_text()


def test_the_python_examples_run_and_name_everything(desk):
    text = page("python")
    script = desk.write("examples.py", "\n".join(block for _, block in blocks(text, "python")))
    assert subprocess.check_output([sys.executable, script], text=True).endswith("finished\n")
    assert [name for name in arena.__all__ if f"`{name}" not in text and f"arena.{name}" not in text] == []
    for function in (arena.run_tournament, arena.resume_tournament, arena.run_duel):
        (row,) = re.findall(rf"^\| `{function.__name__}\(.*", text, re.MULTILINE)
        public = [name for name in inspect.signature(function).parameters if not name.startswith("_")]
        assert [name for name in public if not re.search(rf"\b{name}\b", row)] == []


def test_the_example_config_is_accepted(desk):
    desk.write("entries/ada.py")
    desk.write("spring.toml", blocks(page("commands"), "toml")[0][1])
    assert "Pili Pili for 6" in desk("run --config spring.toml --dry-run").out


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*(keys_of(inner) for key, inner in value.items() if key != "options"))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def test_every_key_and_table_is_described(desk):
    desk.write("ada.py", "def choose(view):\n    pass\n")
    desk(f"run ada.py greedy {SMALL}")
    outputs = [desk.games(timings=True), desk("standings --json").json]
    outputs.append(desk("duel ada.py greedy --max-deals 1 --players 2 --json").json)
    outputs.append(desk("check random --json").json)
    text = page("formats")
    names = keys_of(outputs) | set(SQLModel.metadata.tables)
    assert [name for name in names if f"`{name}`" not in text and f'"{name}"' not in text] == []
    assert desk.sql(blocks(text, "sql")[0][1])[0][:2] == ("play", 6 * 48)


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_is_documented(name):
    command, text = main.commands[name], page("commands") + (page("site") if name == "publish" else "")
    flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")]
    assert f"| `arena {name}" in text
    assert [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", text)] == []
    assert_parses(command.help.partition("Example:")[2].strip())


def assert_parses(line):
    _, name, *arguments = shlex.split(re.split(r" [>|&;]", line)[0], comments=True)
    with suppress(click.exceptions.Exit):
        main.commands[name].make_context(name, arguments)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_commands_parse_and_links_lead_somewhere(path):
    text = path.read_text(encoding="utf-8")
    for _, block in blocks(text, "sh"):
        for line in re.findall(r"^arena \w.*", block.replace("\\\n", ""), re.MULTILINE):
            assert_parses(line)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = path.parent / (target or path.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []
