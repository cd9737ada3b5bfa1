"""Weighing one decision against its alternatives, by playouts from what the bot could know.

Every move is tried in the same samples, so that the luck of the cards cancels out. The best alternative is
chosen on one set of samples and measured on another: measured where it won, noise would look like error.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, log2, sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple

from arena.engine.game import Game
from arena.engine.record import Exported, replay
from arena.engine.registry import find_game
from arena.engine.state import State, View
from arena.referee.sitting import WorkerContext
from arena.sources.house import house_module

# Work is counted in imagined moves and never by the clock, so that a review repeats exactly.
_WORK = 6000  # the most to choose an alternative, and again to measure it
_PLAYOUT_WORK = 10  # what it costs to set up a playout
_FEWEST_SAMPLES = 4
_ROUND_SAMPLES, _GAME_SAMPLES = 24, 120  # the most; the score of a whole game varies far more
_CLOSER = 10  # how many times the work a close look takes
# The standard errors by which an alternative must lead. A slight lead is often only a quirk of the policy.
_CLEAR = 2.0
_LEAST_LEAD = 0.25  # in the game's score, against each style of rival
_PLAYER = "searcher"

# Plays a state to the end of the view's round, with this much luck, and returns the number of moves.
_Policy = Callable[[State, View, int], int]


class Decision(NamedTuple):
    """One turn of the bot. If no alternative looked better, `better` is None and it costs nothing."""

    at: int
    round: int
    phase: str
    topic: str | None  # the Mission's effect, in a game that has them
    forced: bool
    hand: tuple[int, ...]
    move: int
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
            decision = Decision(
                at, view.round, view.phase, game.topic(view), len(view.legal) == 1, view.hand, move
            )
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
    rule = f"the rules of thumb of the house bot {_PLAYER}" if game.built_in else "the game's stand-in"
    end = "round" if game.rounds_stand_alone else "game"
    return f"After the move, every seat in {game.title} follows {rule} to the end of the {end}."


def _policy(game: Game) -> _Policy:
    if game.built_in:
        # They are several times quicker than a bot that asks for views, and give the rivals two styles.
        play_out = house_module(_PLAYER).play_out
        return lambda state, view, luck: int(play_out(state, view, blunt_rivals=luck % 2 == 0))
    rng = Random()

    def stand_ins(state: State, view: View, luck: int) -> int:
        rng.seed(luck)
        moves = 0
        while not state.over and state.round == view.round:
            state.apply(game.stand_in(state.view(state.seat), rng))
            moves += 1
        return moves

    return stand_ins


class _Scales:
    def __init__(self, game: Game, view: View, move: int, effort: int, rng: Random) -> None:
        self._view, self._move, self._effort, self._rng = view, move, effort, rng
        self._policy = _policy(game)
        self._sign = -1 if game.lowest_wins else 1
        self._stops_with_round = game.rounds_stand_alone
        self._most_samples = _ROUND_SAMPLES if game.rounds_stand_alone else _GAME_SAMPLES
        self._work = 0

    def weigh(self, decision: Decision) -> Decision:
        better = self._best_alternative()
        if better is None:
            return decision
        gains = self._gains([better], self._effort)[better]
        return decision._replace(better=better, cost=fmean(gains), error=_standard_error(gains))

    def _best_alternative(self) -> int | None:
        """Sequential halving. None unless the winner clearly leads the bot's move."""
        gains: dict[int, list[int]] = {move: [] for move in self._view.legal if move != self._move}
        stages = max(1, ceil(log2(len(gains))))
        for _ in range(stages):
            for move, more in self._gains(list(gains), self._effort / stages).items():
                gains[move] += more
            ranked = sorted(gains, key=lambda move: -sum(gains[move]))
            if sum(gains[ranked[0]]) <= 0:
                return None
            gains = {move: gains[move] for move in ranked[: ceil(len(ranked) / 2)]}
        ((best, lead),) = gains.items()
        is_clear = fmean(lead) > _CLEAR * _standard_error(lead)
        return best if is_clear and min(fmean(lead[::2]), fmean(lead[1::2])) >= _LEAST_LEAD else None

    def _gains(self, moves: Sequence[int], effort: float) -> dict[int, list[int]]:
        """What each of `moves` gains over the bot's own, in each of some fresh samples."""
        gains: dict[int, list[int]] = {move: [] for move in moves}
        budget = self._work + _WORK * effort
        for count in range(max(_FEWEST_SAMPLES, 2 * round(self._most_samples * effort / 2))):
            # Samples come in pairs, one for each style.
            if count >= _FEWEST_SAMPLES and count % 2 == 0 and self._work >= budget:
                break
            sample, luck = self._view.sample(self._rng), 2 * self._rng.getrandbits(32) + count
            own = self._play_out(sample, self._move, luck)
            for move in moves:
                gains[move].append(self._sign * (self._play_out(sample, move, luck) - own))
        return gains

    def _play_out(self, sample: State, move: int, luck: int) -> int:
        """The bot's score. It goes on choosing from its own cards, and never profits from the sample's."""
        state, view = sample.copy(), self._view
        state.apply(move)
        self._work += _PLAYOUT_WORK + self._policy(state, view, luck)
        while not (state.over or self._stops_with_round):
            self._work += self._policy(state, state.view(view.seat), luck + 2 * state.round)
        return state.scores[view.seat]


def _standard_error(values: Sequence[int]) -> float:
    mean = fmean(values)
    return sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1) / len(values))
