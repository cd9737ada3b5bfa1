"""Steal the Pile's awards."""

from collections import Counter
from typing import Any

from arena.engine.feat import Feat


def feats(counts: Counter[Any], played: int) -> list[Feat]:
    stolen, lost = counts["piles stolen"] / played, counts["piles lost"] / played
    return [
        Feat("Master thief", stolen, f"{stolen:.1f} piles stolen a game"),
        Feat("Safest hands", -lost, f"{lost:.1f} piles lost a game"),
    ]
