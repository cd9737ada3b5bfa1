"""Duel: two bots play duplicate deals until it is clear which is better. Nothing is stored."""

import json
import signal
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple, TextIO

from arena.engine.record import Fault, GameRecord, export
from arena.engine.registry import find_game
from arena.errors import ArenaError, UsageError
from arena.formats.base import Format
from arena.formats.planning import Draft, TryOut, add_division
from arena.observer import Note
from arena.referee.job import JobResult
from arena.referee.trial import TrialResult
from arena.schedule.fixtures import Fixtures, Run, deal_key, division_key
from arena.scoring import SequentialTest, shares
from arena.settings.play import Settings
from arena.sources.find import FoundBots
from arena.sources.source import Entry
from arena.store.batches import NewBatch, add_batch
from arena.store.database import Database
from arena.store.tables import Division, Tournament
from arena.text import listed
from arena.words import last_lines

_LINES_SHOWN = 30  # of a bot's output: enough for one view


def plan_duel(
    first: Entry, second: Entry, settings: Settings, deals: int, try_out: TryOut, note: Note
) -> Draft:
    """Give each division one round: a table of the two, with the most deals that it may take."""
    if first.name == second.name and first.path != second.path:  # two versions of one bot
        first, second = (replace(entry, name=str(entry.path)) for entry in (first, second))
    elif first.name == second.name:
        first, second = (
            replace(first, name=f"{first.name} (first)"),
            replace(second, name=f"{first.name} (second)"),
        )
    draft = try_out(FoundBots([first, second], {}, []), settings)
    tournament = draft.tournament
    tournament.name = tournament.format = Duel.name
    for name, trial in zip(tournament.names, draft.tried, strict=True):
        if trial.problem:
            raise ArenaError(f"{name} could not be loaded: {trial.problem.message}")
    for contest in settings.contests:
        if any(contest.game.name not in entrant.games for entrant in tournament.entrants):
            note(f"Skipping {contest.game.title}: they do not both play it.")
            continue
        for players in contest.players:
            division = add_division(tournament, contest, players, [0, 1], Duel.name)
            division.rounds, division.tables, division.deals = 1, 1, deals
            add_batch(None, tournament, NewBatch(division, [(0, 1)], deals))
    if not tournament.divisions:
        raise UsageError(_no_common_game(draft))
    return draft


def _no_common_game(draft: Draft) -> str:
    """Say what each enters, and what would let them meet."""
    names, (one, other) = draft.tournament.names, (trial.games for trial in draft.tried)
    if shared := [game for game in one if game in other]:
        return f"{names[0]} and {names[1]} have none of these games in common. Add --game {shared[0]}."
    enters = (f"{name} enters {listed(games)}" for name, games in zip(names, (one, other), strict=True))
    return (
        f"{names[0]} and {names[1]} have no game in common: {', and '.join(enters)}. A bot names its games in"
        " GAMES, and `stand-in` and `random` play any."
    )


class _Played(NamedTuple):
    division: int  # an index
    record: GameRecord
    words: dict[int, dict[int, str]]  # by bot, then by move


