"""From a roster and its trials to a tournament's divisions."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from math import ceil

from arena.engine.registry import GAMES
from arena.errors import UsageError
from arena.referee.trial import TrialResult
from arena.roster.find import Roster
from arena.roster.house import STAND_IN, house_entry
from arena.roster.source import Entry
from arena.schedule import default_rounds, round_robin, swiss_table_count
from arena.store.tables import Division, Entrant, Pairing, Tournament
from arena.tournaments.settings import Contest, Settings

DEALS_PER_BOT = 60  # in each division, unless the user sets the deals of a table
MAX_GAMES = 10**9
_SUGGEST_SWISS_ABOVE = 100

# A job must be long enough to repay starting its bots, and short enough to lose to a crash.
_JOB_BOTS, _JOB_GAMES = 48, 1200


def plan_tournament(
    roster: Roster,
    tried: Sequence[TrialResult],
    settings: Settings,
    format: str,
    rounds: int | None,
    deals: int | None,
    note: Callable[[str], None],
) -> Tournament:
    """A tournament that has no name yet, and is in no database."""
    entrants = _entrants(roster, tried, settings)
    for entrant in entrants:
        if entrant.excluded:
            note(f"Leaving out {entrant.name}: {entrant.excluded}")
        for game in entrant.benched:
            note(f"Benching {entrant.name} for {GAMES[game].title}: it timed out in all of its trial games.")
    usable = [entrant for entrant in entrants if not entrant.excluded]
    if len(usable) < 2:
        raise UsageError(
            f"A tournament needs two usable bots, and there {'is one' if usable else 'are none'}."
        )
    if format == "round-robin" and len(usable) > _SUGGEST_SWISS_ABOVE:
        note(f"With {len(usable)} bots, --format swiss would need far fewer games.")

    divisions: list[Division] = []
    for contest in settings.contests:
        bots = [entrant.number for entrant in usable if contest.game.name in entrant.games]
        if len(bots) < 2:
            note(f"Skipping {contest.game.title}: fewer than two bots play it.")
            continue
        for players in contest.players:
            first_game = divisions[-1].game_ids.stop if divisions else 1
            divisions.append(_division(contest, players, bots, format == "swiss", rounds, deals, first_game))
    if not divisions:
        raise UsageError("No two bots play the same game, so there is nothing to schedule.")
    if divisions[-1].game_ids.stop > MAX_GAMES:
        raise UsageError(f"That would be more than {MAX_GAMES:,} games. Ask for fewer deals or rounds.")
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
        divisions=divisions,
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
    pairings = []
    if swiss and len(bots) > players:
        design, tables = "Swiss", swiss_table_count(len(bots), players)
        rounds = rounds or default_rounds(len(bots), players)
        tables_per_bot: float = rounds
    else:
        schedule = round_robin(bots, players)
        design, tables, rounds = schedule.name, len(schedule.tables), 1
        tables_per_bot = tables * min(players, len(bots)) / len(bots)
        pairings.append(Pairing(swiss_round=1, tables=[list(table) for table in schedule.tables]))
    return Division(
        game=contest.game.name,
        players=players,
        options=dict(contest.options),
        bots=bots,
        design=design,
        rounds=rounds,
        tables=tables,
        deals=deals or ceil(DEALS_PER_BOT / tables_per_bot),
        first_game=first_game,
        job_games=_JOB_GAMES,
        job_bots=_JOB_BOTS,
        rules_version=contest.game.rules_version,
        pairings=pairings,
    )
