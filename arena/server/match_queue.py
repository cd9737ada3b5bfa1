"""The supervised process that plays the stored matches, each in a child.

It has sandbox helpers of its own, so that its bots too run at a lower priority than any check. A match that a
crash cuts short is played again from its start.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from arena.engine.registry import find_game
from arena.errors import UsageError
from arena.runner.match import Played, play_match
from arena.sandbox.helpers import shared_helpers
from arena.server.log import log
from arena.server.policy import Policy
from arena.server.processes import ChildTask, Tell, beating, step_aside
from arena.server.rivals import other_authors
from arena.settings.groups import Machine, Rules
from arena.settings.play import Settings, read_players, read_workers, settings_of
from arena.sources.house import STAND_IN_BOT, house_entry, stand_in_entry
from arena.sources.intake import Refused, read_upload
from arena.sources.source import Entry
from arena.store import matches
from arena.store.database import Database, writing
from arena.store.locks import hold, lock_of
from arena.store.matches import Match
from arena.store.versions import author_by_id, version_entry
from arena.workers.base import describe

LIMIT_SECONDS = 60  # after which a match that has no whole deal is stopped

_MOST_SECONDS, _LEAST_SECONDS = 15, 2  # of play, after which a match stops if it has a whole deal
_QUEUE_SECONDS = 45  # in which a queue should be got through
_SLOW_SECONDS = 6  # after which a match no longer keeps others from starting
_MOST_FOR_A_CORE = 3
_NICENESS = 2  # between the checks and the ladder
_OUR_FAULT = (
    "A fault of the server, and not of your bot, stopped this match. Try again, or tell the organiser."
)
_MOST_FAULTS = 3  # of our own in a row, from which /healthz tells
_FAILING = "Matches fail by a fault of the server, which its log names."
_TOO_SLOW = (
    f"In {LIMIT_SECONDS} seconds, not one deal was played at every table."
    " Choose one card game and one number of players, or a quicker rival."
)


def run_matches(tell: Tell, db: Path, policy: Policy, rules: dict[str, Any]) -> None:
    """Play matches for ever. `rules` are the ladder's stored ones."""
    step_aside(_NICENESS)
    beat = beating(tell)
    with (
        hold(lock_of(db, "matches"), "Another server is playing matches."),
        writing(db) as database,
        shared_helpers(),
    ):
        queue = _Queue(database, policy, rules)
        try:
            while True:
                queue.step()
                beat(_FAILING if queue.faults >= _MOST_FAULTS else None)
                if pipes := [task.pipe for _, task in queue.running.values()]:
                    wait(pipes, 0.1)
                else:
                    time.sleep(0.1)
        finally:
            for _, task in queue.running.values():
                task.stop()


def narrowed(
    rules: dict[str, Any], games: str | None, players: str | None, seed: str | None = None
) -> Settings:
    """The ladder's settings, for only some of its divisions. Raise UsageError if it has none such."""
    settings = settings_of(Rules(**rules), Machine(1, sandbox=True), seed)
    names = {find_game(name.strip()).name for name in games.split(",")} if games else set(rules["game"])
    counts = set(read_players(players or "all") or rules["players"])
    contests = [
        replace(contest, players=fitting)
        for contest in settings.contests
        if contest.game.name in names and (fitting := tuple(sorted(counts & set(contest.players))))
    ]
    if not (contests and names <= set(rules["game"]) and counts <= set(rules["players"])):
        played = "; ".join(
            f"{it.game.name} for {', '.join(map(str, it.players))}" for it in settings.contests
        )
        raise UsageError(f"A match keeps to the ladder's games and player counts: {played}.")
    return replace(settings, contests=tuple(contests))


def earlier_match(database: Database, match: Match) -> Match | None:
    """The author's last finished match before this one, against the same rival and on the same deals."""
    for each in matches.matches_of(database, match.author_id):
        is_like = (each.seed, each.rival) == (match.seed, match.rival)
        if is_like and each.number < match.number and each.status == "finished":
            return each
    return None


