"""A bot's share of one game."""

from collections.abc import Sequence


def shares(seats: Sequence[int | None], places: Sequence[float]) -> dict[int, float]:
    """The fraction of the other entrants that each bot placed ahead of, a tie counting half."""
    placed = {bot: place for bot, place in zip(seats, places, strict=True) if bot is not None}
    if len(placed) == 1:
        return dict.fromkeys(placed, 0.5)
    return {
        bot: sum((place < theirs) + (place == theirs) / 2 for other, theirs in placed.items() if other != bot)
        / (len(placed) - 1)
        for bot, place in placed.items()
    }
