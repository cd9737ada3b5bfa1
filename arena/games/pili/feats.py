"""Pili Pili's awards."""

from collections import Counter
from typing import Any

from arena.engine.feat import Feat


def feats(counts: Counter[Any], played: int) -> list[Feat]:
    exact = sum(rounds for (_, beyond), rounds in counts.items() if beyond == 0) / counts.total()
    return [Feat("Sharpest bidder", exact, f"{exact:.0%} of its bids were exact")]
