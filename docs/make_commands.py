"""Write the generated part of commands.md from the commands themselves: `make generated`."""

import inspect
import re
from pathlib import Path

import click

from arena.cli import SECTIONS

PAGE = Path(__file__).with_name("commands.md")
MARK = "<!-- `make generated` writes everything below from the commands' own help. -->\n"


def describe(command, described, parent=""):
    """Yield a command's section. `described` holds the options of earlier commands, which it only names."""
    context = click.Context(command, info_name=f"arena {parent}{command.name}")
    about, _, example = inspect.cleandoc(command.help).replace("\b\n", "").partition("Example:")
    usage = " ".join([context.info_name, *command.collect_usage_pieces(context)])
    yield f"### {parent}{command.name}\n\n`{usage}`\n\n{about.strip()}\n"
    yield f"```sh\n{inspect.cleandoc(example)}\n```\n"
    options = [each for each in command.params if isinstance(each, click.Option)]
    records = [record for option in options if (record := option.get_help_record(context))]
    if own := [record for record in records if record not in described]:
        yield "| Option | Meaning | Default |\n|---|---|---|"
        for flag, text in own:
            meaning, default = re.fullmatch(r"(.*?)\s*(?:\[default: (.*)\])?", text, re.DOTALL).groups("")
            cells = (cell.replace("|", r"\|") for cell in (f"`{flag}`", meaning, default))
            yield "| " + " | ".join(cells) + " |"
        yield ""
    if known := [f"`{flag.split()[0]}`" for flag, text in records if (flag, text) in described]:
        yield f"As above: {', '.join(known)}.\n"
    described.update(records)
    for inner in getattr(command, "commands", {}).values():
        yield from describe(inner, described, f"{command.name} ")


def page():
    lines = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK]
    described = set()
    for heading, commands in SECTIONS.items():
        lines.append(f"## {heading}\n")
        lines += [line for command in commands for line in describe(command, described)]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
