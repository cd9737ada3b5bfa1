"""What a game's package builds on. The names in `__all__` are public, and docs/games.md explains them."""

from arena.engine.cards import STANDARD_DECK, rank_of, suit_of
from arena.engine.chance import shuffled
from arena.engine.coach import Coach, Habit
from arena.engine.drawing import EVERYONE, Card, Notice, Position, Seat, Spot, seen_by
from arena.engine.game import Game, Option
from arena.engine.presenter import Feat, Figure, Figures, Presenter, Prompt, StandardPresenter
from arena.engine.state import Deal, Generator, Hands, State, View, deal_unseen, sample_key
from arena.engine.values import Event, Options, See

__all__ = [
    "EVERYONE",
    "STANDARD_DECK",
    "Card",
    "Coach",
    "Deal",
    "Event",
    "Feat",
    "Figure",
    "Figures",
    "Game",
    "Generator",
    "Habit",
    "Hands",
    "Notice",
    "Option",
    "Options",
    "Position",
    "Presenter",
    "Prompt",
    "Seat",
    "See",
    "Spot",
    "StandardPresenter",
    "State",
    "View",
    "deal_unseen",
    "rank_of",
    "sample_key",
    "seen_by",
    "shuffled",
    "suit_of",
]
