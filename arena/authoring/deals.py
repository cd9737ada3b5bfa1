"""Deals chosen to show a bot everything."""

from functools import cache
from itertools import count

from arena.engine.chance import derive
from arena.games import pili
from arena.games.pili.missions import MISSIONS
from arena.games.pili.view import JOKER


@cache
def mission_tour(key: bytes) -> list[tuple[int, int, bytes]]:
    """For each Mission, a number of players, a seat and the key of a deal that opens with that Mission.

    Under the odd-numbered Missions the seat is dealt the Joker.
    """
    options = pili.GAME.read_options({})
    tour: dict[int, tuple[int, int, bytes]] = {}
    for attempt in count():
        deal = derive(key, "tour", attempt)
        players = 2 + attempt % 5
        number, *cards = pili.GAME.deal(deal, players, options)(0)
        seat = cards.index(JOKER) // MISSIONS[number].cards if number % 2 else attempt // 5 % players
        if seat < players:
            tour.setdefault(number, (players, seat, deal))
        if len(tour) == len(MISSIONS):
            break
    return [tour[number] for number in MISSIONS]
