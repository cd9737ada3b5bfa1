"""A bot's words: what it printed at each move of a game. They are for its author alone."""

from collections.abc import Mapping
from typing import NamedTuple

MAX_WORDS_BYTES = 1 << 20  # kept for each bot in a tournament
LAST_WORDS_BYTES = 1024  # kept from a game in which the bot faulted, even past that allowance
MOVE_COST_BYTES = 32  # what a move counts for beyond its text, so that tiny prints cannot make endless rows
CUT = b"[...]"


class Words(NamedTuple):
    """What one bot printed in one game."""

    game: int
    bot: int  # its entrant number
    faulted: bool
    # By index into the game's moves. The index after the last move is its `game_over`.
    moves: dict[int, bytes]

    def texts(self) -> dict[int, str]:
        return {at: data.decode(errors="replace") for at, data in self.moves.items()}


def size_of(moves: Mapping[int, bytes]) -> int:
    """How much of the allowance they use."""
    return sum(map(len, moves.values())) + MOVE_COST_BYTES * len(moves)


def ending(data: bytes, size: int) -> bytes:
    """The last `size` bytes, marked if that is not all."""
    return data if len(data) <= size else CUT + data[-size:]


def last_words(moves: Mapping[int, bytes], size: int = LAST_WORDS_BYTES) -> dict[int, bytes]:
    """The latest of a game's words that fit in `size` bytes."""
    kept: list[tuple[int, bytes]] = []
    for at, data in reversed(list(moves.items())):
        if size <= 0:
            break
        kept.append((at, ending(data, size)))
        size -= len(data) + MOVE_COST_BYTES
    return dict(reversed(kept))


def last_lines(words: Mapping[int, str], at: int, lines: int = 10) -> str:
    """The end of what a bot had printed in a game by move `at`."""
    text = "".join(text for move, text in words.items() if move <= at)
    return "\n".join(text[-200 * lines :].splitlines()[-lines:]).rstrip()
