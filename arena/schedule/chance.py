"""Random choices built on `Random.random` alone, the one method that Python promises never to change."""

from collections.abc import Iterable
from random import Random


def below(limit: int, rng: Random) -> int:
    return int(rng.random() * limit)


def shuffled(items: Iterable[int], rng: Random) -> list[int]:
    return sorted(items, key=lambda _: rng.random())
