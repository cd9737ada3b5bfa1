"""What the user sees while games are played."""

import shlex
import signal
import time
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from arena.cli import terminal
from arena.observer import Observer
from arena.text import counted, duration

_LINE_EVERY_SECONDS = 10
_HEADINGS = {"source": "Same source", "play": "Same play", "collusion": "Possible collusion"}


class Printer(Observer):
    def note(self, text: str) -> None:
        terminal.note(text)

    def say(self, text: str) -> None:
        terminal.say(text)


class Reporter(Printer):
    """A bar on a terminal, and a line now and then in a log. An open-ended duel has no time remaining."""

    wants_head_to_head = False

    def __init__(self, db: object = None, *, plan_is_result: bool = False, open_ended: bool = False) -> None:
        self._db, self._plan_is_result, self._open_ended = db, plan_is_result, open_ended
        self._unfinished: str | None = None
        self._console = Console(stderr=True)
        self._bar: Progress | None = None
        self._first: tuple[float, int] | None = None  # the time and the games played, when we first heard
        self._last_line = self._last_drawn = 0.0

    def planned(self, plan: dict[str, Any]) -> None:
        from arena.cli import tables

        tables.print_plan(plan, stderr=not self._plan_is_result)
        for slow in plan["dominant"]:
            text = f"About {slow['share']:.0%} of that time is spent waiting for {slow['bot']}."
            (terminal.say if self._plan_is_result else terminal.note)(text)

    def started(self, name: str) -> None:
        self._unfinished = name

    def progressed(self, games: int, total: int) -> None:
        now = time.monotonic()
        if self._first is None:
            self._first, self._last_line = (now, games), now
        if self._console.is_terminal:
            if now - self._last_drawn > 0.1:
                self._last_drawn = now
                self._draw(games, total)
        elif now - self._last_line > _LINE_EVERY_SECONDS and games > self._first[1]:
            self._last_line = now
            left = duration((total - games) * (now - self._first[0]) / (games - self._first[1]))
            self.note(
                f"{games:,} games" if self._open_ended else f"{games:,} of {total:,} games, {left} remaining"
            )

    def _draw(self, games: int, total: int) -> None:
        if self._bar is None:
            count = (
                "{task.completed:,} games"
                if self._open_ended
                else "{task.completed:,} of {task.total:,} games"
            )
            clock = (
                [TimeElapsedColumn()]
                if self._open_ended
                else [TimeRemainingColumn(), TextColumn("remaining")]
            )
            # No refresh thread: workers are forked while the bar is up.
            self._bar = Progress(
                *(BarColumn(), TextColumn(count), *clock),
                console=self._console,
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                speed_estimate_period=3600,
            )
            self._bar.add_task("", total=None if self._open_ended else total, completed=games)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=games, refresh=True)

    def finished(self, standings: Any) -> None:
        from arena.cli import tables

        self._unfinished = None
        self._stop_bar()
        self.note("")
        tables.print_standings(standings)

    def audited(self, audit: dict[str, Any]) -> None:
        findings = audit["findings"]
        for finding in findings:
            terminal.say(f"{_HEADINGS[finding['kind']]}: {' and '.join(finding['bots'])}")
            terminal.say(f"    {finding['evidence']}\n")
        for note in audit["notes"]:
            terminal.say(note)
        found = counted(len(findings), "finding") if findings else "nothing found"
        terminal.say(f"{audit['tournament']}: {found} among {counted(audit['bots'], 'entrant')}.")
        if findings:
            terminal.say("This is evidence, not guilt: read the sources, and ask their authors.")

    def published(self, page: Path) -> None:
        self.note(f"Open {page}")

    def _stop_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def __enter__(self) -> Self:
        self._on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        signal.signal(signal.SIGTERM, self._on_terminate)
        self._stop_bar()
        if error and self._unfinished:
            command = ["arena", "resume", self._unfinished, *(["--db", str(self._db)] if self._db else [])]
            error.add_note(f"The games so far are stored. To go on: {shlex.join(command)}")
