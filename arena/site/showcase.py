"""Which games get a replay. The tournament's page explains this order to its readers."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from arena.reports.standings import Standings
from arena.site.survey import Appearance, Profile


def choose_replays(standings: Standings, profiles: Sequence[Profile], most: int) -> list[Appearance]:
    """Each division's leader's best game; then the bots take turns, from the top of the standings."""
    leaders = (profiles[score.rows[0].bot].forms[division.id].best for division, score in standings.divisions)
    wishes = [_wishes(bot, profiles[bot], standings) for bot in ranked_bots(standings)]
    chosen: dict[int, Appearance] = {}
    for appearance in filter(None, chain(leaders, *zip_longest(*wishes))):
        chosen.setdefault(appearance.id, appearance)
    return sorted(islice(chosen.values(), most), key=lambda appearance: appearance.id)


def ranked_bots(standings: Standings) -> list[int]:
    """Every bot that has a division: in the overall order, and then those that play one card game."""
    overall = [row.bot for table in standings.overall for row in table.rows]
    return list(dict.fromkeys(overall + [row.bot for _, score in standings.divisions for row in score.rows]))


def _wishes(bot: int, profile: Profile, standings: Standings) -> Iterator[Appearance]:
    """The games that its author would most like to see, in order."""
    ranks = {division.id: row.rank for division, s in standings.divisions for row in s.rows if row.bot == bot}
    forms = [profile.forms[division] for division in sorted(ranks, key=ranks.__getitem__)]
    bests, worsts = [form.best for form in forms], [form.worst for form in reversed(forms)]
    faults = filter(None, chain(*zip_longest(*profile.faulted.values())))  # one of each kind first
    return filter(None, chain(*zip_longest(faults, bests, worsts)))
