"""Commands that read results."""

from typing import Any

import click

from arena.cli import options

_FAULTS_SHOWN = 20


@click.command()
@click.argument("name", required=False)
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--head-to-head", is_flag=True, help="Also show each division's results pair by pair.")
@options.db
def standings(name: str | None, as_json: bool, as_csv: bool, head_to_head: bool, db: str | None) -> None:
    """Print a tournament's standings, also during a run.

    \b
    Example:
      arena standings spring --csv
    """
    from arena.api.results import read_standings
    from arena.cli import terminal
    from arena.cli.tables import print_standings
    from arena.reports.standings import to_csv

    if as_json and as_csv:
        raise click.UsageError("--json and --csv cannot go together.")
    result = read_standings(name, db=db)
    if as_json:
        terminal.print_json(result)
    elif as_csv:
        click.echo(to_csv(result).encode(), nl=False)
    else:
        print_standings(result, head_to_head)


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
    from arena.cli import terminal
    from arena.reports import verify as verifier
    from arena.store.database import reading
    from arena.store.tournaments import find_tournament

    with reading(db) as database:
        tournament, problems = find_tournament(database, name), 0
        for problem in verifier.verify(database, tournament):
            terminal.say(problem)
            problems += 1
        if problems:
            terminal.say(f"{tournament.name} does not verify: {problems:,} mismatch{'es' * (problems > 1)}.")
            raise SystemExit(1)
        terminal.say(
            f"All {tournament.games_played:,} games of {tournament.name} follow the rules and the seed."
        )


@click.command()
@click.argument("bot")
@click.argument("name", required=False)
@click.option("--all", "everything", is_flag=True, help=f"Show every fault, not the first {_FAULTS_SHOWN}.")
@options.db
def logs(bot: str, name: str | None, everything: bool, db: str | None) -> None:
    """Show a bot's output and faults.

    \b
    Example:
      arena logs ada spring
    """
    from arena.cli import terminal
    from arena.reports.logs import log_lines
    from arena.store.database import reading
    from arena.store.tournaments import find_entrant, find_tournament

    with reading(db) as database:
        tournament = find_tournament(database, name)
        entrant = find_entrant(tournament, bot)
        for line in log_lines(database, tournament, entrant, None if everything else _FAULTS_SHOWN):
            terminal.say(line)


COMMANDS = (standings, export, verify, logs)
