"""Moved to `Game.presenter` and arena.engine.story."""

from collections.abc import Iterable

from arena.engine.registry import GAMES


def card_name(game: str, card: int) -> str:
    return GAMES[game].presenter.card_name(card)


def card_names(game: str, cards: Iterable[int]) -> str:
    return GAMES[game].presenter.card_names(cards)
