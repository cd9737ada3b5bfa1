"""A figure of one bot's for which there is an award."""

from typing import NamedTuple


class Feat(NamedTuple):
    title: str  # of the award
    merit: float  # the bot with the most gets it
    words: str  # the figure in a phrase
