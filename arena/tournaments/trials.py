"""Before any schedule: is there a sandbox, and can each bot play at all?"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from arena.errors import ArenaError
from arena.referee.sitting import Bot
from arena.referee.trial import Trial, TrialResult
from arena.roster.house import STAND_IN, house_entry, house_name
from arena.roster.source import Entry, Source
from arena.sandbox.doctor import why_unavailable
from arena.sandbox.output import MAX_TRIAL_BYTES
from arena.sandbox.paths import refuse_readable
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tables import Entrant
from arena.tournaments.settings import Settings
from arena.workers.pool import Pool


def require_sandbox(
    wanted: bool, entries: Iterable[Entry], note: Callable[[str], None], *private: Path
) -> bool:
    """Whether the bots will run sandboxed. Only house bots and WebAssembly may go without, unasked.

    It refuses if they could read each other, or one of the `private` paths.
    """
    strangers = [entry for entry in entries if not house_name(entry.source)]
    if not wanted:
        note("The sandbox is off: the bots can do anything that you can.")
        return False
    problem = why_unavailable()
    if problem is None:
        refuse_readable([*private, *(entry.path for entry in strangers)])
        return True
    if not strangers:
        note(f"Running the house bots without the sandbox: {problem}.")
        return False
    if all(entry.source.is_wasm for entry in strangers):
        note(f"Wasmtime alone confines the WebAssembly bots: {problem}.")
        return False
    raise ArenaError(
        f"This machine cannot sandbox bots: {problem}. If you trust them, add --no-sandbox."
        " `arena doctor` says more."
    )


def sources_of(entries: Iterable[Entry]) -> dict[str, Source]:
    """By hash, with the stand-in's."""
    return {entry.source.sha256: entry.source for entry in (*entries, house_entry(STAND_IN))}


def run_trials(pool: Pool, entries: Sequence[Entry], settings: Settings) -> list[TrialResult]:
    contests = [(contest.game.name, contest.options, contest.players) for contest in settings.contests]
    stand_in = house_entry(STAND_IN).source.sha256
    trials = [
        Trial(entry.name, Bot(entry.source.sha256, entry.main), contests, stand_in, settings.limits)
        for entry in entries
    ]
    tried = {id(trial): result for trial, result in pool.run(trials)}
    return [tried[id(trial)] for trial in trials]


def add_trial_output(database: Database, entrant: Entrant, trial: TrialResult) -> None:
    """Within a transaction."""
    failures = (trial.problem.traceback if trial.problem else "".join(trial.faults)).encode()
    output, room = trial.output, MAX_TRIAL_BYTES  # so that a trial cannot use up the bot's log
    dropped = output.dropped + len(output.kept[room:])
    tournaments.add_output(database, entrant, 0, bytes(output.kept[:room]) + failures, dropped)
