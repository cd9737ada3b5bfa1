"""Personal links to a server, and what an author does with one. `serve` itself is in `arena.server`."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from textwrap import indent
from typing import Any
from urllib.parse import urlsplit

from arena.entries.authors import find_person, require_person
from arena.entries.client import Client
from arena.entries.courses.enrol import enrol, read_rows
from arena.entries.field import name_in_use
from arena.errors import ArenaError, UsageError
from arena.files import user_path
from arena.observer import QUIET, Note, Observer
from arena.settings.competition import read_competition
from arena.settings.groups import Duelling, Importing, Machine, Rules
from arena.settings.play import read_players
from arena.sources.inbox import entered_path
from arena.store.database import Database, DatabasePath, writing
from arena.store.links import DEFAULT_URL, has_link, link_address, replace_link, revoke_link
from arena.store.remembered import recall
from arena.store.versions import Author, add_author, members_of, owner_of


def invite(
    names: str | Iterable[str] | None = (),
    *,
    roster: str | os.PathLike[str] | None = None,
    teams: str | None = None,
    url: str | None = None,
    revoke: bool | None = False,
    db: DatabasePath = None,
    _observer: Observer = QUIET,
) -> list[dict[str, Any]]:
    """Make personal links to the server, and return a `{"name", "link"}` for each.

    The name is the public one. A team's link also has the `member` whom it is for.
    A link is its person's only credential. It is stored as a hash, so it cannot be shown again.
    This works whether or not the server is running, and needs no extra.

    Args:
        names: Public names, real names, ids or addresses. A team's name means all its members, and an unknown
            name becomes an author. The old link stops working, and its browsers are signed out.
        roster: A CSV of students, as `import` reads it. Only those who have no link get one.
        teams: The roster's column that names each person's team. It is remembered.
        url: The server's address. By default, the one that it was last started with.
        revoke: Take these authors' links away, and make none. Each `link` is then None. Their bots
            go on playing.
        db: The database, which is made if need be.

    Raises:
        UsageError: A name, the roster or the address cannot be used. No link is changed then.
    """
    names = [names] if isinstance(names, str) else [] if names is None else list(names)
    if not names and roster is None:
        raise UsageError("Name the authors, or give a --roster.")
    base = None if url is None else read_url(url)
    asked, note = Importing(roster, teams), _observer.note
    if roster is not None:  # or a team's members would become authors, under their real names
        asked = read_competition().under("import", asked)
    with writing(db, create=not revoke) as database:
        rows = read_rows(database, asked.roster, asked.teams, note)
        with database.transaction():
            enrolment = enrol(database, rows, asked.teams)
            has_renamed = enrolment.save(database, note)
            people = [each for name in names for each in _people_called(database, name, not revoke, note)]
            for student in enrolment.listed:
                if student.author and (
                    revoke or not (has_link(database, student.author.id) or student.owner.is_removed)
                ):
                    people.append(student.author)
            if not (base := base or recall(database, "url")) and people and not revoke:
                note(f"No server has run yet, so links start with {DEFAULT_URL}. --url changes that.")
            base = base or DEFAULT_URL
            links = [
                _link(database, it, None if revoke else base) for it in {it.id: it for it in people}.values()
            ]
    if has_renamed:
        from arena.site.publishing import refresh_sites

        refresh_sites(database.path, note)
    return links


def _people_called(database: Database, name: str, is_inviting: bool, note: Note) -> list[Author]:
    if not is_inviting:
        return members_of(database, require_person(database, name))
    if found := find_person(database, name):
        if owner_of(database, found).removed:
            raise UsageError(f"{name} has been removed. `arena authors remove --undo` brings them back.")
        return members_of(database, found)
    is_alike = name_in_use(database, name) and not entered_path(name)
    author = add_author(database, name)
    if is_alike:
        raise UsageError(f"The name {name!a} looks like one that is in use.")
    note(f"{author.name} is a new author, and that name is public.")
    return [author]


def _link(database: Database, person: Author, base: str | None) -> dict[str, Any]:
    """Replace a person's link, or with no address revoke it."""
    revoke_link(database, person.id)
    link = base and link_address(base, replace_link(database, person.id))
    member = {"member": person.real_name or person.student_id or person.name} if person.team_id else {}
    return {"name": owner_of(database, person).name, "link": link} | member


