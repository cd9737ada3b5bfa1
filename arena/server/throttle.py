"""Limits on how often one address may do something."""

import asyncio
import ipaddress
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from cachetools import LRUCache

_MOST_ADDRESSES = 20_000
_MOST_WAITING = 50


def network_of(host: str) -> str:
    """One subscriber to IPv6 has a whole /64."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or int(address) >> 64)
    return str(address)


@dataclass
class _Bucket:
    full_at: float = 0.0
    waiting: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Throttle:
    """A token bucket for each address: `burst` at once, and then one every `seconds`."""

    def __init__(self, burst: int, seconds: float) -> None:
        self._burst, self._seconds = burst, seconds
        self._buckets: LRUCache[str, _Bucket] = LRUCache(_MOST_ADDRESSES)

    def delay(self, address: str) -> float:
        """The seconds until the address has a token."""
        return max(0.0, self._bucket(address).full_at - time.monotonic() - (self._burst - 1) * self._seconds)

    def take(self, address: str) -> bool:
        """Spend a token, if there is one."""
        if self.delay(address):
            return False
        bucket = self._bucket(address)
        bucket.full_at = max(bucket.full_at, time.monotonic()) + self._seconds
        return True

    async def judge(self, address: str, is_right: Callable[[], bool]) -> bool | None:
        """Judge a guess at a secret that people can remember. None means that too many were wrong.

        Only wrong guesses spend tokens. With none left, every guess waits its turn, the right ones too:
        if those passed at once, a guesser would lose nothing. So a class behind one address is slowed by
        a guesser among them, and not shut out.
        """
        bucket = self._bucket(address)
        if bucket.waiting >= _MOST_WAITING:
            return None
        bucket.waiting += 1
        try:
            async with bucket.turn:
                waited = False
                while delay := self.delay(address):
                    waited = True
                    await asyncio.sleep(delay)
                if is_right():
                    return True
                self.take(address)
                return None if waited else False
        finally:
            bucket.waiting -= 1

    def _bucket(self, address: str) -> _Bucket:
        return self._buckets.setdefault(address, _Bucket())
