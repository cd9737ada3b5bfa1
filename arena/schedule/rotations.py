"""Who sits where in each game of a deal."""

from collections.abc import Sequence
from functools import cache
from random import Random

# A cycle balances neighbours only. Relabelling it, this many ways, also mixes those who sit further apart.
_RELABELLINGS = 61


def seating(table: Sequence[int], seats: int, deal: int, rotation: int) -> tuple[int | None, ...]:
    """The bot in each seat, or `None` for a stand-in. Deals count from 1, and rotations from 0."""
    if len(table) > seats or not 0 <= rotation < seats:
        raise ValueError(f"cannot seat {len(table)} bots in rotation {rotation} of {seats} seats")
    lap, step = divmod(deal - 1, len(_cycle(seats)))
    # Tables start from different labels, so that a short event does not always seat bot 1 after bot 0.
    circle = _relabelled(seats, (lap + sum(table)) % _RELABELLINGS)[step]
    padded = (*table, *(None,) * (seats - len(table)))
    return tuple([padded[index] for index in circle[rotation:] + circle[:rotation]])


@cache
def _cycle(seats: int) -> list[list[int]]:
    """Orders round a table, over which everyone follows everyone else equally often.

    One player stays put, and the others take the rows of a Williams square.
    """
    others = seats - 1
    zigzag = [(i + 1) // 2 if i % 2 else -(i // 2) for i in range(others)]
    circles = []
    for shift in range(others):
        row = [(player + shift) % others for player in zigzag]
        circles.append([others, *row])
        if others % 2:  # An odd square is balanced only together with its mirror image.
            circles.append([others, *reversed(row)])
    return circles


@cache
def _relabelled(seats: int, labelling: int) -> list[list[int]]:
    draw = Random(labelling).random
    labels = sorted(range(seats), key=lambda _: draw())
    return [[labels[player] for player in circle] for circle in _cycle(seats)]
