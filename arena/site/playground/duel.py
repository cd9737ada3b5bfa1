"""The draft against a house bot, on the deals and in the seats that `arena duel` gives them for that seed."""

import time
from collections import Counter
from statistics import fmean, variance
from typing import Any

from arena.engine.record import GameRecord, export
from arena.referee.game import play
from arena.schedule.fixtures import Fixtures, division_key
from arena.scoring.plain import share_interval, shares
from arena.site.playground.bots import Bot
from arena.site.playground.chosen import Setup
from arena.site.playground.faults import describe
from arena.words import last_lines

_STAND_IN = "greedy"
_REPLAYS = {"Faulted": 2, "Lost": 4, "Tied": 1, "Won": 3}  # the most that are kept
_OUTCOMES = {0: "Lost", 0.5: "Tied", 1: "Won"}
_SLICE_SECONDS = 0.1


class Duel:
    """It is played in slices, between which the page shows progress and may stop."""

    def __init__(self, setup: Setup, games: int) -> None:
        """`games` is rounded up to whole deals."""
        self._setup, players = setup, setup.players
        self._game, self._options = setup.rules()
        key = division_key(setup.seed, setup.game, players)
        self._fixtures = Fixtures(key, 1, [(0, 1)], players, -(-games // players), 1)
        # A draft for each rotation, so that no copy can remember a deal.
        seed = self._fixtures.import_seed(1, 1)
        self._drafts = [setup.load(None, seed) for _ in range(players)]
        self._rival = setup.load(setup.rival, seed)
        self._stand_in = setup.load(_STAND_IN, seed)  # it draws no random number, so one serves every seat
        self._on_import = self._drafts[0].words.get(0, "")
        self._shares: list[float] = []  # by game
        self._outcomes = Counter[str]()
        self._fault: dict[str, Any] | None = None  # the first, or the one that ended the duel
        self._is_over = False

    def play_on(self) -> dict[str, Any]:
        """Play for a moment. Return the result so far, and the new games that are worth watching."""
        replays, until = [], time.monotonic() + _SLICE_SECONDS
        while not self._is_over and time.monotonic() < until:
            if replay := self._play_game():
                replays.append(replay)
        return {
            "games": len(self._shares),
            "of": len(self._fixtures.ids),
            "isOver": self._is_over,
            "share": self._share(),
            "outcomes": self._outcomes,
            "fault": self._fault,
            "replays": replays,
        }

    def next_game(self) -> tuple[GameRecord, Bot]:
        """Play one game, and return it with the copy of the draft that played."""
        fixture = self._fixtures.with_id(len(self._shares) + 1)
        draft = self._drafts[len(self._shares) % self._setup.players]
        players = [{0: draft, 1: self._rival, None: self._stand_in}[bot] for bot in fixture.seats]
        record = play(self._game, self._options, fixture, self._fixtures.deal_key(1, fixture.deal), players)
        self._shares.append(shares(fixture.seats, record.places)[0])
        return record, draft

    def _play_game(self) -> dict[str, Any] | None:
        record, draft = self.next_game()
        seat, notes = record.fixture.seats.index(0), draft.notes(record)
        fault = next((fault for fault in record.faults if fault.seat == seat), None)
        is_late = bool(fault and fault.kind == "timeout")  # every further game might take as long
        self._is_over = is_late or len(self._shares) == len(self._fixtures.ids)
        if fault and (is_late or not self._fault):
            self._fault = describe(fault, self._setup.code, last_lines(notes, fault.at))
        outcome = "Faulted" if fault else _OUTCOMES[self._shares[-1]]
        self._outcomes[outcome] += 1
        if self._outcomes[outcome] > _REPLAYS[outcome] and not is_late:
            return None
        if self._on_import:
            first = next(at for at, move in enumerate(record.moves) if move[0] == seat)
            notes[first] = self._on_import + notes.get(first, "")
        key, names = self._fixtures.deal_key(1, record.fixture.deal), [draft.name, self._rival.name]
        exported = export(record, key, "", self._game, self._options, names)
        return {"outcome": outcome, "seat": seat, "record": exported, "notes": notes}

    def _share(self) -> tuple[float, float, float] | None:
        """The mean over the whole deals, and its interval."""
        size = self._setup.players
        deals = [fmean(self._shares[end - size : end]) for end in range(size, len(self._shares) + 1, size)]
        if not deals:
            return None
        spread = variance(deals) / len(deals) if len(deals) > 1 else 0
        return fmean(deals), *share_interval(fmean(deals), spread, len(deals))
