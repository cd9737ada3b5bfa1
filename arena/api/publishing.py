"""Writing the site, and feedback for authors."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from arena.errors import UsageError
from arena.files import user_path
from arena.observer import QUIET, Observer
from arena.settings.competition import read_competition
from arena.settings.groups import DEFAULT_SITE, Feedback, Publishing
from arena.settings.play import read_workers
from arena.site.choices import SiteChoices
from arena.site.publishing import Extras, publish, refresh_sites
from arena.store.database import DatabasePath, database_path

Names = str | Iterable[str] | None


def publish_site(
    names: Names = (),
    *,
    site: str | os.PathLike[str] | None = DEFAULT_SITE,
    title: str | None = None,
    repository: str | None = None,
    replays: int | None = None,
    best: int | None = None,
    game: int | str | Iterable[int | str] | None = (),
    withdraw: Names = (),
    all: bool | None = False,
    private: Names = (),
    public: Names = (),
    sources: bool | None = False,
    logs: bool | None = False,
    runtime: str | os.PathLike[str] | None = None,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Write the static site, all or nothing. Whatever is not given stays as it was left for that folder.

    Returns the `page` to open, the `tournaments` on the site, those just `removed`, those `withdrawn`, and
    `notes` that say so in words.

    Args:
        names: The tournaments to show; the others are withdrawn. A private one is shown only this time.
        site: The folder: a new or empty one, or one that holds a site.
        title: The site's name.
        repository: Where entrants open pull requests. Empty for nowhere.
        replays: How many games of each tournament get a replay. Until it is set, the notable ones, up to 400.
        best: In a season's table, count each bot's best results, this many. 0 for all.
        game: Games to publish beyond the cap, such as `"spring:17"`, or `17` in the newest tournament shown.
        withdraw: Tournaments to keep off this site.
        all: Bring back every tournament that was withdrawn.
        private: Tournaments to make private, which keeps them off every site and the server.
        public: Tournaments to make public, and to bring back.
        sources: Show each bot's source, only this time.
        logs: Show each bot's output and the texts of its faults, only this time.
        runtime: Where the playground gets Pyodide: an address, a folder to copy, or "none".
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: A name or a choice is wrong, or the folder cannot be written. The site is as it was.
    """
    names = _list(names)
    if names and all:
        raise UsageError("Name the tournaments to show, or give --all, and not both.")
    game = () if game is None else game
    games = [_game_id(text) for text in ([game] if isinstance(game, (int, str)) else game)]
    asked = read_competition().under(
        "publish", Publishing(site, title, repository, replays, withdraw, runtime)
    )
    folder = user_path(DEFAULT_SITE if site is None else site)
    published = publish(
        database_path(db),
        names,
        folder,
        choices=SiteChoices.of(asked, best),
        extras=Extras(bool(all), _list(private), _list(public), games, bool(sources), bool(logs)),
    )
    if private:
        refresh_sites(database_path(db), published.notes.append, but=folder)
    return asdict(published) | {"page": str(published.page)}


def write_feedback(
    name: str | None = None,
    *,
    out: str | os.PathLike[str],
    bot: str | Iterable[str] | None = (),
    system: str | None = None,
    replays: int | None = Feedback().replays,
    review: int | None = Feedback().review,
    workers: int | None = None,
    db: DatabasePath = None,
    _observer: Observer = QUIET,
) -> list[dict[str, Any]]:
    """Write one private zip for each author: their standing, log, faults, games, replays and review.

    Returns each one's `bot`, `file` and gradebook `status`. A gauntlet marks whatever is entered afterwards,
    as the zips show its deals.

    Args:
        name: The tournament, which must be finished or a ladder. By default, the latest.
        out: The folder for the zips. Earlier feedback in it is replaced.
        bot: Only these authors. By default, all but the house bots and a gauntlet's references.
        system: "moodle" puts them all in one zip for its bulk upload: `out` if that ends in `.zip`, or else
            `moodle.zip` in it. The command calls this `--for`.
        replays: The most replays in a zip, beyond those that its review links to.
        review: How many of a bot's games of each card game to review. 0 for no review.
        workers: How many bots' feedback to write at once. By default, the usable cores.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: A name is wrong, the tournament is unfinished, or `out` is no safe place.
        OSError: A zip cannot be written. Those before it are whole.
    """
    from arena.site.feedback import write_for_moodle, write_zips

    if system is not None and system.lower() != "moodle":
        raise UsageError(
            f"Feedback can be packed only for moodle, not for {system!r}. Leave out --for, for a zip each."
        )
    write, asked = write_for_moodle if system else write_zips, Feedback(replays, review)
    return write(
        database_path(db), name, user_path(out), _list(bot), asked, read_workers(workers), _observer.note
    )


def _list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [] if names is None else list(names)


def _game_id(game: int | str) -> tuple[str | None, int]:
    name, _, number = str(game).rpartition(":")
    if not (number.strip().isdecimal() and len(number) < 19):
        raise UsageError(f"A game to publish must look like 17 or spring:17, not {game!r}.")
    return name or None, int(number)
