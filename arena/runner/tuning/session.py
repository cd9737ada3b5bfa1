"""One run of the tuner: the search, the file, and the duel that says whether it is better."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.engine.chance import derive_seed, root_key
from arena.errors import ArenaError
from arena.observer import Observer
from arena.runner.duel import DuelInterrupted, play_duel
from arena.runner.trials import try_out
from arena.runner.tuning.candidates import Candidate, Candidates
from arena.runner.tuning.output import output_path, write_bot
from arena.runner.tuning.params import read_params
from arena.runner.tuning.surface import Surface
from arena.sandbox.helpers import shared_helpers
from arena.settings.groups import Duelling, Tuning
from arena.settings.play import Settings
from arena.sources.find import FoundBots
from arena.sources.source import Entry
from arena.text import counted, duration
from arena.workers.pool import Pool

_SEARCHING = 0.7  # of the time. The duel has the rest, and ends as soon as it is clear.
_DUEL = Duelling(margin=0.005, max_deals=10**6)  # a constant seldom gains much, and the clock is the cap


class TuneInterrupted(KeyboardInterrupt):
    """Ctrl-C, with the `result` so far. The best candidate has been written."""

    def __init__(self, result: dict[str, Any]) -> None:
        self.result = result


def tune(
    entry: Entry, rivals: list[Entry], asked: Tuning, settings: Settings, observer: Observer
) -> dict[str, Any]:
    """Return the result, as `arena tune --json` prints it."""
    end = time.monotonic() + asked.duration
    params, out = read_params(entry, asked.param, observer.note), output_path(entry, asked.out)
    try:
        from arena.runner.tuning.search import search
    except ModuleNotFoundError as error:
        raise ArenaError(f"This needs {error.name}: install card-arena with the extra 'tune'.") from None

    with shared_helpers():
        draft = try_out(
            FoundBots([entry, *(rivals or [entry])], {}, []), settings, private=(), note=observer.note
        )
        with Pool(settings.workers, draft.tournament.sandbox, draft.sources) as pool:
            candidates = Candidates(draft, params, pool, lambda games: observer.progressed(games, games))
            seconds = _SEARCHING * max(0, end - time.monotonic())
            observer.note(f"Trying candidates for {duration(seconds)}. Ctrl-C keeps the best so far.")
            try:
                search(candidates, seconds, derive_seed(root_key(settings.seed), "tune") % 2**32)
            except KeyboardInterrupt:
                if not candidates.choices:
                    raise
                so_far = _choose(entry, candidates, Surface(candidates).ranked, out)
                raise TuneInterrupted(so_far | {"interrupted": True}) from None
            ranked = Surface(candidates).ranked
            result = _choose(entry, candidates, ranked, out)

        tuned = replace(entry, name=str(out), source=candidates.source_of(ranked[0]), path=out)
        try:
            observer.note(f"Wrote {out}. Duelling it against {entry.name}, on fresh deals.")
            duel = play_duel(tuned, entry, _DUEL, settings, _Onward(observer, candidates.games), end)
        except KeyboardInterrupt as interrupt:
            so_far = _judged(interrupt.result) if isinstance(interrupt, DuelInterrupted) else {}
            raise TuneInterrupted(result | so_far | {"interrupted": True}) from None
    return result | _judged(duel)


def _choose(entry: Entry, candidates: Candidates, ranked: list[Candidate], out: Path) -> dict[str, Any]:
    """Write the best candidate, and return what is known of it before the duel."""
    best, *others = ranked
    faults = [each.first_fault for each in ranked if each.first_fault]
    if best.first_fault and 2 * best.faults > best.games:
        values = ", ".join(
            f"{it.name} = {value}" for it, value in zip(candidates.params, best.values, strict=True)
        )
        raise ArenaError(
            f"Even the best of {counted(len(ranked), 'candidate')} faulted in most games, so nothing was"
            f" written. With {values}: {best.first_fault.kind}: {best.first_fault.message}"
        )
    write_bot(entry, candidates.source_of(best), out)
    played = [each.shares for each in (*others, candidates.original) if each.shares]
    return {
        "bot": entry.name,
        "out": str(out),
        "constants": [
            {"name": it.name, "low": it.low, "high": it.high, "was": it.constant.value, "value": value}
            for it, value in zip(candidates.params, best.values, strict=True)
        ],
        "candidates": len(ranked),
        "faulted": len(faults),
        "first_fault": f"{faults[0].kind}: {faults[0].message}" if faults else None,
        "mattered": any(
            abs(a - b) > 1e-9 for each in played for a, b in zip(each, best.shares, strict=False)
        ),
        "games": candidates.games,
        "verdict": "undecided",
        "duel": None,
        "interrupted": False,
    }


def _judged(duel: dict[str, Any]) -> dict[str, Any]:
    is_worse = duel["verdict"] == "better" and duel["high"] < 0
    return {"verdict": "worse" if is_worse else duel["verdict"], "duel": duel}


class _Onward(Observer):
    """Counts the duel's games on from the search's. Its notes would only repeat those already made."""

    def __init__(self, observer: Observer, games: int) -> None:
        self._observer, self._games = observer, games

    def progressed(self, done: int, total: int, /) -> None:
        self._observer.progressed(self._games + done, self._games + total)
