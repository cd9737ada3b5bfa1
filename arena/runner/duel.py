"""Playing a duel."""

from contextlib import nullcontext
from functools import partial
from math import inf
from typing import Any

from arena.formats.base import Venue
from arena.formats.duel import Duel, plan_duel
from arena.observer import Observer
from arena.runner.loop import Runner
from arena.runner.trials import try_out
from arena.sandbox.helpers import shared_helpers
from arena.settings.groups import Duelling
from arena.settings.play import Settings
from arena.sources.source import Entry
from arena.store.database import scratch
from arena.store.tournaments import add_tournament
from arena.workers.pool import Pool


class DuelInterrupted(KeyboardInterrupt):
    """Ctrl-C, with the `result` so far."""

    def __init__(self, result: dict[str, Any]) -> None:
        self.result = result


def play_duel(
    first: Entry, second: Entry, asked: Duelling, settings: Settings, observer: Observer, until: float = inf
) -> dict[str, Any]:
    """Return the result, as `arena duel --json` prints it. `until` is a deadline on the monotonic clock."""
    with shared_helpers(), scratch() as database:
        trials = partial(try_out, private=(), note=observer.note)
        draft = plan_duel(first, second, settings, asked.max_deals, trials, observer.note)
        with database.transaction():
            add_tournament(database, draft.tournament, ())
        venue = Venue(settings.workers, draft.tournament.sandbox, None, draft.sources, observer.note)
        with (
            asked.save.open("w", encoding="utf-8", newline="\n") if asked.save else nullcontext() as file,
            Pool(venue.size, venue.sandbox, venue.sources) as pool,
        ):
            duel = Duel(database, draft.tournament, asked.margin, file, until)
            try:
                Runner(duel, pool, venue, observer).run()
            except KeyboardInterrupt:
                if not duel.test.units:
                    raise
                raise DuelInterrupted(duel.report(draft.tried, interrupted=True)) from None
        return duel.report(draft.tried)
