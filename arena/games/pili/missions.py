"""The 40 Mission cards."""

import re
from functools import lru_cache
from typing import Literal, cast

from arena.engine.values import Value
from arena.errors import UsageError, suggest

Effect = Literal[
    "pass-left", "pass-right", "hand-left", "hand-right", "no-zero", "no-one", "forehead",
    "extra-card", "open-hands", "simultaneous", "shed", "blind-bid", "inverted", "glance",
    "blind-play", "first-last", "no-repeat", "high-low", "hot-cards", "swap", "tether",
]  # fmt: skip

_FIRST_EXPERT = 23

_WORDS: dict[Effect, str] = {
    "pass-left": "After the bids, everyone passes {count} to the left.",
    "pass-right": "After the bids, everyone passes {count} to the right.",
    "hand-left": "After the bids, every hand moves one seat to the left.",
    "hand-right": "After the bids, every hand moves one seat to the right.",
    "no-zero": "Nobody may bid 0.",
    "no-one": "Nobody may bid 1.",
    "forehead": "While bidding, you see every hand but your own.",
    "extra-card": "After the bids, everyone draws one more card.",
    "open-hands": "After the bids, all hands are face up.",
    "simultaneous": "Cards stay hidden until the trick is complete.",
    "shed": "An exact bid gives back as many Pilis as were bid.",
    "blind-bid": "You bid before you see your cards.",
    "inverted": "The lowest value wins a trick.",
    "glance": "While bidding, you see only your first three cards.",
    "blind-play": "Your cards are played in the order dealt, which you do not know.",
    "first-last": "Winning the first or the last trick costs a Pili each.",
    "no-repeat": "Nobody may repeat the previous bid.",
    "high-low": "Play only your highest or lowest numbered card, or the Joker.",
    "hot-cards": "Winning a trick that holds any of {numbers} costs a Pili.",
    "swap": "After each trick but the last, its winner swaps a card with a player of their choice.",
    "tether": "After the bids, everyone names another player and also takes that player's miss.",
}


class Mission(Value, frozen=True):
    """A Mission card. `cards` is the hand size that it deals."""

    number: int
    effect: Effect
    cards: int
    count: int
    numbers: tuple[int, ...]
    expert: bool

    @property
    def text(self) -> str:
        """The effect in words."""
        count = "1 card" if self.count == 1 else f"{self.count} cards"
        return _WORDS[self.effect].format(count=count, numbers=", ".join(map(str, self.numbers)))


def _mission(number: int, effect: Effect, cards: int, count: int = 0, numbers: range = range(0)) -> Mission:
    return Mission(number, effect, cards, count, tuple(numbers), number >= _FIRST_EXPERT)


MISSIONS = {
    mission.number: mission
    for mission in (
        _mission(1, "pass-left", 5, count=1),
        _mission(2, "pass-left", 6, count=2),
        _mission(3, "pass-right", 5, count=1),
        _mission(4, "pass-right", 6, count=2),
        _mission(5, "hand-left", 4),
        _mission(6, "hand-right", 3),
        _mission(7, "no-zero", 4),
        _mission(8, "no-zero", 6),
        _mission(9, "no-one", 3),
        _mission(10, "no-one", 5),
        _mission(11, "forehead", 1),
        _mission(12, "forehead", 3),
        _mission(13, "extra-card", 2),
        _mission(14, "extra-card", 4),
        _mission(15, "open-hands", 4),
        _mission(16, "open-hands", 7),
        _mission(17, "simultaneous", 4),
        _mission(18, "simultaneous", 6),
        _mission(19, "shed", 5),
        _mission(20, "shed", 6),
        _mission(21, "blind-bid", 3),
        _mission(22, "blind-bid", 5),
        _mission(23, "inverted", 5),
        _mission(24, "inverted", 6),
        _mission(25, "inverted", 7),
        _mission(26, "glance", 5),
        _mission(27, "glance", 6),
        _mission(28, "blind-play", 3),
        _mission(29, "blind-play", 4),
        _mission(30, "first-last", 5),
        _mission(31, "first-last", 6),
        _mission(32, "no-repeat", 5),
        _mission(33, "no-repeat", 6),
        _mission(34, "high-low", 5),
        _mission(35, "high-low", 6),
        _mission(36, "hot-cards", 5, numbers=range(1, 9)),
        _mission(37, "hot-cards", 5, numbers=range(10, 51, 10)),
        _mission(38, "hot-cards", 6, numbers=range(48, 56)),
        _mission(39, "swap", 5),
        _mission(40, "tether", 5),
    )
}

# The rules treat a round without a Mission as this card. Bots see None.
NO_MISSION = _mission(0, cast(Effect, ""), 5)

# The Mission numbers in play, for the whole decks that the `missions` option can name.
DECKS = {"all": range(1, 41), "standard": range(1, _FIRST_EXPERT), "none": range(1)}


@lru_cache(maxsize=256)
def mission_deck(missions: str) -> bytes:
    """The Mission numbers in play, ascending, for a value of the `missions` option."""
    if missions in DECKS:
        return bytes(DECKS[missions])
    return bytes(sorted({number for choice in missions.split(",") for number in _chosen(choice)}))


def _chosen(choice: str) -> list[int]:
    """The cards that an effect, a number or a range of numbers stands for."""
    if choice in _WORDS:
        return [mission.number for mission in MISSIONS.values() if mission.effect == choice]
    span = re.fullmatch(r"([0-9]{1,2})(?:-([0-9]{1,2}))?", choice)
    if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(MISSIONS):
        return list(range(int(span[1]), int(span[2] or span[1]) + 1))
    is_word = choice[:1].isalpha() and choice not in DECKS
    raise UsageError(
        f"The option missions must be one of {', '.join(DECKS)}, or a list of effects and of cards from 1 to"
        f" {len(MISSIONS)}, not {choice!r}." + (f" {suggest(choice, [*DECKS, *_WORDS])}" if is_word else "")
    )
