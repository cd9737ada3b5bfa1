"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from arena.settings import declared
from arena.settings.declared import Setting

F = TypeVar("F", bound=Callable[..., Any])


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


def _option(setting: Setting) -> Callable[[F], F]:
    if setting is declared.BOTS:
        return click.argument(setting.name, nargs=-1, metavar=setting.metavar)
    how = _CLICK_KINDS.get(setting.kind, {})
    if setting is declared.PLAYERS:  # a config may list them, but the flag takes `2,4`
        how = {}
    elif setting is declared.SANDBOX:
        how = {"flag_value": False, "default": None, "type": bool}
    help = f"{setting.help}  [default: {setting.default}]" if setting.default else setting.help
    return click.option(
        setting.flag or f"--{setting.key}", setting.name, metavar=setting.metavar, help=help, **how
    )


def flags(*settings: Setting) -> Callable[[F], F]:
    """The flags of those settings."""
    return _all_of(*map(_option, settings))


def configurable(*settings: Setting) -> Callable[[F], F]:
    """Their flags, and `--config`. The command hands what it gets to `arena.cli.config.chosen`."""
    config = click.option("--config", metavar="FILE.toml", help="Read these options from a file. Flags win.")
    return _all_of(flags(*settings), config)


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
db = flags(declared.DB)
no_sandbox = flags(declared.SANDBOX)
workers = flags(declared.WORKERS)
cluster = flags(declared.CLUSTER)
game = flags(declared.GAME)
players = flags(declared.PLAYERS)
option = flags(declared.OPTION)
seed = flags(declared.SEED)
limits = flags(*declared.LIMITS)
preload = flags(declared.PRELOAD)
game_id = _all_of(
    click.argument("game_id", callback=_game_id),
    click.option("--from", "file", metavar="FILE", help="Read the game from an export, not the database."),
    db,
)
