"""What the audit's three checks have in common."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arena.scoring.comparisons import Floats

# The chance that luck alone gives a finding anywhere in an honest field, for each statistical check.
FALSE_ALARM = 0.01


class Finding(NamedTuple):
    kind: Literal["source", "play", "collusion"]
    bots: list[str]
    evidence: str


def most_sharers(field: int) -> int:
    """What more bots than this have in common came from a lesson or a handout, and is no evidence."""
    return max(4, field // 4)


def divergence(seen: ArrayLike, expected: ArrayLike) -> Floats:
    """The Kullback-Leibler divergence of one share from another. Unlike a gap, it is fair near 0 and 1."""
    p, q = np.clip(seen, 1e-9, 1 - 1e-9), np.clip(expected, 1e-9, 1 - 1e-9)
    found: Floats = np.maximum(p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q)), 0)
    return found
