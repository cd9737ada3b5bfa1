"""Playing tournaments, ladders and duels."""

import os
import time
from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

from arena.api.results import verify_tournament
from arena.api.upkeep import audit_tournament
from arena.errors import ArenaError, UsageError
from arena.formats.planning import Request
from arena.observer import QUIET, Observer
from arena.results.standings import load_standings
from arena.results.standings_json import standings_dict
from arena.runner.duel import play_duel
from arena.runner.ladder import open_ladder
from arena.runner.shared_game import with_shared_game
from arena.runner.tournament import Run, resume
from arena.sandbox.helpers import shared_helpers
from arena.settings.competition import Competition, read_competition
from arena.settings.groups import (
    Climbing,
    Duelling,
    Grading,
    Machine,
    Players,
    Publishing,
    Rules,
    Schedule,
    Settle,
)
from arena.settings.play import settings_of
from arena.settings.setting import Duration
from arena.site.choices import note_unused, prepare_site
from arena.sources.find import BotName, find_bot
from arena.store.database import DatabasePath, database_path, reading
from arena.store.remembered import recall
from arena.store.tournaments import find_tournament
from arena.store.versions import version_lookup


def run_tournament(
    bots: BotName | Iterable[BotName] | None = (),
    *,
    name: str | None = None,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    format: str | None = None,
    rounds: int | None = None,
    deals: int | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    private: bool | None = None,
    db: DatabasePath = None,
    site: str | os.PathLike[str] | None = None,
    sandbox: bool | None = None,
    dry_run: bool | None = False,
    season: str | None = None,
    against: BotName | Iterable[BotName] | None = (),
    extend: str | None = None,
    settle: int | None = None,
    margin: float | None = None,
    settle_cap: int | None = None,
    duration: Duration | None = None,
    preload: str | Iterable[str] | None = None,
    title: str | None = None,
    repository: str | None = None,
    replays: int | None = None,
    withdraw: Iterable[str] | None = (),
    runtime: str | os.PathLike[str] | None = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Play a tournament and return its standings, as `arena standings --json` gives them.

    None means what ./competition.toml says, or else the default. A bot that cannot be loaded is left
    out, with the reason, and one that fails in a game loses that game. Neither raises.

    Args:
        bots: Paths, folders of bots, or names such as `greedy` and `ada@2`. By default the bots in ./bots,
            or else the house bots.
        name: The tournament's name. By default the date.
        game: One card game's name, or several. By default both built-in games.
        players: The player counts, such as 4, `[2, 4]`, "2-6" or "all". By default 2 to 4.
        format: "round-robin" (the default) or "swiss".
        rounds: Swiss rounds. By default to suit the field.
        deals: Deals at each table. By default enough for 60 a bot in each division.
        option: The games' options by name.
        seed: Fixes the deals, which makes it a practice tournament. By default secret and random.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        workers: Worker processes. By default the usable cores.
        cluster: The address of a Dask scheduler to play on.
        private: Keep it off the site. By default only a gauntlet is private.
        db: The database. By default $ARENA_DB, or results/arena.db.
        site: The folder to write the site to. By default no site is written.
        sandbox: False runs the bots unprotected.
        dry_run: Write nothing, and return the plan and its estimated cost.
        season: The season that it counts towards.
        against: Reference bots. With these it is a gauntlet, in which each bot meets only them.
        extend: The name of a gauntlet to add the bots to, on its deals and settings.
        settle: After the schedule, play on until this many top places are clear.
        margin: While settling, a difference in share that counts as a tie.
        settle_cap: The most games to spend on settling.
        duration: The longest to spend on settling (`--for`): seconds, or text such as "10m".
        preload: More installed libraries to import once, for the bots that use them.
        title: The site's name. Like the next four, it is remembered.
        repository: Where entrants open pull requests.
        replays: How many replays to publish of each tournament.
        withdraw: The names of tournaments to keep off the site.
        runtime: Where the playground gets Pyodide: an address, a folder to copy, or "none".

    Raises:
        ArenaError: For a wrong argument, too few usable bots, a machine that cannot sandbox them, or a
            failure of the runner's own. Any games so far are stored, and `resume_tournament` goes on.

    Example:
        >>> run_tournament(["ada.py", "greedy"], players=2, deals=10)["overall"][0]["bot"]  # doctest: +SKIP
    """
    # A gauntlet that is extended keeps its own settings.
    competition = read_competition() if extend is None else Competition()
    rules = Rules(game, players, option, move_time, time_bank, import_time, memory, preload)
    publishing = Publishing(site, title, repository, replays, withdraw, runtime)
    request = Request(
        competition.under("run", Schedule(bots, name, format, rounds, deals, seed, private, season, dry_run)),
        competition.under("run", Grading(against, extend)),
        competition.under("run", Settle(settle, margin, settle_cap, duration)),
        competition.rules(rules, _observer.note),
        competition.under("run", Machine(workers, cluster, db, sandbox)),
        competition.under("run", publishing),
    )
    with shared_helpers():
        run = Run(request, _observer)
        save_choices = prepare_site(run.site, request.db, request.publishing, _observer)
        if not run.site:
            note_unused(publishing, "a private tournament" if publishing.site else "this run", _observer.note)
        plan = run.plan()
        if dry_run:
            return plan
        name = run.play(stored=save_choices)
    return conclude(name, request.machine, _observer, publishing=run.site is not None)


def resume_tournament(
    name: str | None = None,
    *,
    db: DatabasePath = None,
    workers: int | None = None,
    cluster: str | None = None,
    sandbox: bool | None = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Finish an interrupted tournament from its bots' stored sources, and return its standings.

    Args:
        name: The tournament. By default the latest.
        db: The database. By default $ARENA_DB, or results/arena.db.
        workers: Worker processes. By default the usable cores.
        cluster: The address of a Dask scheduler to play on.
        sandbox: False runs the bots unprotected.

    Raises:
        ArenaError: If there is no such tournament, another process is running it, or its rules are missing.
    """
    machine = Machine(workers, cluster, db, sandbox)
    with shared_helpers():
        name = resume(name, machine, _observer)
    return conclude(name, machine, _observer)


def run_ladder(
    *,
    name: str | None = None,
    duration: Duration | None = None,
    precision: float | None = None,
    budget: Duration | None = None,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    preload: str | Iterable[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    sandbox: bool | None = None,
    private: bool | None = None,
    db: DatabasePath = None,
    site: str | os.PathLike[str] | None = None,
    title: str | None = None,
    repository: str | None = None,
    replays: int | None = None,
    withdraw: Iterable[str] | None = (),
    runtime: str | os.PathLike[str] | None = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Bring the ladder of ./bots up to date, and return its standings.

    It checks what has changed in ./bots, places new versions, and plays until every rating has reached the
    precision. A ladder is made on first use, and remembers its settings. Those from `game` to `memory` decide
    results, so they cannot be changed later.

    Args:
        name: The ladder's name. By default, "ladder".
        duration: Stop after this long, such as "10m" or a number of seconds, even if it is not at rest.
        precision: Rest once every 95% interval reaches at most this many Elo either way. At first, 30.
        budget: Seek no more games for a version that has used this much time. At first, five minutes.
        game: The card games. By default, both built-in ones.
        players: The table sizes, such as 4, [2, 4] or "2-6". By default, 2 to 4.
        option: Game options, by name.
        seed: Fix the deals of a new ladder, for practice. By default it is secret and random.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        preload: More installed libraries to import once for the bots that use them.
        workers: Worker processes for quick bots. Slow bots get at least one more. By default, the cores.
        cluster: The address of a Dask scheduler to play on.
        sandbox: False runs the bots unprotected.
        private: Whether to keep the ladder off the site.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.
        site: The folder in which to write the site. By default, none is written.
        title: The site's name.
        repository: The address at which entrants open pull requests.
        replays: How many replays the site holds for each tournament.
        withdraw: Tournaments to keep off the site from now on.
        runtime: Where the playground gets Pyodide: an address, a folder to copy, or "none".

    Raises:
        ArenaError: A setting is wrong, or differs from the ladder's; ./bots is missing; another process is
            playing the ladder; or the machine cannot sandbox the bots.
    """
    competition, started, path = read_competition(), time.monotonic(), database_path(db)
    asked = competition.under("ladder", Climbing(name, precision, budget, duration, seed, private))
    rules = Rules(game, players, option, move_time, time_bank, import_time, memory, preload)
    rules = competition.rules(rules, _observer.note)
    machine = competition.under("ladder", Machine(workers, cluster, db, sandbox))
    given = Publishing(site, title, repository, replays, withdraw, runtime)
    publishing = competition.under("ladder", given)
    save_choices = prepare_site(publishing.site, path, publishing, _observer)
    if not publishing.site:
        note_unused(given, "this run", _observer.note)
    with open_ladder(asked, rules, machine, publishing.site, _observer) as runner:
        save_choices()
        runner.run(started + (asked.duration or inf) - time.monotonic())
        name = runner.format.tournament.name
    return conclude(name, machine, _observer)


def run_duel(
    first: BotName,
    second: BotName,
    *,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    margin: float | None = None,
    max_deals: int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    sandbox: bool | None = None,
    preload: str | Iterable[str] | None = None,
    save: str | os.PathLike[str] | None = None,
    db: DatabasePath = None,
    on: str | None = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Play two bots in the sandbox until it is clear which is better, and return the verdict.

    Nothing goes into the database. On Ctrl-C, the KeyboardInterrupt has the verdict so far as its `result`,
    once there is a whole deal to judge by.

    Args:
        first: A path, a bot in ./bots, a version such as `ada@2`, or a house bot.
        second: Its rival, in the same forms.
        game: The games to play. By default Steal the Pile and Pili Pili.
        players: The table sizes, such as 4, "2,4" or "2-6". Stand-ins fill the other seats. By default 2-4.
        option: Game options, such as `{"missions": "none"}`.
        seed: Fixes the deals. By default they are random.
        margin: An edge too small to matter. By default 0.02.
        max_deals: The most deals in each division. By default 5,000.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        workers: Worker processes. By default the usable cores.
        sandbox: False runs the bots unprotected.
        preload: More installed libraries to import once for all of a bot's processes.
        save: A file to export the games to, with what the bots printed.
        db: The database in which to look up a version.
        on: A personal link, to play an unrated match on its server. `second` is then a name there, and of
            the other arguments only `game`, `players`, `seed` and `save` apply.

    Raises:
        ArenaError: If an argument is wrong, a bot cannot be loaded, there is no sandbox, or a server refuses.
    """
    rules = Rules(game, players, option, move_time, time_bank, import_time, memory, preload)
    if on is not None:
        from arena.api.hosting import duel_on_server

        groups = Duelling(seed, margin, max_deals, save), rules, Machine(workers, db=db, sandbox=sandbox)
        return duel_on_server(on, first, second, *groups, _observer)
    competition = read_competition()
    asked = competition.under("duel", Duelling(seed, margin, max_deals, save))
    if asked.margin in (0, 0.5):
        raise UsageError(f"margin must be above 0 and below 0.5, not {asked.margin!r}.")
    machine = competition.under("duel", Machine(workers, sandbox=sandbox))
    one, other = (find_bot(bot, version_lookup(db)) for bot in (first, second))
    rules = with_shared_game(competition.rules(rules, _observer.note), [one, other], machine, _observer.note)
    settings = settings_of(rules, machine, asked.seed)
    if asked.save and asked.save.resolve() in [
        it.resolve() for it in (database_path(db), one.path, other.path)
    ]:
        raise UsageError(f"Saving the games would overwrite {save}. Name another file, such as duel.jsonl.")
    return play_duel(one, other, asked, settings, _observer)


def conclude(name: str, machine: Machine, observer: Observer, publishing: bool = True) -> dict[str, Any]:
    """Report a tournament's standings, write its site if it has one, and return the standings."""
    db = database_path(machine.db)
    with reading(db) as database:
        is_final = recall(database, "final") == name
        tournament = find_tournament(database, name)
        standings, site = load_standings(database, tournament), tournament.site
        observer.finished(standings)
        result = standings_dict(standings, list if observer.wants_head_to_head else None)
    del standings  # publishing makes its own, and a large field's are large
    if is_final:
        result |= _scrutinise(name, machine, observer)
    if site and publishing:
        from arena.site.publishing import publish

        published = publish(db, (), db.parent / site, front=name)
        for note in published.notes:
            observer.note(note)
        observer.published(published.page)
    return result


def _scrutinise(name: str, machine: Machine, observer: Observer) -> dict[str, Any]:
    """Verify a final and audit it, before anybody announces it."""
    verification = verify_tournament(name, db=machine.db)
    if problems := verification["problems"]:
        raise ArenaError(
            f"{name} does not verify, so do not announce it. {problems[0]} `arena verify` says more."
        )
    observer.note(f"All {verification['games']:,} games follow the rules and the seed.")
    audit = audit_tournament(name, workers=machine.workers, sandbox=machine.sandbox, db=machine.db)
    observer.audited(audit)
    return {"verification": verification, "audit": audit}
