"""From a roster and its trials to a tournament's divisions."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from math import ceil
from statistics import fmean

from arena.engine.registry import game_title
from arena.errors import UsageError
from arena.referee.trial import TrialResult
from arena.schedule import default_rounds, round_robin, swiss_table_count
from arena.settings.play import Contest, Settings
from arena.sources.find import Roster
from arena.sources.house import STAND_IN, house_entry
from arena.sources.source import Entry
from arena.store.tables import Division, Entrant, Pairing, Tournament

DEALS_PER_BOT = 60  # in each division, unless the user sets the deals of a table
MAX_GAMES = 10**9
_SUGGEST_SWISS_ABOVE = 100

# A job must be long enough to repay starting its bots, and short enough to lose to a crash.
_JOB_BOTS, _JOB_GAMES = 48, 1200
# At three seats or more, few of a large field's tables lie among any 48 bots. So more stay alive, if they
# are small.
_SMALL_JOB_BOTS, _SMALL_BOT_MB = 128, 32

Planner = Callable[[Roster, Sequence[TrialResult]], Tournament]


def plan_tournament(
    roster: Roster,
    tried: Sequence[TrialResult],
    settings: Settings,
    format: str,
    rounds: int | None,
    deals: int | None,
    note: Callable[[str], None],
) -> Tournament:
    """A round robin or Swiss that has no name yet, and is in no database."""
    tournament = empty_tournament(roster, tried, settings, format, note)
    usable = [entrant for entrant in tournament.entrants if not entrant.excluded]
    if len(usable) < 2:
        raise UsageError(
            f"A tournament needs two usable bots, and there {'is one' if usable else 'are none'}."
        )
    if format == "round-robin" and len(usable) > _SUGGEST_SWISS_ABOVE:
        note(f"With {len(usable)} bots, --format swiss would need far fewer games.")
    small = settings.sandbox and fmean(tried[each.number].memory_mb for each in usable) <= _SMALL_BOT_MB

    for contest in settings.contests:
        bots = [entrant.number for entrant in usable if contest.game.name in entrant.games]
        if len(bots) < 2:
            note(f"Skipping {contest.game.title}: fewer than two bots play it.")
            continue
        for players in contest.players:
            division = _division(
                contest, players, bots, format == "swiss", rounds, deals, tournament.games + 1
            )
            division.tiled = len(bots) > _JOB_BOTS and not division.is_swiss
            if division.tiled and small and players > 2:
                division.job_bots = _SMALL_JOB_BOTS
            tournament.divisions.append(division)
    if not tournament.divisions:
        raise UsageError("No two bots play the same game, so there is nothing to schedule.")
    check_size(tournament.games)
    return tournament


def check_size(games: int) -> None:
    if games >= MAX_GAMES:
        raise UsageError(f"That would be more than {MAX_GAMES:,} games. Ask for fewer deals or rounds.")


def empty_tournament(
    roster: Roster, tried: Sequence[TrialResult], settings: Settings, format: str, note: Callable[[str], None]
) -> Tournament:
    """It has entrants, but no divisions."""
    entrants = _entrants(roster, tried, settings)
    for entrant in entrants:
        if entrant.excluded:
            note(f"Leaving out {entrant.name}: {entrant.excluded}")
        for game in entrant.benched:
            note(f"Benching {entrant.name} for {game_title(game)}: it timed out in all of its trial games.")
    return Tournament(
        name="",
        seed=settings.seed,
        practice=settings.practice,
        private=False,
        sandbox=settings.sandbox,
        format=format,
        limits=asdict(settings.limits),
        stand_in=house_entry(STAND_IN).source.sha256,
        entrants=entrants,
    )


def _entrants(roster: Roster, tried: Sequence[TrialResult], settings: Settings) -> list[Entrant]:
    played = {contest.game.name for contest in settings.contests}
    entrants = [
        entrant_of(number, entry, trial, played)
        for number, (entry, trial) in enumerate(zip(roster.entries, tried, strict=True))
    ]
    for name, reason in roster.refused.items():
        entrants.append(Entrant(number=len(entrants), name=name, excluded=f"it could not be read: {reason}"))
    return entrants


def entrant_of(number: int, entry: Entry, trial: TrialResult, played: Collection[str]) -> Entrant:
    """An entry as its trial found it. `played` names the tournament's card games."""
    games = [game for game in trial.games if game in played]
    excluded = None
    if trial.problem:
        excluded = f"it could not be loaded ({trial.problem.kind}): {trial.problem.message}"
    elif not games:
        excluded = "it enters none of this tournament's games"
    return Entrant(
        number=number,
        name=entry.name,
        sha256=entry.source.sha256,
        main=entry.main,
        games=games,
        benched=trial.benched,
        hears_game_over=trial.hears_game_over,
        excluded=excluded,
    )


def _division(
    contest: Contest,
    players: int,
    bots: list[int],
    swiss: bool,
    rounds: int | None,
    deals: int | None,
    first_game: int,
) -> Division:
    if swiss and len(bots) > players:
        division = empty_division(contest, players, bots, "Swiss", first_game)
        division.tables = swiss_table_count(len(bots), players)
        division.rounds = rounds or default_rounds(len(bots), players)
        tables_per_bot: float = division.rounds
    else:
        schedule = round_robin(bots, players)
        division = empty_division(contest, players, bots, schedule.name, first_game)
        division.tables, division.rounds = len(schedule.tables), 1
        division.pairings.append(Pairing(swiss_round=1, tables=[list(table) for table in schedule.tables]))
        tables_per_bot = division.tables * min(players, len(bots)) / len(bots)
    division.deals = deals or ceil(DEALS_PER_BOT / tables_per_bot)
    return division


def empty_division(contest: Contest, players: int, bots: list[int], design: str, first_game: int) -> Division:
    """It has no rounds, and so no games."""
    return Division(
        game=contest.game.name,
        players=players,
        options=dict(contest.options),
        bots=bots,
        design=design,
        rounds=0,
        tables=0,
        deals=0,
        first_game=first_game,
        job_games=_JOB_GAMES,
        job_bots=_JOB_BOTS,
        rules_version=contest.game.rules_version,
    )
