"""A worker's part of a review: judging a seat's decisions in one game, or looking closely at one of them."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from arena.analysis.review.exact import solve
from arena.analysis.review.playouts import STYLES, Gain, Scales
from arena.engine.game import Game
from arena.engine.record import Exported, Fixture, replay
from arena.engine.registry import find_game
from arena.engine.state import View
from arena.referee.sitting import WorkerContext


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
    gain: Gain = Gain()
    exact: bool = False
    assured: float = 0.0  # what `better` gains in the style of playing on that suits it least
    # For each habit that it could have shown: 1 if it did, -1 if it erred the other way, and otherwise 0.
    habits: Mapping[str, int] = {}


class Weighed(NamedTuple):
    """A game, with the decisions that the bot made in it."""

    record: Exported
    seat: int
    decisions: list[Decision]

    @property
    def deal(self) -> Hashable:
        """Which deal the game belongs to. Its rotations share their cards, so they are one observation."""
        return self.record["tournament"], len(self.record["seats"]), Fixture.of(self.record).deal_id


@dataclass(frozen=True)
class Weighing:
    """A worker's task: weigh a seat's decisions in one game, or measure one `suspect` of them again."""

    record: Exported
    seat: int
    suspect: Decision | None = None

    def __str__(self) -> str:
        return f"the review of game {self.record['id']}"

    @property
    def hashes(self) -> Collection[str]:
        return ()

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> list[Decision]:
        return self.decisions()

    def decisions(self) -> list[Decision]:
        game, suspect, found = find_game(self.record["game"]), self.suspect, []
        for at, view, move in turns(self.record, self.seat):
            if suspect is None:
                found.append(judge(game, at, view, move, Random(f"{self.record['id']}/{at}")))
            elif suspect.at == at and suspect.better is not None:
                scales = Scales(game, view, move, Random(f"{self.record['id']}/{at}/again"))
                gain = scales.measure_closely(suspect.better)
                return [suspect._replace(gain=gain, assured=min(gain.means))]
        return found


def turns(record: Exported, seat: int) -> Iterator[tuple[int, View, int]]:
    """Each move that the bot in `seat` made itself, so none from a fault on, with its index and view."""
    moves = record["moves"]
    end = min((fault["at"] for fault in record["faults"] if fault["seat"] == seat), default=len(moves))
    for at, state in enumerate(replay(record)):
        if at < end and not state.over and state.seat == seat:
            yield at, state.view(seat), moves[at]["move"]


def judge(game: Game, at: int, view: View, move: int, rng: Random) -> Decision:
    """Weigh one move: exactly if the position can be solved, and otherwise by playouts."""
    decision = Decision(at, view.round, view.phase, game.topic(view), len(view.legal) == 1, view.hand, move)
    if decision.forced:
        return decision
    scales = Scales(game, view, move, rng)
    is_open = view.players == 2 and game.coach.hides_nothing(view)
    if is_open and (solved := solve(game, state := view.sample(rng), move)):
        cost, best = solved
        if cost:
            # Of equally good moves, advise the one that least needs perfect play to follow it.
            assured, better = max((min(cost, scales.least_gain(state, each)), each) for each in best)
            gain = Gain((cost,) * len(STYLES))
            decision = decision._replace(better=better, gain=gain, exact=True, assured=assured)
    elif (alternative := scales.best_alternative()) is not None:
        gain = scales.measure(alternative)
        decision = decision._replace(better=alternative, gain=gain, assured=min(gain.means))
    return decision._replace(habits=_habits_shown(game, view, move, decision.better))


def _habits_shown(game: Game, view: View, move: int, better: int | None) -> dict[str, int]:
    shown = {}
    for habit in game.coach.habits:
        if (own := habit.measure(view, move)) is not None:
            measures = {each: habit.measure(view, each) for each in view.legal}
            if set(measures.values()) - {None, own}:
                other = None if better is None else measures[better]
                shown[habit.name] = 0 if other is None else (own > other) - (own < other)
    return shown