def upload_bot(
    path: str | os.PathLike[str],
    *,
    to: str | None = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Upload a bot to a server, wait for its check, and return the upload as `GET /api/versions` lists it.

    A bot that fails its check raises nothing: the upload's `status` is then `failed`. This needs no extra.

    Args:
        path: A bot's file, folder or archive. `NAME@N` goes back to version N.
        to: The author's personal link. By default, `$ARENA_LINK`.

    Raises:
        UsageError: The path is not a bot, or the link is not a link.
        ArenaError: The server cannot be reached, or refuses: the link is revoked, the day's uploads are
            used up, or the deadline has passed.
    """
    client, seen = Client(to or os.environ.get("ARENA_LINK", "")), set()

    def watch(upload: dict[str, Any]) -> None:
        for step in upload["report"]["steps"] if upload["report"] else ():
            # A check starts again if the server does.
            if (step["name"], step["status"]) not in seen:
                seen.add((step["name"], step["status"]))
                _observer.stepped(step)

    upload = client.wait(client.send(user_path(path)), watch)
    watch(upload)
    return upload


def duel_on_server(
    link: str,
    bot: str | os.PathLike[str],
    rival: str | os.PathLike[str],
    asked: Duelling,
    rules: Rules,
    machine: Machine,
    observer: Observer,
) -> dict[str, Any]:
    """Play an unrated match, and return it as a duel."""
    given = asked.given | rules.given | machine.given
    for setting in (*asked.settings(), *rules.settings(), *machine.settings()):
        if setting.name in given.keys() - {"game", "players", "seed", "save"}:
            flag = setting.flag or f"--{setting.key}"
            raise UsageError(f"A server plays a match by its own rules and limits, so leave out {flag}.")
    client, path = Client(link), user_path(bot)
    if asked.save and asked.save.resolve() == path.resolve():
        raise UsageError(f"Saving the games would overwrite {bot}. Name another file, such as duel.jsonl.")
    if asked.save and (asked.save.is_dir() or not asked.save.parent.is_dir()):
        raise UsageError(f"The games cannot be saved as {asked.save}. Name a file in a folder that exists.")
    fields = {
        "rival": os.fspath(rival),
        "game": ",".join(rules.game) if "game" in given else "",
        "players": ",".join(map(str, read_players(rules.players) if "players" in given else ())),
        "seed": "" if asked.seed is None else str(asked.seed),
    }
    match = client.play(path, fields, observer.note)
    if match["status"] == "failed":
        evidence = [indent(match[key].rstrip(), "    ") for key in ("traceback", "output") if match[key]]
        raise ArenaError("\n".join([match["problem"], *evidence]))
    if asked.save:
        lines = [json.dumps(game, separators=(",", ":")) + "\n" for game in client.games(match["match"])]
        asked.save.write_text("".join(lines), encoding="utf-8", newline="\n")
    return _as_duel(match)


def _as_duel(match: Mapping[str, Any]) -> dict[str, Any]:
    """A finished match under a duel's keys, where the interval is that of the edge."""
    winner = match["bot"] if match["low"] > 0.5 else match["rival"] if match["high"] < 0.5 else None
    return {
        "bots": [match["bot"], match["rival"]],
        "verdict": "better" if winner else "undecided",
        "winner": winner,
        "share": match["share"],
        "edge": match["share"] - 0.5,
        "low": match["low"] - 0.5,
        "high": match["high"] - 0.5,
        "margin": 0.0,
        "interrupted": False,
        "faults": [match["faults"], match["rival_faults"]],
        "first_faults": [match["first_fault"], None],
        "tracebacks": [match["traceback"], None],
        "output": [match["output"], None],
        **{
            key: match[key] for key in ("deals", "games", "divisions", "match", "seed", "cut_short", "change")
        },
    }


def games_on_server(link: str, id: int | None, *others: object) -> Iterator[dict[str, Any]]:
    """Yield an author's ladder games, or the one with that id. The `others` must not be given."""
    if any(other is not None for other in others):
        raise UsageError(
            "A server gives your own games on its ladder, so name no tournament, bot or database."
        )
    for game in Client(link).games():
        if id is None:
            yield game
        elif game["id"] == id:
            yield game
            return
    if id is not None:
        raise UsageError(f"You did not play game {id} of the ladder.")


def read_url(url: str) -> str:
    """A server's base address, without its final slash."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not url.isascii() or not url.isprintable() or set(url) & set(' "#;<>?@\\'):
        raise UsageError(f"The server's address must look like https://example.org/arena, not {url!r}.")
    return url
