"""Commands that look after stored tournaments."""

import click

from arena.cli import options


@click.command("list")
@options.db
def list_tournaments(db: str | None) -> None:
    """List the tournaments and their progress.

    \b
    Example:
      arena list
    """
    from arena.cli import terminal
    from arena.store.database import database_path, exists, reading
    from arena.store.tournaments import all_tournaments

    rows = []
    if db or exists(database_path()):
        with reading(db) as database:
            for each in all_tournaments(database):
                marks = {"practice": each.practice, "private": each.private, "no sandbox": not each.sandbox}
                rows.append(
                    (
                        *(
                            each.name,
                            f"{each.created_at.astimezone():%Y-%m-%d %H:%M}",
                            each.format,
                            each.status,
                        ),
                        str(sum(not entrant.excluded for entrant in each.entrants)),
                        f"{each.games_played:,} of {each.games:,}",
                        ", ".join(mark for mark, applies in marks.items() if applies),
                    )
                )
    if rows:
        terminal.print_table(("Name", "Started", "Format", "Status", ">Bots", ">Games", "Notes"), rows)
    else:
        terminal.note("There are no tournaments yet. `arena run` plays one.")


@click.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.db
def delete(name: str, yes: bool, db: str | None) -> None:
    """Remove a tournament and all its games.

    \b
    Example:
      arena delete spring --yes
    """
    from arena.cli import terminal
    from arena.store.database import reading, writing
    from arena.store.tournaments import delete_tournament, find_tournament

    with reading(db) as database:
        tournament = find_tournament(database, name)
        question = f"Delete {tournament.name!r} and its {tournament.games_played:,} games?"
    if not yes:
        click.confirm(question, abort=True, err=True)
    with writing(db) as database:
        delete_tournament(database, find_tournament(database, name))
    terminal.note(f"Deleted {name}. `arena publish` brings the site up to date.")


COMMANDS = (
    list_tournaments,
    delete,
)
