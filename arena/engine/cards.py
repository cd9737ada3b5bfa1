"""The ordinary deck of 52 cards. They are numbered from 0, ace to king in each of the suits in turn."""

STANDARD_DECK = range(52)

_SUITS = "♠♥♦♣"
_RANKS = ("A", *map(str, range(2, 11)), "J", "Q", "K")


def suit_of(card: int) -> str:
    """One of "♠", "♥", "♦" and "♣"."""
    return _SUITS[card // 13]


def rank_of(card: int, *, ace_high: bool = False) -> int:
    """From 1 for an ace to 13 for a king, or with `ace_high` 14 for an ace."""
    return (card - 1) % 13 + 2 if ace_high else card % 13 + 1


def face_of(card: int) -> str:
    return _RANKS[card % 13] + suit_of(card)


def colour_of(card: int) -> str:
    """Its class in the replay viewer."""
    return "red" if suit_of(card) in "♥♦" else ""
