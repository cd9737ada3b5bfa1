"""Random choices built on `Random.random` alone, the one method that Python promises never to change."""

from random import Random


def below(limit: int, rng: Random) -> int:
    return int(rng.random() * limit)