class Duel(Format):
    """It counts whole deals in order, so that the result does not depend on the workers.

    A bot's forfeits are losses, as here they favour nobody.
    """

    name = "duel"
    keeps_games = False

    def __init__(
        self,
        database: Database,
        tournament: Tournament,
        margin: float,
        save: TextIO | None,
        until: float = inf,
    ) -> None:
        """The games are exported to `save`. Once it has a deal, it stops at the monotonic time `until`."""
        super().__init__(database, tournament)
        self.test, self._save, self._until = SequentialTest(margin), save, until
        self._names, self._divisions = tournament.names, list(tournament.divisions)
        self._deal_games = sum(division.players for division in self._divisions)
        self._open: dict[int, list[_Played]] = defaultdict(list)  # by deal, until every division has it whole
        self._shares = [0.0] * len(self._divisions)
        self._faults = [0, 0]
        self._first_faults: dict[int, Fault] = {}
        self._output: dict[int, str] = {}

    def runs(self, division: Division, fixtures: Fixtures) -> Iterator[Run]:
        first = 1
        while first <= fixtures.deals:
            # Short runs at first, as a clear case is soon settled.
            stop = min(first + min(10 + first // 4, 200), fixtures.deals + 1)
            yield [(1, deal) for deal in range(first, stop)]
            first = stop

    def take(self, division: Division, results: Sequence[JobResult]) -> None:
        index = [each.id for each in self._divisions].index(division.id)
        for result in results:
            words: dict[int, dict[int, dict[int, str]]] = defaultdict(dict)
            for said in result.words:
                words[said.game][said.bot] = said.texts()
            for record in result.records:
                self._open[record.fixture.deal].append(_Played(index, record, words[record.fixture.id]))
        with _uninterrupted():
            while not self.test.verdict and len(self._open[self.test.units + 1]) == self._deal_games:
                self._count(self._open.pop(self.test.units + 1))

    def progress(self, under_way: int) -> tuple[int, int]:
        return self.test.units * self._deal_games, self.tournament.games

    def is_over(self) -> bool:
        is_late = self.test.units > 0 and time.monotonic() > self._until
        return bool(self.test.verdict) or is_late or super().is_over()

    def _count(self, deal: list[_Played]) -> None:
        """Count one deal, played in every division and rotation."""
        deal.sort(key=lambda game: (game.division, game.record.fixture.id))
        halves = Counter[int]()  # by division: 2 if the first bot led, 1 if level
        for number, game in enumerate(deal, self.test.units * self._deal_games + 1):
            halves[game.division] += round(2 * shares(game.record.fixture.seats, game.record.places)[0])
            self._keep_evidence(game)
            if self._save:
                self._save.write(json.dumps(self._export(game, number), separators=(",", ":")) + "\n")
        means = [halves[n] / (2 * division.players) for n, division in enumerate(self._divisions)]
        self.test.add(sum(means) / len(means))
        self._shares = [total + mean for total, mean in zip(self._shares, means, strict=True)]

    def _keep_evidence(self, game: _Played) -> None:
        """Keep each bot's first fault, and its last words before that, or else in its first game with any."""
        for bot, words in game.words.items():
            if bot not in self._output:
                self._output[bot] = last_lines(words, len(game.record.moves), _LINES_SHOWN)
        for fault in game.record.faults:
            if (culprit := game.record.fixture.seats[fault.seat]) is None:
                continue
            self._faults[culprit] += 1
            if self._first_faults.setdefault(culprit, fault) is fault and culprit in game.words:
                self._output[culprit] = last_lines(game.words[culprit], fault.at, _LINES_SHOWN)

    def _export(self, game: _Played, number: int) -> dict[str, Any]:
        division, at = self._divisions[game.division], game.record.fixture
        key = deal_key(division_key(self.tournament.seed, division.game, division.players), at.deal_id)
        exported = export(
            game.record, key, self.name, find_game(division.game), division.options, self._names
        )
        output = [
            {"seat": at.seats.index(bot), "at": move, "text": text}
            for bot, words in sorted(game.words.items())
            for move, text in words.items()
        ]
        return exported | {"id": number, "output": output}

    def report(self, tried: Sequence[TrialResult], interrupted: bool = False) -> dict[str, Any]:
        """The result, as `arena duel --json` prints it."""
        test, faults = self.test, [self._first_faults.get(bot) for bot in (0, 1)]
        winner = {"first": self._names[0], "second": self._names[1]}.get(test.verdict or "")
        in_trials = [last_lines({0: t.output.tail.decode(errors="replace")}, 0, _LINES_SHOWN) for t in tried]
        return {
            "bots": self._names,
            "verdict": "better" if winner else test.verdict or "undecided",
            "winner": winner,
            "share": 0.5 + test.edge,
            "edge": test.edge,
            "low": test.interval[0],
            "high": test.interval[1],
            "margin": test.margin,
            "deals": test.units,
            "games": test.units * self._deal_games,
            "interrupted": interrupted,
            "faults": self._faults,
            "first_faults": [fault and f"{fault.kind}: {fault.message}" for fault in faults],
            "tracebacks": [(fault and fault.traceback) or None for fault in faults],
            "output": [self._output.get(bot) or in_trials[bot] or None for bot in (0, 1)],
            "divisions": [
                {"game": division.game, "players": division.players, "share": total / test.units}
                for division, total in zip(self._divisions, self._shares, strict=True)
            ],
        }


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C, so that a deal is counted and saved whole or not at all."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(stop, lambda number, _: held.append(number)) for stop in stops]
    try:
        yield
    finally:
        for stop, handler in zip(stops, before, strict=True):
            signal.signal(stop, handler)
        if held:
            signal.raise_signal(held[0])
