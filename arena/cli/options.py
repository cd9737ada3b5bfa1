"""Flags from settings, and help that groups them."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from arena.settings.groups import LIMITS, Machine, Rules
from arena.settings.setting import Group, Setting

F = TypeVar("F", bound=Callable[..., Any])

_MANY_OPTIONS = 12


class _Option(click.Option):
    def __init__(self, *names: Any, heading: str, **how: Any) -> None:
        super().__init__(*names, **how)
        self.heading = heading


class Command(click.Command):
    """If it has many options, its help lists them under their groups' headings."""

    def sections(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        is_long = len(self.params) > _MANY_OPTIONS
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                heading = getattr(param, "heading", "Other options") if is_long else "Options"
                found.setdefault(heading, []).append(record)
        return dict(sorted(found.items(), key=lambda item: item[0] == "Other options"))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, records in self.sections(ctx).items():
            with formatter.section(heading):
                formatter.write_dl(records)


def command(name: str | None = None) -> Callable[[Callable[..., Any]], Command]:
    return click.command(name, cls=Command)


def _all_of(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _pairs(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} must look like KEY=VALUE, such as missions=none.")
    return dict(text.split("=", 1) for text in texts)


def _game_id(ctx: click.Context, param: click.Parameter, text: str) -> tuple[str | None, int]:
    name, _, number = text.rpartition(":")
    if not (number.strip().isdecimal() and len(number) < 19):
        raise click.BadParameter(f"{text!r} must look like 17 or spring:17.")
    return name or None, int(number)


_CLICK_KINDS: dict[str, dict[str, Any]] = {
    "texts": {"multiple": True},
    "bots": {"multiple": True},
    "pairs": {"multiple": True, "callback": _pairs},
    "count": {"type": int},
    "number": {"type": float},
    "seconds": {"type": float},
    "flag": {"is_flag": True, "default": None},
}


def _option(group: type[Group], setting: Setting[Any]) -> Callable[[F], F]:
    if setting.name == "bots":
        return click.argument(setting.name, nargs=-1, metavar=setting.metavar)
    how = _CLICK_KINDS.get(setting.kind, {})
    if setting.name == "sandbox":
        how = {"flag_value": False, "default": None, "type": bool}
    flag, how = setting.flag or f"--{setting.key}", {**how, "heading": group.heading}
    return click.option(flag, setting.name, cls=_Option, metavar=setting.metavar, help=setting.help, **how)


def flags(group: type[Group], *names: str) -> Callable[[F], F]:
    """The flags of a group's settings: those named, or else all."""
    return _all_of(*(_option(group, setting) for setting in group.settings(*names)))


def groups(*groups: type[Group]) -> Callable[[F], F]:
    return _all_of(*map(flags, groups))


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
config = click.option("--config", metavar="FILE.toml", help="Read these options from a file. Flags win.")
db = flags(Machine, "db")
no_sandbox = flags(Machine, "sandbox")
workers = flags(Machine, "workers")
# A check has other defaults than a tournament.
checked_rules = _all_of(
    click.option(
        "--game",
        multiple=True,
        metavar="NAME",
        help="Check only this game.  [default: all that a bot enters]",
    ),
    click.option(
        "--players",
        metavar="COUNTS",
        help="Such as 2,4 or 2-6 or all.  [default: 2-4, and the largest table]",
    ),
    flags(Rules, "option", *LIMITS),
)
game_id = _all_of(
    click.argument("game_id", callback=_game_id),
    click.option("--from", "file", metavar="FILE", help="Read the game from an export, not the database."),
    db,
)
