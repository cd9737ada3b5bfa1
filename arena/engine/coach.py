"""What a game can tell `arena review`: the habits to look for, and where nothing is hidden."""

from collections.abc import Callable, Container, Hashable, Sequence
from typing import Any, ClassVar, NamedTuple


class Habit(NamedTuple):
    """A way of going wrong that a review may name.

    `measure(view, move)` says how far a move goes that way, or is None where the habit does not apply. A
    costly decision shows the habit if the better move measures less.
    """

    name: str
    words: str  # what follows "it", such as "bids too high"
    measure: Callable[[Any, int], float | None]
    least_rate: float = 0.05  # the share of its chances that a bot must take: even a good one takes some


class Coach:
    """Subclass it, and set `habits` or override `hides_nothing`. The rest is for the built-in games."""

    habits: ClassVar[Sequence[Habit]] = ()
    # How a plain seat and a careful one play in `play_out`, if that is written. Otherwise the stand-in plays.
    styles: ClassVar[tuple[str, str] | None] = None

    def hides_nothing(self, view: Any) -> bool:
        """Whether every seat knows all the cards that can still matter, so that one sample is the truth.

        That is to the end of the game, or of the round if the game's `rounds_stand_alone`.
        """
        return False

    def alternatives(self, view: Any) -> Sequence[int]:
        """The moves that are worth playing out."""
        moves: Sequence[int] = view.legal
        return moves

    def distinct_moves(self, state: Any) -> Sequence[int]:
        """For an exact search: the legal moves, less any that comes to the same as another."""
        moves: Sequence[int] = state.legal
        return moves

    def position(self, state: Any) -> Hashable:
        """For an exact search: something equal for states with the same future, or else None."""
        return None

    def play_out(self, state: Any, careful: Container[int], luck: int) -> int:
        """Play a sample on, as far as a review looks, and return the number of moves.

        The `careful` seats play well and the others plainly. None may look at cards that it could not know.
        """
        raise NotImplementedError
