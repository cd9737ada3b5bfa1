"""Planning a gauntlet, and adding to one.

Each entrant gets one batch in each division, on the same deals as every other. A batch's jobs are its own, so
a reference bot starts afresh for each entrant, and none of its processes sees a deal twice.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import ceil

from arena.engine.registry import game_title
from arena.errors import UsageError
from arena.referee.trial import TrialResult
from arena.settings.play import Settings
from arena.sources.find import BotName, Lookup, Roster, check_distinct, find_bots
from arena.sources.names import name_key
from arena.sources.source import Entry
from arena.store.batches import add_batch
from arena.store.database import Database
from arena.store.tables import Division, Entrant, Tournament
from arena.tournaments.plan import DEALS_PER_BOT, Planner, check_size, empty_division, empty_tournament

FORMAT = "gauntlet"

Note = Callable[[str], None]


def find_references(against: Sequence[BotName], lookup: Lookup) -> list[Entry]:
    """In order of name. One that is named twice counts once."""
    roster = find_bots(against, lookup)
    for name, reason in roster.refused.items():
        raise UsageError(f"The reference bot {name} cannot be read: {reason}")
    references = list({(name_key(it.name), it.source.sha256): it for it in roster.entries}.values())
    check_distinct(references)
    return sorted(references, key=lambda entry: name_key(entry.name))


def with_references(roster: Roster, references: Sequence[Entry], note: Note) -> Roster:
    """One roster, in which the references come first."""
    sources = {name_key(entry.name): entry.source.sha256 for entry in references}
    entries = []
    for entry in roster.entries:
        if sources.get(name_key(entry.name)) == entry.source.sha256:
            note(f"{entry.name} is a reference bot, so it is not graded.")
        else:
            entries.append(entry)
    if not (entries or roster.refused):
        raise UsageError("A gauntlet needs a bot to grade, besides its reference bots.")
    taken = {name_key(name) for name in (*(entry.name for entry in entries), *roster.refused)}
    first = [replace(it, name=_apart(it.name)) if name_key(it.name) in taken else it for it in references]
    return Roster([*first, *entries], roster.refused, roster.notes)


def _apart(name: str) -> str:
    """A reference's name, where an entrant has it too. An entrant keeps its own, as its grade goes by it."""
    return f"{name} (reference)"


def planner(count: int, settings: Settings, deals: int | Mapping[str, int] | None, note: Note) -> Planner:
    """For a roster whose first `count` entries are the references. `deals` may be by card game."""

    def plan(roster: Roster, tried: Sequence[TrialResult]) -> Tournament:
        tournament = empty_tournament(roster, tried, settings, FORMAT, note)
        _add_divisions(tournament, count, settings, deals, note)
        _add_entrants(tournament, count, note)
        return tournament

    return plan


def _add_divisions(
    tournament: Tournament, count: int, settings: Settings, deals: int | Mapping[str, int] | None, note: Note
) -> None:
    """Nothing here may depend on who else enters."""
    references = tournament.entrants[:count]
    for reference in references:
        reference.reference = True
        if reference.excluded or reference.benched:
            why = reference.excluded or "it timed out in all of its trial games"
            raise UsageError(f"{reference.name} cannot be a reference bot, as {why}")
    for contest in settings.contests:
        bots = [each.number for each in references if contest.game.name in each.games]
        if not bots:
            note(f"Skipping {contest.game.title}: no reference bot plays it.")
        for players in contest.players if bots else ():
            division = empty_division(contest, players, list(bots), FORMAT, first_game=1)
            asked = deals.get(division.game) if isinstance(deals, Mapping) else deals
            division.tables, division.deals = len(bots), asked or ceil(DEALS_PER_BOT / len(bots))
            tournament.divisions.append(division)


def _add_entrants(tournament: Tournament, count: int, note: Note) -> None:
    titles = {division.game: game_title(division.game) for division in tournament.divisions}
    for entrant in tournament.entrants[count:]:
        skipped = [title for game, title in titles.items() if game not in entrant.games]
        if not entrant.excluded and len(skipped) == len(titles):
            entrant.excluded = "it plays none of the reference bots' games"
            note(f"Leaving out {entrant.name}: {entrant.excluded}")
        elif not entrant.excluded and skipped:
            note(f"{entrant.name} does not play {' or '.join(skipped)}, which counts as a share of 0.")
        _add_games(None, tournament, entrant)
    check_size(tournament.games)


def _add_games(database: Database | None, tournament: Tournament, entrant: Entrant) -> None:
    for division in tournament.divisions:
        if division.game in entrant.games and not entrant.excluded:
            tables = _tables(tournament, division, entrant)
            add_batch(database, tournament, division, tables, division.deals, same_deals=True)
            division.bots = [*division.bots, entrant.number]


def _tables(tournament: Tournament, division: Division, entrant: Entrant) -> list[list[int]]:
    """One table for each reference, which it shares with the next references, round and round."""
    references = [tournament.entrants[bot] for bot in division.bots[: division.tables]]
    # By source, so that neither the order of the arguments nor a file's name can change a game.
    ring = [each.number for each in sorted(references, key=lambda each: each.sha256 or "")]
    return [
        [entrant.number, *(ring[(first + seat) % len(ring)] for seat in range(division.players - 1))]
        for first in range(len(ring))
    ]


def without_graded(roster: Roster, tournament: Tournament, note: Note) -> Roster:
    """The entries that a stored gauntlet does not hold yet, just as they are."""
    held = {name_key(each.name): each for each in tournament.entrants if not each.retired}
    entries = []
    for entry in roster.entries:
        earlier = held.get(name_key(entry.name))
        # One that was left out may load now, if its library has been installed.
        if not earlier or earlier.sha256 != entry.source.sha256 or earlier.excluded:
            entries.append(entry)
    refused = {name: why for name, why in roster.refused.items() if name_key(name) not in held}
    for name, why in roster.refused.items():
        if name not in refused:
            note(f"Keeping {name} as it was, as the new entry could not be read: {why}")
    return Roster(entries, refused, roster.notes)


def admit(database: Database, tournament: Tournament, newcomer: Entrant, note: Note) -> Entrant | None:
    """Within a transaction, add an entrant of another plan to a stored gauntlet, in place of its namesake.

    Return it as stored, or None if the earlier version stays.
    """
    key = name_key(newcomer.name)
    earlier = next((it for it in tournament.entrants if name_key(it.name) == key and not it.retired), None)
    if earlier and earlier.reference:
        earlier.name, earlier = _apart(earlier.name), None
    if earlier and earlier.sha256 == newcomer.sha256 and bool(earlier.excluded) == bool(newcomer.excluded):
        return None
    if earlier and newcomer.excluded and not earlier.excluded:
        note(f"Keeping the grade of the earlier version of {earlier.name}.")
        return None
    entrant = Entrant(**newcomer.model_dump(exclude={"tournament_id"}))
    entrant.number, entrant.after_feedback = len(tournament.entrants), tournament.feedback_at is not None
    if earlier:
        earlier.retired, entrant.disqualified = True, earlier.disqualified
    tournament.entrants.append(entrant)
    database.session.flush()
    _add_games(database, tournament, entrant)
    check_size(tournament.games)
    tournament.finished_at = None
    return entrant