class _Queue:
    """An author has one place. Their other matches wait, and let other authors' pass."""

    def __init__(self, database: Database, policy: Policy, rules: dict[str, Any]) -> None:
        self._database, self._policy, self._rules = database, policy, rules
        self._cores = read_workers(None)
        self.running: dict[int, tuple[int, ChildTask]] = {}  # by author, with the match's id
        self.faults = 0  # of our own, since a match last ended without one

    def step(self) -> None:
        for author_id, (id, task) in list(self.running.items()):
            news = next(task.news(), None)
            if news or task.seconds > LIMIT_SECONDS:
                del self.running[author_id]
                with self._attempt(id):
                    if news is None:
                        task.stop()
                    elif news.kind == "failed":
                        raise news.value
                    self._close(id, news.value if news else Played({"problem": _TOO_SLOW}))
                    self.faults = 0
        waiting = matches.open_matches(self._database)
        for id, author_id in waiting:
            if author_id not in self.running and self._has_room():
                with self._attempt(id):
                    self._start(
                        self._database.session.get_one(Match, id, populate_existing=True), len(waiting)
                    )

    def _has_room(self) -> bool:
        fresh = sum(task.seconds < _SLOW_SECONDS for _, task in self.running.values())
        return fresh < self._cores and len(self.running) < _MOST_FOR_A_CORE * self._cores

    def _start(self, match: Match, queued: int) -> None:
        database, author = self._database, author_by_id(self._database, match.author_id)
        with database.transaction():
            rival, match.status = self._rival(match), "playing"
        if not rival:
            self._close(match.id, Played({"problem": "The rival has left the ladder. Choose another."}))
            return
        own = (
            version_entry(database, author, match.version)
            if match.version
            else (match.file, matches.read_draft(database, match))
        )
        settings = narrowed(self._rules, match.game, match.players, match.seed)
        left = _QUEUE_SECONDS - (datetime.now(UTC) - match.received_at).total_seconds()
        share = left * self._cores / queued if queued > self._cores else _MOST_SECONDS
        earlier = earlier_match(database, match)
        is_alike = earlier and (earlier.game, earlier.players) == (match.game, match.players)
        watched = (
            [it["id"] for it in earlier.result["replays"]] if is_alike and earlier and earlier.result else []
        )
        with shared_helpers() as helpers:
            helpers.start()  # before the fork, so that a heavy library is imported once for all matches
        arguments = own, rival, settings, min(_MOST_SECONDS, max(_LEAST_SECONDS, share)), watched
        self.running[author.id] = match.id, ChildTask("match", _play, *arguments, fork=True)

    def _rival(self, match: Match) -> Entry | None:
        """The rival as it is now, if it may still be met. Within a transaction."""
        if match.house:
            return stand_in_entry() if match.house == STAND_IN_BOT else house_entry(match.house)
        assert match.rival_id
        is_own = match.rival_id == match.author_id
        if not (is_own or match.rival_id in other_authors(self._database, self._policy, match.author_id)):
            return None
        author = author_by_id(self._database, match.rival_id)
        match.rival_version = match.rival_version if is_own else author.current
        assert match.rival_version
        return version_entry(self._database, author, match.rival_version)

    def _close(self, id: int, played: Played) -> None:
        with self._database.transaction():
            matches.close_match(self._database, id, *played)

    @contextmanager
    def _attempt(self, id: int) -> Iterator[None]:
        """Any error is ours. It ends that match alone, and its text is for the organiser."""
        try:
            yield
        except Exception as error:
            # SQLAlchemy's own message would quote the statement's values.
            log.error("A match could not be played: %s.", describe(getattr(error, "orig", error)))
            self.faults += 1
            self._close(id, Played({"problem": _OUR_FAULT}))


def _play(
    tell: Tell,
    own: Entry | tuple[str, bytes],
    rival: Entry,
    settings: Settings,
    seconds: float,
    watched: list[int],
) -> Played:
    """A draft is unpacked here, so that a large one's files end with this process."""
    try:
        entry = own if isinstance(own, Entry) else read_upload(*own, "draft")
    except Refused as refusal:
        return Played({"problem": f"Your bot could not be read: {refusal.reason}."})
    return play_match(entry, rival, settings, seconds, watched)
