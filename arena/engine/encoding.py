"""What the games' encodings share: a table of blocks, filled as bytes and then scaled."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Observation = NDArray[np.float32]
Mask = NDArray[np.bool_]


class Block(NamedTuple):
    """`size` counts, each at most `most`, and divided by it so that it lies from 0 to 1."""

    name: str
    size: int
    most: int = 1


class Layout:
    """Blocks end to end. Trained weights depend on a released layout, so it can never change."""

    def __init__(self, *blocks: Block) -> None:
        self.blocks = blocks
        self.starts = {block.name: sum(b.size for b in blocks[:n]) for n, block in enumerate(blocks)}
        self.size = sum(block.size for block in blocks)
        self._divisors = np.array([block.most for block in blocks for _ in range(block.size)], np.float32)

    def scaled(self, counts: bytearray) -> Observation:
        # A bytearray is several times quicker to fill, item by item, than an array.
        observation = np.frombuffer(counts, np.uint8).astype(np.float32)
        observation /= self._divisors
        return observation


def legal_mask(legal: Iterable[int], size: int) -> Mask:
    flags = bytearray(size)
    for move in legal:
        flags[move] = 1
    return np.frombuffer(flags, np.bool_)
