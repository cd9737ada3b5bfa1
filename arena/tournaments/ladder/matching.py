"""Choosing a ladder's next batch: whose turn it is, and who may be its rivals."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from arena.scoring.tally import Floats
from arena.store.tables import Batch
from arena.tournaments.ladder import choosing
from arena.tournaments.ladder.board import SLOW_PACE, Board
from arena.tournaments.ladder.lanes import Priority, Work

# How long a job should take. A short one wastes time starting bots, and a long one keeps newcomers waiting.
_QUICK_SECONDS, _SLOW_SECONDS = 1.0, 4.0
_RATING_SHARE = 0.2  # the most of the coordinator's time that a division's ratings may take


@dataclass
class Booking:
    """A batch that its division's ratings do not count yet."""

    board: Board
    batch: Batch
    work: Work

    @property
    def bots(self) -> set[int]:
        return {bot for table in self.batch.tables for bot in table}


class Match(NamedTuple):
    board: Board
    tables: list[list[int]]  # of entrants' numbers
    deals: int
    priority: Priority


class Matching:
    def __init__(self, boards: Sequence[Board], precision: float) -> None:
        self.bookings: list[Booking] = []
        self._boards, self._precision = list(boards), precision

    def rate(self, everything: bool) -> None:
        """Refresh the ratings that are behind.

        Unless it is to do `everything`, a division that takes long to rate is left for a while.
        """
        due = [
            board
            for board in self._boards
            if board.is_stale
            and (everything or time.monotonic() - board.rated_at > board.rating_seconds / _RATING_SHARE)
        ]
        for board in due:
            board.rate()
        self.bookings = [each for each in self.bookings if each.board.is_stale or not each.batch.finished]

    def placing(self, slow: bool) -> Match | None:
        """The first batch of a version that has no games in some division."""
        for board in self._boards:
            booked = {bot for each in self._booked(board) if each.work.slow == slow for bot in each.bots}
            for index, bot in enumerate(board.playing):
                if board.forms[bot].games or bot in booked or (board.paces[bot] > SLOW_PACE) != slow:
                    continue
                if self._overdue()[bot] > 1 or (slow and self._is_playing(bot)):
                    continue
                assert board.pinned
                paces = self._paces(board, bot if slow else None)
                paces[index] = board.paces[bot]
                if choice := choosing.place(
                    board.pinned, board.division.players, index, paces, _QUICK_SECONDS
                ):
                    return _match(board, choice, Priority.PLACING)
        return None

    def quick(self) -> Match | None:
        """The divisions take turns."""
        for board in self._boards:
            if match := self._refine(board, None):
                self._boards.remove(board)
                self._boards.append(board)
                return match
        return None

    def slow(self) -> Match | None:
        """For the slow version that has had the least time, in the division where it has had the least."""
        used: dict[int, float] = defaultdict(float)
        turns = []
        for board in self._boards:
            if not board.pinned:
                continue
            needy, anchor = board.needy(), board.pinned.anchor
            # Every rating is measured from the anchor's, so even a slow anchor has to play.
            needy[anchor] = board.imprecise().any() and board.has_time(board.playing[anchor])
            lonely = (
                sum(board.paces[bot] <= SLOW_PACE for bot in board.playing) == 1
            )  # it has only slow rivals
            for bot, is_needy in zip(board.playing, needy, strict=True):
                used[bot] += board.forms[bot].seconds
                if is_needy and (lonely or board.paces[bot] > SLOW_PACE) and not self._is_playing(bot):
                    turns.append((bot, board))
        turns.sort(key=lambda turn: (used[turn[0]], turn[1].forms[turn[0]].seconds))
        return next(filter(None, (self._refine(board, bot) for bot, board in turns)), None)

    def _refine(self, board: Board, slow_bot: int | None) -> Match | None:
        if not board.pinned:
            return None
        paces, index = self._paces(board, slow_bot), {bot: i for i, bot in enumerate(board.playing)}
        lead = None if slow_bot is None else index[slow_bot]
        if lead is None:
            needy = board.needy() & np.isfinite(paces)
        else:
            needy = board.imprecise() if lead == board.pinned.anchor else np.arange(len(paces)) == lead
            paces[lead] = board.paces[board.playing[lead]]
        if not needy.any():
            return None
        seats = board.division.players
        booked = [
            (seated, booking.batch.deals * seats)
            for booking in self._booked(board)
            for table in booking.batch.tables
            if not booking.work.overdue and (seated := [index[bot] for bot in table if bot in index])
        ]
        seconds = _QUICK_SECONDS if slow_bot is None else _SLOW_SECONDS
        choice = choosing.refine(board.pinned, seats, self._precision, needy, paces, seconds, booked, lead)
        return _match(board, choice, Priority.REFINING) if choice else None

    def _paces(self, board: Board, slow_bot: int | None) -> Floats:
        """Seconds a game, or infinity for a bot that would hold the batch up.

        A slow bot may meet others that are about as slow. It meets slower ones only if there are no others.
        """
        paces = np.array([board.paces[bot] for bot in board.playing])
        # Nobody knows yet which bot is holding up an overdue batch, so all of them are suspects.
        overdue = self._overdue()
        suspected = np.array([overdue[bot] for bot in board.playing])
        free = paces <= SLOW_PACE
        if slow_bot is not None:
            timely = np.array([board.has_time(bot) and bot != slow_bot for bot in board.playing])
            quickest = paces[(free | timely) & (np.array(board.playing) != slow_bot)].min(initial=inf)
            free |= timely & (paces <= max(2 * board.paces[slow_bot], quickest))
        cleared = free & (suspected == 0)
        return np.where(cleared if cleared.sum() > (slow_bot is None) else free & (suspected < 2), paces, inf)

    def _booked(self, board: Board) -> list[Booking]:
        return [booking for booking in self.bookings if booking.board is board]

    def _open(self) -> list[Booking]:
        return [booking for booking in self.bookings if not booking.batch.finished]

    def _is_playing(self, bot: int) -> bool:
        return any(bot in booking.bots for booking in self._open())

    def _overdue(self) -> Counter[int]:
        """How many overdue batches each bot is in."""
        return Counter(bot for booking in self._open() if booking.work.overdue for bot in booking.bots)


def _match(board: Board, choice: choosing.Choice, priority: Priority) -> Match:
    tables = [sorted(board.playing[index] for index in table) for table in choice.tables]
    return Match(board, tables, choice.deals, priority)
