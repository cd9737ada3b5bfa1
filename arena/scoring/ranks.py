"""Ranks that equals share."""

from collections.abc import Mapping


def shared_ranks(merits: Mapping[int, float]) -> dict[int, int]:
    """By bot, from 1 for the greatest merit: 1, 2, 2, 4."""
    first: dict[float, int] = {}
    for rank, merit in enumerate(sorted(merits.values(), reverse=True), 1):
        first.setdefault(merit, rank)
    return {bot: first[merit] for bot, merit in merits.items()}
