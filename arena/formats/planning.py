"""What every format plans with: the request, the bots' trials, and a tournament that has no games yet."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from arena.engine.registry import game_title
from arena.engine.starter import games_line
from arena.errors import UsageError
from arena.observer import Note
from arena.referee.sitting import Bot
from arena.referee.trial import Trial, TrialResult
from arena.sandbox.output import MAX_TRIAL_BYTES
from arena.settings.groups import Grading, Machine, Publishing, Rules, Schedule, Settle
from arena.settings.play import Contest, Settings
from arena.sources.find import FoundBots
from arena.sources.house import STAND_IN, STAND_IN_BOT, house_entry, house_name
from arena.sources.source import Entry, Source
from arena.store import tournaments
from arena.store.database import Database, database_path
from arena.store.tables import Division, Entrant, Tournament

DEALS_PER_BOT = 60  # in each division, unless the user sets the deals of a table
MAX_GAMES = 10**9

# A job must be long enough to repay starting its bots, and short enough to lose to a crash.
JOB_BOTS, JOB_GAMES = 48, 1200


@dataclass(frozen=True)
class Request:
    """All that `arena run` takes."""

    schedule: Schedule = field(default_factory=Schedule)
    grading: Grading = field(default_factory=Grading)
    settle: Settle = field(default_factory=Settle)
    rules: Rules = field(default_factory=Rules)
    machine: Machine = field(default_factory=Machine)
    publishing: Publishing = field(default_factory=Publishing)

    @property
    def db(self) -> Path:
        return database_path(self.machine.db)


@dataclass(frozen=True)
class Draft:
    """A tournament whose entrants have had their trials. Nothing has been written."""

    tournament: Tournament
    settings: Settings
    sources: dict[str, Source]
    tried: Sequence[TrialResult]  # by entrant's number

    def note_absences(self, note: Note) -> None:
        for entrant in self.tournament.entrants:
            note_absence(entrant, entrant.name, note)


TryOut = Callable[[FoundBots, Settings], Draft]


def note_absence(entrant: Entrant, name: str, note: Note) -> None:
    """Say so if its trial has left it out or benched it."""
    if entrant.excluded:
        note(f"Leaving out {name}: {entrant.excluded}")
    for game in entrant.benched:
        note(f"Benching {name} for {game_title(game)}: it timed out in all of its trial games.")


def empty_tournament(settings: Settings, format: str = "") -> Tournament:
    """Make a tournament with no name, entrants or divisions."""
    return Tournament(
        name="",
        seed=settings.seed,
        practice=settings.practice,
        private=False,
        sandbox=settings.sandbox,
        format=format,
        limits=asdict(settings.limits),
        stand_in=house_entry(STAND_IN).source.sha256,
    )


def add_division(
    tournament: Tournament, contest: Contest, players: int, bots: list[int], design: str
) -> Division:
    """Add a division with no rounds. Any that it is to have must be set before the next is added."""
    division = Division(
        game=contest.game.name,
        players=players,
        options=dict(contest.options),
        bots=bots,
        design=design,
        rounds=0,
        tables=0,
        deals=0,
        first_game=tournament.games + 1,
        job_games=JOB_GAMES,
        job_bots=JOB_BOTS,
        rules_version=contest.game.rules_version,
    )
    tournament.divisions.append(division)
    return division


def check_size(tournament: Tournament) -> None:
    if tournament.games >= MAX_GAMES:
        raise UsageError(f"That would be more than {MAX_GAMES:,} games. Ask for fewer deals or rounds.")


def trial_of(name: str, bot: Bot, settings: Settings, stand_in: str) -> Trial:
    contests = [(contest.game.name, contest.options, contest.players) for contest in settings.contests]
    return Trial(name, bot, contests, stand_in, settings.limits)


def entrant_of(number: int, entry: Entry, trial: TrialResult, settings: Settings) -> Entrant:
    """Make an entrant of an entry, as its trial found it."""
    played = {contest.game.name for contest in settings.contests}
    games = [game for game in trial.games if game in played]
    excluded = None
    if trial.problem:
        excluded = f"it could not be loaded ({trial.problem.kind}): {trial.problem.message}"
    elif not games:
        line = games_line([contest.game for contest in settings.contests])
        remedy = (
            f"{STAND_IN_BOT} and random play any" if house_name(entry.source) else f"give it the line {line}"
        )
        excluded = f"it enters none of this tournament's games: {remedy}"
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


def add_trial_output(database: Database, entrant: Entrant, trial: TrialResult) -> None:
    """Store what it printed in its trial, and its faults there. Within a transaction."""
    failures = (trial.problem.traceback if trial.problem else "".join(trial.faults)).encode()
    output, room = trial.output, MAX_TRIAL_BYTES  # so that a trial cannot use up the bot's log
    dropped = output.dropped + len(output.kept[room:])
    tournaments.add_output(database, entrant, 0, bytes(output.kept[:room]) + failures, dropped)
