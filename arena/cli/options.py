"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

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


db = click.option("--db", metavar="PATH", help="The database.  [default: $ARENA_DB, or results/arena.db]")
no_sandbox = click.option(
    "--no-sandbox",
    "sandbox",
    flag_value=False,
    default=None,
    type=bool,
    help="Run bots unprotected: only for code that you trust. Also ARENA_NO_SANDBOX=1.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
workers = click.option(
    "--workers", type=int, metavar="N", help="Worker processes.  [default: the usable cores]"
)
cluster = click.option("--cluster", metavar="ADDRESS", help="Play on the Dask scheduler at this address.")
game = click.option(
    "--game", multiple=True, metavar="NAME", help="steal-the-pile or pili-pili.  [default: both]"
)
players = click.option("--players", metavar="COUNTS", help="Such as 2,4 or 2-6 or all.  [default: 2-4]")
option = click.option(
    "--option",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    help="A game option: missions=all|standard|none, limit=1..50.",
)
seed = click.option(
    "--seed", metavar="TEXT", help="Fix the deals, for practice.  [default: secret and random]"
)
limits = _all_of(
    click.option("--move-time", type=float, metavar="SECONDS", help="CPU time for each move.  [default: 1]"),
    click.option(
        "--time-bank", type=float, metavar="SECONDS", help="Extra CPU time for each game.  [default: 2]"
    ),
    click.option("--import-time", type=float, metavar="SECONDS", help="Time to import a bot.  [default: 20]"),
    click.option("--memory", type=int, metavar="MB", help="Memory for each bot.  [default: 1024]"),
)
game_id = _all_of(
    click.argument("game_id", callback=_game_id),
    click.option("--from", "file", metavar="FILE", help="Read the game from an export, not the database."),
    db,
)
