"""Personal links to a server, and uploading with one. `serve` itself is in `arena.server`."""

import os
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from arena.entries.client import Client
from arena.entries.courses.enrol import enrol
from arena.errors import UsageError
from arena.files import user_path
from arena.observer import QUIET, Observer
from arena.store.database import DatabasePath, writing
from arena.store.links import has_link, link_address, remembered_url, replace_link, revoke_link
from arena.store.versions import add_author, find_author, require_author


def invite(
    names: str | Iterable[str] | None = (),
    *,
    roster: str | os.PathLike[str] | None = None,
    url: str | None = None,
    revoke: bool | None = False,
    db: DatabasePath = None,
    _observer: Observer = QUIET,
) -> list[dict[str, Any]]:
    """Make personal links to the server, and return a `{"name", "link"}` for each.

    A link is its author's only credential. It is stored as a hash, so it cannot be shown again.
    This works whether or not the server is running, and needs no extra.

    Args:
        names: Public names. A new name becomes an author. An author's old link stops working, and
            the browsers that used it are signed out.
        roster: A CSV of students, as `import` reads it. Only those who have no link get one.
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
    with writing(db, create=not revoke) as database:
        enrolled = [] if roster is None else enrol(database, user_path(roster), _observer.note)
        with database.transaction():
            if revoke:
                named = [require_author(database, name) for name in names]
            else:
                named = [find_author(database, name) or add_author(database, name) for name in names]
                enrolled = [author for author in enrolled if not has_link(database, author.id)]
            base, rows = base or remembered_url(database), []
            for author in {author.id: author for author in (*named, *enrolled)}.values():
                if revoke:
                    revoke_link(database, author.id)
                link = None if revoke else link_address(base, replace_link(database, author.id))
                rows.append({"name": author.name, "link": link})
    return rows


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
