"""The names that a view of Pili Pili has if it was pickled by version 1.0."""

from arena.games.pili.events import Bid, Joker, Name, Pass, Play, Played, Round, Score, Trick
from arena.games.pili.rules import PiliView

__all__ = ["Bid", "Joker", "Name", "Pass", "PiliView", "Play", "Played", "Round", "Score", "Trick"]
