"""`arena final`: the ladder's rules and field, as a settled tournament. It needs no extra."""

import os
import time
from dataclasses import replace
from typing import Any

from arena.api.running import conclude
from arena.entries.watch import update_field
from arena.errors import ArenaError
from arena.formats.planning import Request
from arena.formats.round_robin import RoundRobin
from arena.formats.swiss import Swiss
from arena.observer import QUIET, Note, Observer
from arena.runner.final import bring_to_rest, finalists, ladder_for_final, still_open
from arena.runner.tournament import Run
from arena.sandbox.doctor import why_unavailable
from arena.sandbox.helpers import shared_helpers
from arena.server.checks import Checks
from arena.server.policy import Policy
from arena.settings.competition import Competition, in_words, read_competition
from arena.settings.groups import Climbing, Final, Hosting, Machine, Publishing, Rules, Schedule, Settle
from arena.settings.play import Settings, settings_of, stored_rules
from arena.settings.setting import Duration
from arena.site.choices import prepare_site
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.names import clean_name
from arena.store.database import Database, DatabasePath, database_path, reading, writing
from arena.store.locks import hold, is_held, lock_of
from arena.store.remembered import remember
from arena.store.tournaments import check_name_free
from arena.store.uploads import open_uploads, release_held
from arena.text import counted, listed

_LARGEST_ROUND_ROBIN = 100
_HELD = "SELECT DISTINCT name FROM upload JOIN author ON author.id = author_id WHERE status = 'held'"


def run_final(
    *,
    name: str | None = None,
    ladder: str | None = None,
    top: int | None = None,
    settle: int | None = None,
    public: bool | None = None,
    deals: int | None = None,
    margin: float | None = None,
    settle_cap: int | None = None,
    duration: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    db: DatabasePath = None,
    sandbox: bool | None = None,
    site: str | os.PathLike[str] | None = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Play the final of a ladder, and return its standings with its `verification` and its `audit`.

    It has the ladder's games, tables, options and limits, and new secret deals. Each author's last good
    version plays, once the uploads that are waiting have been checked. House bots and the disqualified
    do not.

    Args:
        name: The tournament's name. By default, "final".
        ladder: The ladder's name. By default, the only one.
        top: Only the ladder's best authors, this many.
        settle: Play on until this many top places are clear. By default, 3.
        public: Show it at once. By default it is private until it is published.
        deals: Deals at each table. By default enough for 60 a bot in each division.
        margin: While settling, a difference in share that counts as a tie.
        settle_cap: The most games to spend on settling.
        duration: The longest to spend on settling (`--for`).
        workers: Worker processes. By default the usable cores.
        cluster: The address of a Dask scheduler to play on.
        db: The database. By default $ARENA_DB, or results/arena.db.
        sandbox: False runs the bots unprotected.
        site: The folder to write the site to, if it is public. By default no site is written.

    Raises:
        ArenaError: There is no ladder, the name is taken, an upload cannot be checked, too few authors are
            left, or its games do not verify. After an interruption, `resume_tournament` goes on.
    """
    competition, note, path = read_competition(), _observer.note, database_path(db)
    asked = competition.under("final", Final(name, ladder, top, settle, public))
    machine = competition.under("final", Machine(workers, cluster, db, sandbox))
    schedule = competition.under("final", Schedule(name=asked.name, deals=deals, private=not asked.public))
    settling = competition.under("final", Settle(asked.settle, margin, settle_cap, duration))
    with reading(path) as database:
        check_name_free(database, clean_name(asked.name, "A tournament's name"))
        named = asked.ladder or competition.under("serve", Climbing()).given.get("name")
        followed = ladder_for_final(database, named)
        ladder, rules = followed.name, Rules(**stored_rules(followed))
    settings = settings_of(rules, machine)
    note(f"Rules from the ladder {ladder!r}: {in_words(rules.given)}.")

    with shared_helpers():
        with writing(path) as database:
            for text in still_open(database):
                note(text)
            _await_uploads(database, settings, competition, note)
            if BOTS_FOLDER.is_dir():
                update_field(database, settings, note, rules.game)
        if asked.top:
            bring_to_rest(ladder, machine, _observer)
        with reading(path) as database:
            found = finalists(database, ladder_for_final(database, ladder), asked.top)
        format = Swiss if len(found.entries) > _LARGEST_ROUND_ROBIN else RoundRobin
        schedule, publishing = schedule.over({"format": format.name}), Publishing(site)
        run = Run(
            Request(schedule, settle=settling, rules=rules, machine=machine, publishing=publishing),
            _observer,
            found,
        )
        prepare_site(run.site, path, publishing, _observer)
        run.plan()
        played = run.play(stored=lambda: _mark(path, schedule.name))
    return conclude(played, machine, _observer, publishing=run.site is not None)


def _mark(db: DatabasePath, name: str | None) -> None:
    """So that it is verified and audited at its end, even if `resume` plays that."""
    with writing(db) as database, database.transaction():
        remember(database, "final", name and clean_name(name))


def _await_uploads(database: Database, settings: Settings, competition: Competition, note: Note) -> None:
    """Wait for the server to check the uploads that it has taken, or with no server check them."""
    waiting = {id for id, *_ in open_uploads(database)}
    if waiting:
        note(f"{counted(len(waiting), 'upload')} came in time, and must be checked first.")

    def are_waiting() -> bool:
        if held := [name for (name,) in database.sql.execute(_HELD)]:
            raise ArenaError(
                f"The upload of {listed(held, 10)} is held back by a fault that is not the bot's. Mend what"
                " the log names, and then start the server again, or stop it and run this again."
            )
        return any(id in waiting for id, *_ in open_uploads(database))

    while waiting and is_held(lock_of(database.path, "server")) and are_waiting():
        time.sleep(0.2)
    if not any(id in waiting for id, *_ in open_uploads(database)):
        return
    if problem := why_unavailable():
        raise ArenaError(
            f"Uploads are only ever checked in the sandbox, which this machine lacks: {problem}."
        )
    # An upload had room when it was taken, and only the competition's file can say what the limit was.
    storage = competition.under("serve", Hosting()).given.get("storage", 1 << 20)
    with hold(lock_of(database.path, "checker"), "A server has just started. Run this again."):
        with database.transaction():
            release_held(database)
        checks = Checks(database, replace(settings, workers=1, sandbox=True), Policy(0, storage))
        try:
            while are_waiting():
                checks.step()
                time.sleep(0.05)
        finally:
            for task in checks.tasks:
                task.stop()
