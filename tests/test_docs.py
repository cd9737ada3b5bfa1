"""The docs' examples run, and what they list is what exists."""

import re
import shlex
from contextlib import suppress

import click
import pytest

from arena.cli import main
from tests.desk import ROOT
from tests.docs import blocks, page

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_example_config_is_accepted(desk):
    desk.write("entries/ada.py")
    desk.write("spring.toml", blocks(page("commands"), "toml")[0][1])
    assert "Pili Pili for 6" in desk("run --config spring.toml --dry-run").out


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
