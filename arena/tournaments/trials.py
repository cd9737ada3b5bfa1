"""Before any schedule: is there a sandbox, and can each bot play at all?"""

from collections.abc import Sequence

from arena.referee.sitting import Bot
from arena.referee.trial import Trial, TrialResult
from arena.sandbox.output import MAX_TRIAL_BYTES
from arena.settings.play import Settings
from arena.sources.house import STAND_IN, house_entry
from arena.sources.source import Entry
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tables import Entrant
from arena.workers.pool import Pool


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
