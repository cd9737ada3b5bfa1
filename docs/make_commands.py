"""Write the generated part of commands.md from the commands themselves: `make generated`."""

import inspect
import re
from pathlib import Path

import click

from arena.cli import SECTIONS

PAGE = Path(__file__).with_name("commands.md")
MARK = "<!-- `make generated` writes everything below from the commands' own help. -->\n"


def describe(command):
    context = click.Context(command, info_name=f"arena {command.name}")
    about, _, example = inspect.cleandoc(command.help).replace("\b\n", "").partition("Example:")
    usage = " ".join([context.info_name, *command.collect_usage_pieces(context)])
    yield f"### {command.name}\n\n`{usage}`\n\n{about.strip()}\n\n```sh\n{inspect.cleandoc(example)}\n```\n"
    if records := [record for option in command.params if (record := option.get_help_record(context))]:
        yield "| Option | Meaning | Default |\n|---|---|---|"
        for flag, text in records:
            meaning, default = re.fullmatch(r"(.*?)\s*(?:\[default: (.*)\])?", text, re.DOTALL).groups("")
            yield (
                "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{flag}`", meaning, default)) + " |"
            )
        yield ""


def page():
    lines = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK]
    for heading, commands in SECTIONS.items():
        lines.append(f"## {heading}\n")
        lines += [line for command in commands for line in describe(command)]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
