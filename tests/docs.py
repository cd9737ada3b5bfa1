"""Reading the docs."""

import re

from tests.desk import ROOT


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def section(name, heading):
    """One of a page's main sections."""
    return page(name).split(f"\n## {heading}\n")[1].split("\n## ")[0]


def blocks(text, *languages):
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def type_in(desk, block):
    """Each line's output. `debug` imports the bot, so it gets a process of its own."""
    for line in block.splitlines():
        command, _, file = line.removeprefix("arena ").partition(" > ")
        out = (desk.spawn if command.startswith("debug") else desk)(command).out
        if file:
            desk.write(file, out.encode())
        yield out
