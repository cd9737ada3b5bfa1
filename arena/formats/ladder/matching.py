"""Choosing a ladder's next batch: whose turn it is, and who may be its rivals."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from arena.formats.ladder import choosing
from arena.formats.ladder.division import SLOW_PACE, LadderDivision
from arena.scoring.comparisons import Floats
from arena.store.batches import NewBatch
from arena.store.tables import Batch
from arena.workers.queue import Priority, Work

# How long a job should take. A short one wastes time starting bots, and a long one keeps newcomers waiting.
_QUICK_SECONDS, _SLOW_SECONDS = 1.0, 4.0
_RATING_SHARE = 0.2  # the most of the coordinator's time that a division's ratings may take


@dataclass
class Booking:
    """A batch that its division's ratings do not count yet."""

    part: LadderDivision
    batch: Batch
    work: Work

    @property
    def bots(self) -> set[int]:
        return {bot for table in self.batch.tables for bot in table}


class Match(NamedTuple):
    batch: NewBatch
    priority: Priority


class Matching:
    def __init__(self, parts: Sequence[LadderDivision], precision: float) -> None:
        self.bookings: list[Booking] = []
        self._parts, self._precision = list(parts), precision

    def rate(self, everything: bool) -> None:
        """Refresh the ratings that are behind.

        Unless it is to do `everything`, a division that takes long to rate is left for a while.
        """
        due = [
            part
            for part in self._parts
            if part.board.is_stale
            and (everything or time.monotonic() - part.rated_at > part.rating_seconds / _RATING_SHARE)
        ]
        for part in due:
            part.rate()
        self.bookings = [
            each for each in self.bookings if each.part.board.is_stale or not each.batch.finished
        ]

    def placing(self, slow: bool) -> Match | None:
        """Choose the first batch of a version that has no games in some division."""
        for part in self._parts:
            booked = {bot for each in self._booked(part) if each.work.slow == slow for bot in each.bots}
            for index, bot in enumerate(part.board.playing):
                if part.board.totals[bot].games or bot in booked or (part.paces[bot] > SLOW_PACE) != slow:
                    continue
                if part.is_set_aside(bot) or self._overdue()[bot] > 1 or (slow and self._is_playing(bot)):
                    continue
                paces = self._paces(part, bot if slow else None)
                paces[index] = part.paces[bot]
                if choice := choosing.place(part.board, index, paces, _QUICK_SECONDS):
                    return _match(part, choice, Priority.PLACING)
        return None

    def quick(self) -> Match | None:
        """Choose a batch of quick bots. The divisions take turns."""
        for part in self._parts:
            if match := self._refine(part, None):
                self._parts.remove(part)
                self._parts.append(part)
                return match
        return None

    def slow(self) -> Match | None:
        """Choose a batch for the slow version that has had the least time, where it has had the least."""
        used: dict[int, float] = defaultdict(float)
        turns = []
        for part in self._parts:
            if not part.board.playing:
                continue
            needy, anchor = part.needy(), part.board.anchor
            # Every rating is measured from the anchor's, so even a slow anchor has to play.
            needy[anchor] = needy.any() and part.has_time(part.board.playing[anchor])
            # A lone quick bot has only slow rivals.
            lonely = sum(part.paces[bot] <= SLOW_PACE for bot in part.board.playing) == 1
            for bot, is_needy in zip(part.board.playing, needy, strict=True):
                used[bot] += part.board.totals[bot].seconds
                is_free = not (self._is_playing(bot) or part.is_set_aside(bot))
                if is_needy and is_free and (lonely or part.paces[bot] > SLOW_PACE):
                    turns.append((bot, part))
        turns.sort(key=lambda turn: (used[turn[0]], turn[1].board.totals[turn[0]].seconds))
        return next(filter(None, (self._refine(part, bot) for bot, part in turns)), None)

    def _refine(self, part: LadderDivision, slow_bot: int | None) -> Match | None:
        if not part.board.playing:
            return None
        paces, index = self._paces(part, slow_bot), {bot: i for i, bot in enumerate(part.board.playing)}
        lead = None if slow_bot is None else index[slow_bot]
        if lead is None:
            needy = part.needy() & np.isfinite(paces)
        else:
            needy = part.needy() if lead == part.board.anchor else np.arange(len(paces)) == lead
            paces[lead] = part.paces[part.board.playing[lead]]
        if not needy.any():
            return None
        seats = part.division.players
        booked = [
            (seated, booking.batch.deals * seats)
            for booking in self._booked(part)
            for table in booking.batch.tables
            if not booking.work.overdue and (seated := [index[bot] for bot in table if bot in index])
        ]
        seconds = _QUICK_SECONDS if slow_bot is None else _SLOW_SECONDS
        choice = choosing.refine(part.board, self._precision, needy, paces, seconds, booked, lead)
        return _match(part, choice, Priority.GAMES) if choice else None

    def _paces(self, part: LadderDivision, slow_bot: int | None) -> Floats:
        """Seconds a game, or infinity for a bot that would hold the batch up.

        A slow bot may meet others that are about as slow. It meets slower ones only if there are no others.
        """
        paces = np.array([inf if part.is_set_aside(bot) else part.paces[bot] for bot in part.board.playing])
        # Nobody knows yet which bot is holding up an overdue batch, so all of them are suspects.
        overdue = self._overdue()
        suspected = np.array([overdue[bot] for bot in part.board.playing])
        free = paces <= SLOW_PACE
        if slow_bot is not None:
            timely = np.array([part.has_time(bot) and bot != slow_bot for bot in part.board.playing])
            quickest = paces[(free | timely) & (np.array(part.board.playing) != slow_bot)].min(initial=inf)
            free |= timely & (paces <= max(2 * part.paces[slow_bot], quickest))
        cleared = free & (suspected == 0)
        return np.where(cleared if cleared.sum() > (slow_bot is None) else free & (suspected < 2), paces, inf)

    def _booked(self, part: LadderDivision) -> list[Booking]:
        return [booking for booking in self.bookings if booking.part is part]

    def _open(self) -> list[Booking]:
        return [booking for booking in self.bookings if not booking.batch.finished]

    def _is_playing(self, bot: int) -> bool:
        return any(bot in booking.bots for booking in self._open())

    def _overdue(self) -> Counter[int]:
        """How many overdue batches each bot is in."""
        return Counter(bot for booking in self._open() if booking.work.overdue for bot in booking.bots)


def _match(part: LadderDivision, choice: choosing.Choice, priority: Priority) -> Match:
    tables = [sorted(part.board.playing[index] for index in table) for table in choice.tables]
    return Match(NewBatch(part.division, tables, choice.deals), priority)
