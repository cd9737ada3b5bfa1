"""Watching one game, and playing one in person."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from arena.engine.chance import root_key
from arena.engine.record import Exported, export, seat_names
from arena.engine.registry import find_game
from arena.engine.state import as_integer
from arena.engine.story import story
from arena.errors import UsageError
from arena.files import user_path
from arena.results.exports import export_game, find_in_file, seat_of
from arena.results.logs import game_words
from arena.results.writing import write_whole
from arena.sources.find import find_bot
from arena.store.database import DatabasePath, database_path, reading
from arena.store.tournaments import find_tournament

FilePath = str | os.PathLike[str]

_USUAL_PLAYERS = 4


def replay_game(
    id: int,
    name: str | None = None,
    *,
    seat: int | None = None,
    logs: str | None = None,
    html: FilePath | None = None,
    file: FilePath | None = None,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Tell one game in words, as `arena replay` does, and perhaps write it as a page.

    The result has the game's `tournament`, `id`, `game`, `scores` and `places`, its players' `names`, the
    `seat` that was asked for, and `steps`. A step has the `move`'s number as text (empty for a deal), its
    `lines`, the `fault` just before it or None, and the bot's `output`. `last_output` is from `game_over`.

    Args:
        id: The game's id.
        name: The tournament. By default, the latest.
        seat: Tell only what this seat saw. A page then holds nothing else.
        logs: A bot of that game, whose own words to show at each of its moves.
        html: Write the game to this file, as one self-contained page. Of the faults' messages it has only
            those of `seat` or `logs`, so that it can be passed on.
        file: Read the game from this export, and not from the database.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such game, seat or bot, or the page cannot be written.
    """
    record = read_game(id, name, file, db)
    names = seat_names(record["seats"])
    if seat is not None and as_integer(seat) not in range(len(names)):
        raise UsageError(f"Game {id} has seats 0 to {len(names) - 1}, and no seat {seat!r}.")
    notes: dict[int, str] = {}
    own = [] if seat is None else [seat]
    if logs is not None:
        notes = game_words(record, logs, None if file else database_path(db))
        own = [seat_of(record, logs) or 0]  # `game_words` has refused a bot that did not play
        if seat not in (None, *own):
            raise UsageError(f"Seat {seat} did not see what {logs} printed: that bot had seat {own[0]}.")
    if html is not None:
        from arena.site.viewer import standalone_page

        path = user_path(html)
        if file is not None and path.exists() and path.samefile(user_path(file)):
            raise UsageError(f"{file} is the export that is being read. Name another file for the page.")
        opening = own[0] if own else None
        page = standalone_page(record, notes=notes, seat=opening, only_seat=seat is not None, messages=own)
        write_whole(path, [page])
    return {key: record[key] for key in ("tournament", "id", "game", "scores", "places")} | {
        "names": names,
        "seat": seat,
        "steps": list(_steps(record, seat, notes)),
        "last_output": notes.get(len(record["moves"]), ""),
    }


def read_game(id: int, name: str | None, file: FilePath | None, db: DatabasePath) -> dict[str, Any]:
    """One game as it is exported, from a file or else the database."""
    if as_integer(id) is None:
        raise UsageError(f"A game's id is a whole number, not {id!r}.")
    if file is not None:
        return find_in_file(user_path(file), name, id)
    with reading(db) as database:
        return export_game(database, find_tournament(database, name), int(id))


def _steps(record: Exported, seat: int | None, notes: Mapping[int, str]) -> Iterator[dict[str, Any]]:
    for step in story(record, [seat]):
        if telling := step.tellings[0]:
            fault = telling.fault and {key: telling.fault[key] for key in ("seat", "kind", "message")}
            if fault and seat not in (None, fault["seat"]):
                fault = {**fault, "message": None}  # which may quote another bot's cards
            yield {
                "move": telling.number,
                "lines": "\n".join(telling.lines).split("\n"),
                "fault": fault,
                "output": "" if step.at is None else notes.get(step.at, ""),
            }


def play_table(
    game: str,
    *,
    players: int | None = None,
    against: FilePath | Iterable[FilePath] | None = (),
    seat: int | None = 0,
    option: Mapping[str, object] | None = None,
    seed: int | str | None = None,
    sandbox: bool | None = None,
    db: DatabasePath = None,
    say: Callable[[str], None] | None = print,
    ask: Callable[[str], str] | None = input,
    note: Callable[[str], None] | None = None,
) -> dict[str, Any] | None:
    """Seat a person against sandboxed bots, as `arena play` does. Nothing is stored.

    Returns the game as `arena export` would give it, or None if the person left by typing "quit".

    Args:
        game: The card game.
        players: The seats, the person's included. By default one more than the opponents, or else the
            nearest to 4 that the game allows.
        against: The opponents, repeated until the table is full. By default `counter`, or for a plugin's
            game its stand-in.
        seat: The person's seat, from 0.
        option: The game's options, by name.
        seed: Fixes the deal.
        sandbox: False runs the opponents unprotected.
        db: The database, in which to look up an opponent such as `ada@2`.
        say: Shows the person a line.
        ask: Shows a question, and returns the answer.
        note: Shows a warning. By default, `say`.

    Raises:
        ArenaError: An argument is wrong, or an opponent cannot be loaded or does not play that game.
    """
    from arena.local.person import Left, Person
    from arena.local.table import play_at_table
    from arena.settings.groups import Machine, Rules
    from arena.settings.play import settings_of
    from arena.store.versions import version_lookup

    rules = find_game(game)
    against, seat = () if against is None else against, 0 if seat is None else seat
    say, ask = say or print, ask or input
    bots = [against] if isinstance(against, str | os.PathLike) else list(against)
    if players is None:
        wanted = len(bots) + 1 if bots else _USUAL_PLAYERS
        players = min(rules.players, key=lambda count: abs(count - wanted))
    rules.check_players(players)
    settings = settings_of(Rules(game, players, option), Machine(sandbox=sandbox), seed)
    entries = [find_bot(bot, version_lookup(db)) for bot in bots]
    try:
        names, record = play_at_table(settings, entries, seat, partial(Person, say=say, ask=ask), note or say)
    except Left:
        return None
    return export(record, root_key(settings.seed), "", rules, settings.contests[0].options, names)
