"""Which games get a replay. The tournament's page explains this order to its readers."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice, zip_longest
from math import ceil

from arena.analysis.profiles import Appearance, Profile
from arena.formats.registry import kind_of
from arena.results.standings import Standings
from arena.store.tables import Tournament

NOTABLE_REPLAYS = 400  # the cap, unless the organiser sets one


def notable_games(standings: Standings, profiles: Sequence[Profile]) -> list[int]:
    """Each division's leader's best game; then the bots take turns, from the top of the standings."""
    leaders = (profiles[s.rows[0].bot].divisions[d.id].best for d, s in standings.divisions if s.rows)
    wished = [wishes(standings, profiles[bot], bot) for bot in standings.bots]
    return list(dict.fromkeys(each.id for each in filter(None, chain(leaders, *zip_longest(*wished)))))


def choose_replays(
    tournament: Tournament,
    notable: Sequence[int],
    public: Collection[int],
    earlier: Collection[int],
    cap: int | None,
) -> list[int]:
    """Choose among the `public` games. Those published `earlier` stay if they can, as links lead to them.

    A cap that the organiser set is filled up with other games.
    """
    others = [] if cap is None else sorted(public, key=lambda id: id * 2654435761 % 2**32)  # evenly spread
    cap = NOTABLE_REPLAYS if cap is None else cap
    kept = {id for id in earlier if id in public}
    if kind_of(tournament).never_ends:  # so its oldest replays must give way
        first = notable[: cap // 2]
    else:
        first = [id for id in notable if id in kept]
        if not tournament.finished_at:  # leave room for the games to come
            cap = max(min(len(kept), cap), ceil(cap * tournament.games_played / max(tournament.games, 1)))
    return list(islice(dict.fromkeys(chain(first, sorted(kept, reverse=True), notable, others)), cap))


def wishes(standings: Standings, profile: Profile, bot: int) -> Iterator[Appearance]:
    """The games that its author would most like to see, in order."""
    ranks = {division.id: row.rank for division, row in standings.rows_of[bot]}
    played = [profile.divisions[division] for division in sorted(ranks, key=ranks.__getitem__)]
    bests, worsts = [it.best for it in played], [it.worst for it in reversed(played)]
    faults = filter(None, chain(*zip_longest(*profile.faulted.values())))  # one of each kind first
    return filter(None, chain(*zip_longest(faults, bests, worsts)))
