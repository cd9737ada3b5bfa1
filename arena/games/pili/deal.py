"""The chance in Pili Pili. A round's shuffle packs as its Mission number (0 for none), then the 56 cards."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.games.chance import shuffled
from arena.games.pili.missions import DECKS
from arena.games.pili.view import JOKER

CARDS = range(1, JOKER + 1)
SHUFFLE_SIZE = 1 + len(CARDS)


class PiliDeal:
    """Every round's shuffle, from a key. `drawn` fixes the Missions of the first rounds."""

    def __init__(self, key: bytes, missions: str, drawn: Sequence[int] = ()) -> None:
        self._key = key
        self._deck = DECKS[missions]
        self._missions = list(drawn)

    def __call__(self, round: int) -> bytes:
        while len(self._missions) <= round:
            lap, taken = divmod(len(self._missions), len(self._deck))
            gone = self._missions[len(self._missions) - taken :]
            left = [number for number in self._deck if number not in gone]
            self._missions += shuffled(left, b"%b/missions/%d" % (self._key, lap))
        return bytes([self._missions[round], *shuffled(CARDS, b"%b/cards/%d" % (self._key, round))])


def export_shuffle(shuffle: bytes) -> dict[str, Any]:
    return {"mission": shuffle[0] or None, "cards": list(shuffle[1:])}


def import_shuffle(shuffle: Mapping[str, Any]) -> bytes:
    mission = shuffle["mission"] or 0
    if mission not in range(41) or sorted(shuffle["cards"]) != list(CARDS):
        raise ValueError("a shuffle is not a Mission and a full deck")
    return bytes([mission, *shuffle["cards"]])
