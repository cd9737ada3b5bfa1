"""Playing an unrated match: a short duel of a set length, which keeps a few games for the first bot's author.

Nothing that this returns holds the rival's output, or the text of its errors.
"""

import io
import json
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from arena.engine.registry import game_title
from arena.errors import ArenaError
from arena.formats.base import Venue
from arena.formats.duel import Duel, plan_duel
from arena.formats.planning import Draft
from arena.observer import QUIET
from arena.referee.trial import TrialResult
from arena.results.privacy import game_for
from arena.runner.loop import Runner
from arena.runner.trials import try_out
from arena.schedule.fixtures import Fixtures, Run
from arena.scoring import SequentialTest
from arena.scoring.plain import halves
from arena.scoring.share import Share
from arena.settings.play import Settings
from arena.sources.find import FoundBots
from arena.sources.source import Entry
from arena.store.database import Database, scratch
from arena.store.tables import Division
from arena.store.tournaments import add_tournament
from arena.words import last_lines
from arena.workers.pool import Pool

# The two bots' names in a kept game. Real names are looked up when it is shown, as they may change.
OWN, RIVAL = "own", "rival"
MATCH_GAMES = 200  # rounded up to whole deals
GAMES_KEPT = 12

_FAULTS_KEPT = 3
_LINES_SHOWN = 30


class Played(NamedTuple):
    result: dict[str, Any]  # with a `problem`, if there was no match
    games: Sequence[dict[str, Any]] = ()


class _CannotPlay(Exception):
    def __init__(self, problem: str, traceback: str = "", output: str = "") -> None:
        self.result = {"problem": problem, "traceback": traceback or None, "output": output or None}


class _NoVerdict(SequentialTest):
    """A match is not cut short by its score, or two on the same deals could not be compared."""

    @property
    def verdict(self) -> None:
        return None


class _Match(Duel):
    def __init__(self, database: Database, draft: Draft, save: io.StringIO, seconds: float) -> None:
        super().__init__(database, draft.tournament, 0.5, save)
        self.test, self._stop_at = _NoVerdict(0.5), time.monotonic() + seconds
        # Each run starts the bots anew, but only whole runs count. So a run is to take half of the time.
        games = len(draft.settings.contests) * 2  # of a trial
        each = (
            sum(max(0.0, it.seconds - it.sitting_seconds - it.survey_seconds) for it in draft.tried) / games
        )
        self._run = max(1, int(seconds / 2 / max(1e-6, each * _deal_games(draft))))

    def runs(self, division: Division, fixtures: Fixtures) -> Iterator[Run]:
        return fixtures.runs(self._run, 2)

    def is_over(self) -> bool:
        return super().is_over() or bool(self.test.units and time.monotonic() > self._stop_at)


