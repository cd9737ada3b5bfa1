"""Weighing one decision against its alternatives, by playouts from what the bot could know.

Every move is tried in the same samples, so that the luck of the cards cancels out. The best alternative is
chosen on one set of samples and measured on another: measured where it won, noise would look like error.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, log2, sqrt
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from arena.engine.game import Game
from arena.engine.record import Exported, replay
from arena.engine.registry import find_game
from arena.engine.state import State, View
from arena.referee.sitting import WorkerContext
from arena.roster.house import STAND_IN, house_bot

# Work is counted in imagined moves and never by the clock, so that a review repeats exactly.
_WORK = 1500  # to choose an alternative, and again to measure it
_PLAYOUT_WORK = 6  # what it costs to set up a playout
_FEWEST_SAMPLES, _MOST_SAMPLES = 4, 48
_CLOSER = 12  # how many times the work a close look takes


class Decision(NamedTuple):
    """One turn of the bot. If no alternative looked better, `better` is None and it costs nothing."""

    at: int
    round: int
    phase: str
    topic: str | None  # the Mission's effect, in a game that has them
    forced: bool
    better: int | None = None
    cost: float = 0.0
    error: float = 0.0  # the standard error of `cost`


@dataclass(frozen=True)
class Weighing:
    """A worker's task: weigh a seat's decisions in one game, or take a close look `at` one of them."""

    record: Exported
    seat: int
    at: int | None = None

    def __str__(self) -> str:
        return f"the review of game {self.record['id']}"

    @property
    def hashes(self) -> Collection[str]:
        return ()

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> list[Decision]:
        return self.decisions()

    def decisions(self) -> list[Decision]:
        game, effort = find_game(self.record["game"]), 1 if self.at is None else _CLOSER
        found = []
        for at, view, move in turns(self.record, self.seat):
            if self.at not in (None, at):
                continue
            decision = Decision(at, view.round, view.phase, game.topic(view), len(view.legal) == 1)
            if not decision.forced:
                rng = Random(f"{self.record['id']}/{at}/{effort}")
                decision = _Scales(game, view, move, effort, rng).weigh(decision)
            found.append(decision)
        return found


def turns(record: Exported, seat: int) -> Iterator[tuple[int, View, int]]:
    """Each move that the bot in `seat` made itself, so none from a fault on, with its index and view."""
    moves = record["moves"]
    end = min((fault["at"] for fault in record["faults"] if fault["seat"] == seat), default=len(moves))
    for at, state in enumerate(replay(record)):
        if at < end and not state.over and state.seat == seat:
            yield at, state.view(seat), moves[at]["move"]


def policy_words(game: Game) -> str:
    player = f"the house bot {STAND_IN}" if game.built_in else "the game's stand-in"
    end = "round" if game.rounds_stand_alone else "game"
    return f"After the move, every seat in {game.title} plays like {player} to the end of the {end}."


class _Scales:
    def __init__(self, game: Game, view: View, move: int, effort: int, rng: Random) -> None:
        self._view, self._move, self._effort = view, move, effort
        self._rng = rng
        self._dice = None if game.built_in else Random()  # for a stand-in that may choose at random
        self._policy: Callable[[Any], int] = (
            house_bot(STAND_IN) if self._dice is None else partial(game.stand_in, rng=self._dice)
        )
        self._sign = -1 if game.lowest_wins else 1
        self._stops_with_round = game.rounds_stand_alone
        self._work = 0

    def weigh(self, decision: Decision) -> Decision:
        better = self._best_alternative()
        if better is None:
            return decision
        gains = self._gains([better], self._effort)[better]
        return decision._replace(better=better, cost=fmean(gains), error=_standard_error(gains))

    def _best_alternative(self) -> int | None:
        """Sequential halving. None unless the winner leads the bot's move by a standard error."""
        gains: dict[int, list[int]] = {move: [] for move in self._view.legal if move != self._move}
        stages = max(1, ceil(log2(len(gains))))
        for _ in range(stages):
            for move, more in self._gains(list(gains), self._effort / stages).items():
                gains[move] += more
            ranked = sorted(gains, key=lambda move: -sum(gains[move]))
            gains = {move: gains[move] for move in ranked[: ceil(len(ranked) / 2)]}
        ((best, lead),) = gains.items()
        return best if fmean(lead) > _standard_error(lead) else None

    def _gains(self, moves: Sequence[int], effort: float) -> dict[int, list[int]]:
        """What each of `moves` gains over the bot's own, in each of some fresh samples."""
        gains: dict[int, list[int]] = {move: [] for move in moves}
        budget = self._work + _WORK * effort
        for count in range(max(_FEWEST_SAMPLES, round(_MOST_SAMPLES * effort))):
            if count >= _FEWEST_SAMPLES and self._work >= budget:
                break
            sample, luck = self._view.sample(self._rng), self._rng.getrandbits(32)
            own = self._play_out(sample, self._move, luck)
            for move in moves:
                gains[move].append(self._sign * (self._play_out(sample, move, luck) - own))
        return gains

    def _play_out(self, sample: State, move: int, luck: int) -> int:
        """The bot's score. Each seat chooses from its own view, so none profits from seeing the sample."""
        state, policy = sample.copy(), self._policy
        last_round = self._view.round if self._stops_with_round else float("inf")
        if self._dice:
            self._dice.seed(luck)
        state.apply(move)
        work = _PLAYOUT_WORK
        while not state.over and state.round <= last_round:
            legal = state.legal
            state.apply(legal[0] if len(legal) == 1 else policy(state.view(state.seat)))
            work += 1
        self._work += work
        return state.scores[self._view.seat]


def _standard_error(values: Sequence[int]) -> float:
    mean = fmean(values)
    return sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1) / len(values))
