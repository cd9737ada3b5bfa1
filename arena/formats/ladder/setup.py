"""Making a ladder, or finding it again with the settings that it remembers."""

from dataclasses import asdict

from arena.engine.registry import require_rules
from arena.errors import UsageError
from arena.formats.planning import add_division, empty_tournament
from arena.settings.groups import Climbing, Machine, Rules
from arena.settings.play import Settings, settings_of
from arena.sources.house import STAND_IN, house_entry
from arena.sources.names import clean_name, name_key
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tables import Tournament
from arena.store.tallies import LadderRow, ladder_row

FORMAT = "ladder"
_WHOLE_BATCH = 10**6  # as a cap on a job's games and bots: a batch is small already


def ladder_name(asked: Climbing) -> str:
    return clean_name(asked.name, "A ladder's name")


def find_ladder(database: Database, asked: Climbing) -> Tournament | None:
    """Find it by name. Raise UsageError if that belongs to another kind of tournament."""
    for tournament in tournaments.all_tournaments(database):
        if name_key(tournament.name) == name_key(ladder_name(asked)):
            if tournament.format != FORMAT:
                raise UsageError(
                    f"The tournament {tournament.name!r} is not a ladder. Choose another --name."
                )
            return tournament
    return None


def ladder_settings(database: Database | None, asked: Climbing, rules: Rules, machine: Machine) -> Settings:
    """Lay the given rules over the remembered ones. Raise UsageError for a wrong one, and write nothing."""
    ladder_name(asked)
    tournament = find_ladder(database, asked) if database else None
    if not (database and tournament):
        return settings_of(rules, machine, asked.seed)

    for division in tournament.divisions:
        require_rules(division.game, division.rules_version)
    if asked.seed is not None and str(asked.seed) != tournament.seed:
        raise UsageError(f"The ladder {tournament.name!r} has another seed. Start another with --name.")
    stored = ladder_row(database, tournament).settings
    settings = settings_of(rules.over(stored), machine)
    for setting in Rules.settings():
        if setting.name != "preload" and settings.stored()[setting.name] != stored[setting.name]:
            was = f"--{setting.key} {_in_words(stored[setting.name])}"
            raise UsageError(
                f"The ladder {tournament.name!r} is played with {was},"
                " and a change would mix results that cannot be compared. Start another with --name."
            )
    return settings


def set_up(database: Database, asked: Climbing, settings: Settings) -> Tournament:
    """Find the ladder, or store a new one."""
    with database.transaction():
        if tournament := find_ladder(database, asked):
            return tournament
        tournament = empty_tournament(settings, FORMAT)
        tournament.name, tournament.sandbox = ladder_name(asked), True
        for contest in settings.contests:
            for players in contest.players:
                division = add_division(tournament, contest, players, [], FORMAT)
                division.job_games = division.job_bots = _WHOLE_BATCH
        tournaments.add_tournament(database, tournament, [house_entry(STAND_IN).source])
        row = LadderRow(
            tournament_id=tournament.id,
            settings=settings.stored(),
            precision=asked.precision,
            budget=asked.budget,
        )
        database.session.add(row)
        return tournament


def remember_settings(
    database: Database, tournament: Tournament, asked: Climbing, settings: Settings, site: str | None
) -> None:
    """Store those that may change."""
    with database.transaction():
        ladder = ladder_row(database, tournament)
        asked = asked.over(
            {"precision": ladder.precision, "budget": ladder.budget, "private": tournament.private}
        )
        ladder.precision, ladder.budget, ladder.settings = asked.precision, asked.budget, settings.stored()
        tournament.limits, tournament.private = asdict(settings.limits), bool(asked.private)
        tournament.site = None if tournament.private else site


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={each}" for key, each in value.items())
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