def play_match(
    own: Entry, rival: Entry, settings: Settings, seconds: float, wanted: Collection[int] = ()
) -> Played:
    """Play some 200 games, or the deals that are whole after so many seconds, and at least one.

    The games with the `wanted` ids are among those that are kept.
    """
    own, rival, save = replace(own, name=OWN), replace(rival, name=RIVAL), io.StringIO()
    deals = -(-MATCH_GAMES // sum(sum(contest.players) for contest in settings.contests))
    try:
        draft = plan_duel(own, rival, settings, deals, _try_out, QUIET.note)
    except _CannotPlay as refusal:
        return Played(refusal.result)
    venue = Venue(settings.workers, draft.tournament.sandbox, None, draft.sources, QUIET.note)
    with scratch() as database, Pool(venue.size, venue.sandbox, venue.sources) as pool:
        with database.transaction():
            add_tournament(database, draft.tournament, ())
        match = _Match(database, draft, save, seconds)
        Runner(match, pool, venue, QUIET).run()
        report = match.report(draft.tried)
    games = [_own_part(json.loads(line)) for line in save.getvalue().splitlines()]
    kept = _worth_watching(games, wanted)
    shares = _shares_by_deal(games)
    share = Share.of_deals(list(shares.values()), 1)
    result = {
        "share": share.mean,
        "low": share.interval[0],
        "high": share.interval[1],
        "games": report["games"],
        "deals": report["deals"],
        "cut_short": report["deals"] < deals,
        "faults": report["faults"][0],
        "rival_faults": report["faults"][1],
        "first_fault": report["first_faults"][0],
        "traceback": report["tracebacks"][0],
        "output": report["output"][0],
        "divisions": report["divisions"],
        "replays": [_summary(game) for game in kept],
        "shares": shares,
    }
    return Played(result, kept)


def _deal_games(draft: Draft) -> int:
    return sum(division.players for division in draft.tournament.divisions)


def _try_out(found: FoundBots, settings: Settings) -> Draft:
    """Give both their trials, and refuse here what the duel would refuse with the rival's own words."""
    draft = try_out(found, settings, private=(), note=QUIET.note)
    if not draft.tournament.sandbox:
        raise ArenaError("the sandbox has stopped working")
    own, rival = draft.tried
    if own.problem:
        message = f"Your bot could not be loaded: {own.problem.message}"
        raise _CannotPlay(message, own.problem.traceback, _printed(own))
    if own.benched:
        message = f"Your bot timed out in all of its trial games of {game_title(own.benched[0])}."
        raise _CannotPlay(message, own.faults[0], _printed(own))
    if rival.problem:
        raise _CannotPlay("The rival could not be loaded. Choose another.")
    if not set.intersection(*(set(entrant.games) for entrant in draft.tournament.entrants)):
        titles = " or ".join(contest.game.title for contest in settings.contests)
        raise _CannotPlay(f"Your bot and its rival do not both play {titles}.")
    return draft


def _printed(trial: TrialResult) -> str:
    return last_lines({0: trial.output.tail.decode(errors="replace")}, 0, _LINES_SHOWN)


def _own_part(game: dict[str, Any]) -> dict[str, Any]:
    seat = game["seats"].index(OWN)
    return game_for(game, [seat]) | {"output": [said for said in game["output"] if said["seat"] == seat]}


def _share(game: dict[str, Any]) -> float:
    return float(halves(*(game["places"][game["seats"].index(bot)] for bot in (OWN, RIVAL)))) / 2


def _own_fault(game: dict[str, Any]) -> int | None:
    """The move at which the author's bot faulted, if it did."""
    return next((it["at"] for it in game["faults"] if game["seats"][it["seat"]] == OWN), None)


def _shares_by_deal(games: Sequence[dict[str, Any]]) -> dict[str, float]:
    """The share of each deal of each division, over all its rotations."""
    deals = defaultdict(list)
    for game in games:
        deals[f"{game['game']} {len(game['seats'])} {game['deal']}"].append(_share(game))
    return {deal: sum(shares) / len(shares) for deal, shares in deals.items()}


def _worth_watching(games: Sequence[dict[str, Any]], wanted: Collection[int]) -> list[dict[str, Any]]:
    """Some faults, the wanted, and then two losses for each other game. The divisions take turns."""

    def in_turns(chosen: Iterator[dict[str, Any]]) -> list[dict[str, Any]]:
        divisions = defaultdict(list)
        for game in chosen:
            divisions[game["game"], len(game["seats"])].append(game)
        return list(filter(None, chain(*zip_longest(*divisions.values()))))

    faulted = in_turns(game for game in games if _own_fault(game) is not None)
    lost = in_turns(game for game in games if not _share(game))
    others = in_turns(game for game in games if _share(game))
    wishes = chain(
        faulted[:_FAULTS_KEPT],
        (game for game in games if game["id"] in wanted),
        filter(None, chain(*zip_longest(lost[::2], lost[1::2], others))),
    )
    kept = list({game["id"]: game for game in wishes}.values())[:GAMES_KEPT]
    return sorted(kept, key=lambda game: (_own_fault(game) is None, _share(game), game["id"]))


def _summary(game: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": game["id"],
        "game": game["game"],
        "players": len(game["seats"]),
        "share": _share(game),
        "fault_at": _own_fault(game),
    }
