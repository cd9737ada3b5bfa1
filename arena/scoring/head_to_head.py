"""How each pair of bots fared against each other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arena.scoring.comparisons import Ints, opponents
from arena.scoring.tally import Tally


@dataclass(frozen=True, slots=True)
class Meeting:
    games: int
    share: float  # How often the first bot placed ahead of the second, a tie counting half.


class HeadToHead(Mapping[tuple[int, int], Meeting]):
    """The pairs that have met, in both orders, sorted. Nothing is worked out until it is asked for."""

    def __init__(self, tally: Tally, bots: Sequence[int]) -> None:
        """`bots` are the tally's, in rising order."""
        self._tally, self._bots = tally, np.array(bots, np.int64)
        self._latest: tuple[int, dict[int, Meeting]] | None = None

    @cached_property
    def _columns(self) -> tuple[Ints, Ints, Ints, Ints]:
        """For each pair: the bot, its opponent, their games, and the halves that the bot took."""
        tables, size = self._tally.tables, len(self._bots)
        members = tables["members"]
        table, one, other = np.nonzero(opponents(members != self._tally.nobody))
        pairs, pair = np.unique(members[table, one] * size + members[table, other], return_inverse=True)
        games, halves = np.zeros((2, len(pairs)), np.int64)
        np.add.at(games, pair, tables["games"][table])
        np.add.at(halves, pair, tables["halves"][table, one, other])
        return self._bots[pairs // size], self._bots[pairs % size], games, halves

    def of(self, bot: int) -> Mapping[int, Meeting]:
        """One bot's meetings, by opponent. The latest are kept, as pairs are looked up a row at a time."""
        latest = self._latest
        if latest is None or latest[0] != bot:
            span = slice(*self._columns[0].searchsorted([bot, bot + 1]).tolist())
            rows = zip(*(column[span].tolist() for column in self._columns[1:]), strict=True)
            row = {other: Meeting(games, halves / (2 * games)) for other, games, halves in rows}
            self._latest = latest = bot, row
        return latest[1]

    def __getitem__(self, pair: tuple[int, int]) -> Meeting:
        return self.of(pair[0])[pair[1]]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return ((bot, other) for bot in self._bots.tolist() for other in self.of(bot))

    def __len__(self) -> int:
        return len(self._columns[0])
