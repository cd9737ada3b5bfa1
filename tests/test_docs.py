"""The docs' examples run, and what they list is what exists."""

import re
import shlex
from contextlib import suppress

import click
import pytest

from arena.cli import SECTIONS, main
from docs import make_commands
from tests.desk import ROOT
from tests.docs import blocks, page

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_example_config_is_accepted(desk):
    desk.write("entries/ada.py")
    desk.write("spring.toml", blocks(page("commands"), "toml")[0][1])
    assert "Pili Pili for 6" in desk("run --config spring.toml --dry-run").out


def test_the_command_reference_is_up_to_date():
    assert page("commands") == make_commands.page(), "run `make generated`"


def test_every_command_is_in_one_section_of_the_help():
    assert sorted(each.name for commands in SECTIONS.values() for each in commands) == sorted(main.commands)


@pytest.mark.parametrize("name", main.commands)
def test_every_command_has_an_example_and_help_for_each_option(name):
    command = main.commands[name]
    assert [each.name for each in command.params if isinstance(each, click.Option) and not each.help] == []
    for line in command.help.partition("Example:")[2].strip().split("\n"):
        assert_parses(line)


def assert_parses(line):
    _, name, *arguments = shlex.split(re.split(r" [>|&;]", line)[0], comments=True)
    with suppress(click.exceptions.Exit):
        command = main.commands[name]
        if arguments and arguments[0] in getattr(command, "commands", ()):
            command = command.commands[arguments.pop(0)]
        command.make_context(name, arguments)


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


def test_the_readme_leads_to_all_the_missions():
    (target,) = re.findall(r"\[all 40 Missions\]\(([^)#]+)", PAGES[0].read_text(encoding="utf-8"))
    listed = re.findall(r"^\| (\d+) \|", (ROOT / target).read_text(encoding="utf-8"), re.MULTILINE)
    assert list(map(int, listed)) == list(range(1, 41))
