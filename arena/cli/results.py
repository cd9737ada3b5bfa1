"""Commands that read results."""

from typing import Any

import click

from arena.cli import options


@click.command()
@click.argument("name", required=False)
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option(
    "--overall", is_flag=True, help="A gradebook: one row a bot, with absent authors and private ids."
)
@click.option("--out", metavar="FILE", help="Write the CSV or JSON to this file, which Excel opens rightly.")
@click.option("--season", metavar="NAME", help="Add up the tournaments of this season.")
@click.option("--best", type=int, metavar="N", help="In a season, count only each bot's best N results.")
@click.option("--head-to-head", is_flag=True, help="Also show each division's results pair by pair.")
@options.db
def standings(
    name: str | None, as_json: bool, as_csv: bool, head_to_head: bool, out: str | None, **choice: Any
) -> None:
    """Print a tournament's standings, also during a run, or a season's.

    \b
    Example:
      arena standings spring --csv --overall --out grades.csv
    """
    import sys

    from arena.api import results
    from arena.cli import tables, terminal

    if as_json and as_csv:
        raise click.UsageError("--json and --csv cannot go together.")
    db, season = choice["db"], choice["season"]
    results.check_subject(name, season, choice["best"])
    if as_json or as_csv or out is not None:
        for piece in results.standings_text(name, json=as_json, out=out, **choice):
            if as_json:
                sys.stdout.write(piece)
            else:
                click.echo(piece.encode(), nl=False)
        if out is not None:
            terminal.note(f"Wrote {out}.")
    elif season is not None:
        tables.print_season(results.read_season(season, best=choice["best"], db=db))
    elif choice["overall"]:
        tables.print_gradebook(results.read_gradebook(name, db=db))
    else:
        tables.print_standings(results.read_standings(name, db=db, lazy=True), head_to_head)


@click.command()
@click.argument("name", required=False)
@click.option("--id", type=int, help="Only this game.")
@click.option("--bot", help="Only this bot's games.")
@options.db
def export(name: str | None, **choice: Any) -> None:
    """Print a tournament's games as JSON Lines.

    \b
    Example:
      arena export spring --bot ada
    """
    import json
    import sys

    from arena.api.results import read_games

    for game in read_games(name, **choice):
        sys.stdout.write(json.dumps(game) + "\n")


@click.command()
@click.argument("name", required=False)
@options.db
def verify(name: str | None, db: str | None) -> None:
    """Re-play every stored game through the rules; exit 1 on any mismatch.

    \b
    Example:
      arena verify spring
    """
    from arena.api.results import verify_tournament
    from arena.cli import terminal

    result = verify_tournament(name, db=db)
    for problem in result["problems"]:
        terminal.say(problem)
    if count := len(result["problems"]):
        terminal.say(f"{result['tournament']} does not verify: {count:,} mismatch{'es' * (count > 1)}.")
        raise SystemExit(1)
    terminal.say(f"All {result['games']:,} games of {result['tournament']} follow the rules and the seed.")


@click.command()
@click.argument("bot")
@click.argument("name", required=False)
@click.option("--all", "everything", is_flag=True, help="Show every fault, not the first 20.")
@options.db
def logs(bot: str, name: str | None, everything: bool, db: str | None) -> None:
    """Show a bot's output and faults.

    \b
    Example:
      arena logs ada spring
    """
    from arena.api.results import read_logs
    from arena.cli import terminal

    terminal.say(read_logs(bot, name, all=everything, db=db))


COMMANDS = (standings, export, verify, logs)
