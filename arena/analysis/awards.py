"""A few true superlatives about a tournament's bots, and a close game between its leaders."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from arena.analysis.profiles import Profile
from arena.engine.registry import GAMES, has_rules
from arena.store.database import Database
from arena.store.games import read_records
from arena.store.tables import Tournament

_LEAST_GAMES = 10  # without a fault, for a figure to earn an award
_MOST_HOLDERS = 2  # of one award; with more it says nothing
_CLEARLY_QUICKER = 0.8  # of the next bot's time, as the cheapest bots differ only by the clock's noise


class Award(NamedTuple):
    title: str
    bots: list[int]
    why: str


def awards_of(profiles: Sequence[Profile], bots: Collection[int]) -> Iterator[Award]:
    """Yield the awards that each card game's own figures give, and one for speed."""
    for game in GAMES.values():
        feats = {
            bot: game.presenter.feats(profiles[bot].figures[game.name], played)
            for bot in bots
            if (played := profiles[bot].counted_games[game.name]) >= _LEAST_GAMES
        }
        for title in dict.fromkeys(feat.title for own in feats.values() for feat in own):
            rivals = {bot: feat for bot, own in feats.items() for feat in own if feat.title == title}
            most = max(feat.merit for feat in rivals.values())
            best = [bot for bot, feat in rivals.items() if feat.merit == most]
            if len(best) <= _MOST_HOLDERS and len(best) < len(rivals):
                yield Award(title, best, f"{rivals[best[0]].words}, in {game.title}")
    yield from _quickest({bot: profiles[bot] for bot in bots})


def _quickest(profiles: Mapping[int, Profile]) -> Iterator[Award]:
    paces = sorted(
        (sum(each.cpu_us for each in own.divisions.values()) / moves, bot)
        for bot, own in profiles.items()
        if (moves := sum(each.moves for each in own.divisions.values())) and not own.faults
    )
    if len(paces) > 1 and paces[0][0] < _CLEARLY_QUICKER * paces[1][0]:
        (microseconds, bot), *_ = paces
        yield Award("Quickest thinker", [bot], f"{microseconds / 1000:.2g} ms a move, with no fault")


def closest_game(
    database: Database, tournament: Tournament, leaders: Sequence[int], game: str | None, out: Collection[int]
) -> int | None:
    """Find the game, of that card game or any, in which the first two leaders' scores were closest.

    It is one without a fault or a bot that is `out`, at the smallest table, and a win is preferred to a tie.
    """
    found: list[tuple[int, bool, bool, float, int]] = []
    for division in sorted(tournament.divisions, key=lambda division: division.players):
        if found and division.players > found[0][0]:
            break
        if game in (None, division.game) and has_rules(division.game, division.rules_version):
            for record, _ in read_records(database, tournament, division.game_ids, leaders[0]):
                seats = record.fixture.seats
                if leaders[1] in seats and not record.faults and not set(seats) & set(out):
                    one, other = (seats.index(bot) for bot in leaders[:2])
                    gap = abs(record.scores[one] - record.scores[other]) / max(1, *map(abs, record.scores))
                    places = record.places[one] + record.places[other]
                    found.append((division.players, places > 3, gap == 0, gap, record.fixture.id))
    return min(found)[-1] if found else None
