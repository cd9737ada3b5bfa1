"""The chance in Pili Pili. A round's shuffle packs as its Mission number (0 for none), then the 56 cards."""

from collections.abc import Sequence

from arena.engine.chance import shuffled
from arena.games.pili.events import JOKER
from arena.games.pili.missions import mission_deck

CARDS = bytes(range(1, JOKER + 1))


class PiliDeal:
    """Every round's shuffle, from a key. `drawn` fixes the Missions of the first rounds."""

    def __init__(self, key: bytes, missions: str, drawn: Sequence[int] = ()) -> None:
        self._key = key
        self._deck = mission_deck(missions)
        self._missions = list(drawn)
        self._shuffles: dict[int, bytes] = {}  # kept, as every copy of a state asks for the same ones

    def __call__(self, round: int) -> bytes:
        if round not in self._shuffles:
            cards = shuffled(CARDS, b"%b/cards/%d" % (self._key, round))
            self._shuffles[round] = bytes([self._mission(round), *cards])
        return self._shuffles[round]

    def _mission(self, round: int) -> int:
        while len(self._missions) <= round:
            lap, taken = divmod(len(self._missions), len(self._deck))
            gone = bytes(self._missions[len(self._missions) - taken :])
            left = self._deck.translate(None, gone)
            self._missions += shuffled(left, b"%b/missions/%d" % (self._key, lap))
        return self._missions[round]
