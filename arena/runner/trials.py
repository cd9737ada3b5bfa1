"""Before any schedule: is there a sandbox, and can each bot play at all?"""

from collections.abc import Sequence
from pathlib import Path

from arena.errors import UsageError
from arena.formats.planning import Draft, empty_tournament, entrant_of, trial_of
from arena.observer import Note
from arena.referee.sitting import Bot
from arena.settings.play import Settings
from arena.sources.find import FoundBots
from arena.store.tables import Entrant
from arena.workers.confinement import require_sandbox, sources_of
from arena.workers.pool import Pool


def try_out(found: FoundBots, settings: Settings, *, private: Sequence[Path], note: Note) -> Draft:
    """Give each bot its trial, and make it an entrant. No bot may be able to read the `private` paths."""
    for entry in found.entries:
        for path in private:
            if path.resolve().is_relative_to(entry.path.resolve()):
                raise UsageError(f"{path} lies inside the bot {entry.name}, which could read it. Move one.")
    for text in settings.notes:
        note(text)
    tournament, sources = empty_tournament(settings), sources_of(found.entries)
    tournament.sandbox = require_sandbox(settings.sandbox, found.entries, note, *private)

    trials = [
        trial_of(entry.name, Bot(entry.source.sha256, entry.main), settings, tournament.stand_in)
        for entry in found.entries
    ]
    with Pool(settings.workers, tournament.sandbox, sources) as pool:
        results = {id(trial): result for trial, result in pool.run(trials)}
    tried, entrants = [results[id(trial)] for trial in trials], tournament.entrants
    for entry, trial in zip(found.entries, tried, strict=True):
        entrants.append(entrant_of(len(entrants), entry, trial, settings))
    for name, reason in found.refused.items():
        entrants.append(Entrant(number=len(entrants), name=name, excluded=f"it could not be read: {reason}"))
    return Draft(tournament, settings, sources, tried)
