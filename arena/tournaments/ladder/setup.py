"""Making a ladder, or finding it again with the settings that it remembers."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from arena.engine.registry import require_rules
from arena.errors import UsageError
from arena.settings import declared
from arena.settings.play import Settings, settings_from
from arena.sources.house import STAND_IN, house_entry
from arena.sources.names import name_key
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tables import Division, Tournament
from arena.store.tallies import LadderRow, ladder_row
from arena.tournaments.ladder.declared import BUDGET, DEFAULT_BUDGET, DEFAULT_PRECISION, PRECISION

_WHOLE_BATCH = 10**6  # as a cap on a job's games and bots: a batch is small already


def find_ladder(database: Database, name: str) -> Tournament | None:
    """Raises UsageError if the name belongs to another kind of tournament."""
    for tournament in tournaments.all_tournaments(database):
        if name_key(tournament.name) == name_key(name):
            if not tournament.is_ladder:
                raise UsageError(
                    f"The tournament {tournament.name!r} is not a ladder. Choose another --name."
                )
            return tournament
    return None


def read_ladder_settings(database: Database | None, name: str, values: Mapping[str, Any]) -> Settings:
    """The given values over the remembered ones. Raises UsageError for a wrong one, and writes nothing."""
    PRECISION.number(values.get("precision"))
    BUDGET.seconds(values.get("budget"))
    tournament = find_ladder(database, name) if database else None
    if not (database and tournament):
        return settings_from(values)
    for division in tournament.divisions:
        require_rules(division.game, division.rules_version)
    if values.get("seed") is not None and str(values["seed"]) != tournament.seed:
        raise UsageError(f"The ladder {tournament.name!r} has another seed. Start another with --name.")
    stored = ladder_row(database, tournament).settings
    settings = settings_from(declared.overlaid(stored, declared.given(declared.SHARED, values)))
    for setting in declared.PLAY:
        if setting is not declared.PRELOAD and settings.stored()[setting.name] != stored[setting.name]:
            was = f"--{setting.key} {_in_words(stored[setting.name])}"
            raise UsageError(
                f"The ladder {tournament.name!r} is played with {was},"
                " and a change would mix results that cannot be compared. Start another with --name."
            )
    return settings


def set_up(database: Database, name: str, settings: Settings) -> Tournament:
    """The ladder of that name, which is stored first if it is new."""
    with database.transaction():
        return find_ladder(database, name) or _add_ladder(database, name, settings)


def remember_settings(
    database: Database,
    tournament: Tournament,
    settings: Settings,
    values: Mapping[str, Any],
    site: str | None,
) -> None:
    """Store those that may change."""
    with database.transaction():
        ladder = ladder_row(database, tournament)
        ladder.precision = PRECISION.number(values.get("precision")) or ladder.precision
        ladder.budget = BUDGET.seconds(values.get("budget")) or ladder.budget
        ladder.settings, tournament.limits = settings.stored(), asdict(settings.limits)
        if values.get("private") is not None:
            tournament.private = values["private"]
        tournament.site = None if tournament.private else site


def _add_ladder(database: Database, name: str, settings: Settings) -> Tournament:
    stand_in = house_entry(STAND_IN).source
    divisions = [
        Division(
            game=contest.game.name,
            players=players,
            options=dict(contest.options),
            bots=[],
            design="ladder",
            rounds=0,
            tables=0,
            deals=0,
            first_game=1,
            job_games=_WHOLE_BATCH,
            job_bots=_WHOLE_BATCH,
            rules_version=contest.game.rules_version,
        )
        for contest in settings.contests
        for players in contest.players
    ]
    tournament = Tournament(
        name=name,
        seed=settings.seed,
        practice=settings.practice,
        private=False,
        sandbox=True,
        format="ladder",
        limits=asdict(settings.limits),
        stand_in=stand_in.sha256,
        divisions=divisions,
    )
    tournaments.add_tournament(database, tournament, [stand_in])
    database.session.add(
        LadderRow(
            tournament_id=tournament.id,
            settings=settings.stored(),
            precision=DEFAULT_PRECISION,
            budget=DEFAULT_BUDGET,
        )
    )
    database.session.flush()
    return tournament


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={each}" for key, each in value.items())
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
