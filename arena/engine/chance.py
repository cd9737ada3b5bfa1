"""All chance comes from keys: one secret, and keyed hashes of it by identity."""

import struct
from collections.abc import Iterable
from hashlib import blake2b, sha256, shake_256
from typing import TypeVar

T = TypeVar("T")


def root_key(seed: str) -> bytes:
    # Prefixed, so that the published hash of a seed is not its key.
    return sha256(b"card-arena key\0" + seed.encode("utf-8", "surrogatepass")).digest()


def derive(key: bytes, *identity: object) -> bytes:
    """A key for one purpose, from which neither `key` nor any sibling can be found."""
    return blake2b("/".join(map(str, identity)).encode(), key=key, digest_size=32).digest()


def derive_seed(key: bytes, *identity: object) -> int:
    return int.from_bytes(derive(key, *identity)[:6])  # small enough for any JSON reader


def seat_seed(deal_key: bytes, seat: int) -> int:
    """What a bot's random numbers start from, in that seat of that deal."""
    return derive_seed(deal_key, "seat", seat)


def shuffled(items: Iterable[T], key: bytes, last: int | None = None) -> list[T]:
    """Fisher-Yates over a hash stream: `random.shuffle` may change between Python versions.

    With `last`, only that many items at the end are drawn, which is quicker.
    """
    order = list(items)
    size = len(order)
    draws = size if last is None else last
    # With 64-bit draws, the bias of the remainder is below one part in 10**17.
    for draw in struct.unpack(f"<{draws}Q", shake_256(key).digest(8 * draws)):
        pick = draw % size
        size -= 1
        order[size], order[pick] = order[pick], order[size]
    return order
