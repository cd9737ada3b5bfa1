"""How long a tournament will take and how much it will store, from its bots' trials."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import Any

from arena.engine.registry import new_game
from arena.referee.trial import TrialResult
from arena.roster.house import STAND_IN, house_bot
from arena.roster.source import Source
from arena.store.tables import Division, Tournament
from arena.tournaments.settings import read_workers

# Rounded from the figures of docs/performance.md.
_SECONDS_PER_MOVE = 20e-6
_SECONDS_PER_SITTING = 0.007
_BYTES_PER_MOVE = 26


def describe_plan(
    tournament: Tournament, tried: Sequence[TrialResult], sources: Sequence[Source], workers: int
) -> dict[str, Any]:
    moves = seconds = 0.0
    for division in tournament.divisions:
        entered = [tried[bot] for bot in division.bots]
        count = division.games * _moves_per_game(division)
        entrants_part = min(1, len(entered) / division.players)
        thinking = entrants_part * fmean(trial.move_seconds[division.game] for trial in entered)
        jobs = (
            division.rounds * division.players * ceil(division.tables * division.deals / division.job_games)
        )
        starting = _SECONDS_PER_SITTING + fmean(trial.import_seconds for trial in entered)
        moves += count
        seconds += count * (_SECONDS_PER_MOVE + thinking) + jobs * len(entered) * starting
    stored = moves * _BYTES_PER_MOVE + sum(len(data) for source in sources for data in source.files.values())
    return {
        "bots": [entrant.name for entrant in tournament.entrants if not entrant.excluded],
        "divisions": [
            {"game": d.game, "players": d.players, "design": d.design, "bots": len(d.bots)}
            | {"rounds": d.rounds, "tables": d.tables, "deals": d.deals, "games": d.games}
            for d in tournament.divisions
        ],
        "games": tournament.games,
        "moves": round(moves),
        "seconds": round(1 + seconds / min(workers, read_workers(None))),
        "bytes": round(stored),
    }


def _moves_per_game(division: Division, games: int = 6) -> float:
    choose, moves = house_bot(STAND_IN), 0
    for seed in range(games):
        state = new_game(division.game, division.players, seed, division.options)
        while not state.over:
            state.apply(choose(state.view(state.seat)))
            moves += 1
    return moves / games
