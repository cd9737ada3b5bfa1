"""Solving a position for two players in which nothing is hidden, by alpha-beta search."""

from collections.abc import Hashable
from math import inf

from arena.engine.game import Game
from arena.engine.state import State

_MOST_POSITIONS, _MOST_DEPTH = 60_000, 200


class _TooLarge(Exception):
    pass


def solve(game: Game, state: State, move: int) -> tuple[float, list[int]] | None:
    """What `move` costs if both then play perfectly, and the best moves. None if that is too much work.

    Each plays for its lead in the score. A point that changes hands counts twice in a lead, so the cost is
    half of the lead that is lost.
    """
    search = _Search(game, state)
    try:
        own = search.after(state, move, -inf, inf, 0)
        best, moves = own, [move]
        for other in game.coach.distinct_moves(state):
            # Leads are whole numbers. Once there is a better move, the window lets its equals through too.
            least = best if best == own else best - 0.5
            if other != move and (lead := search.after(state, other, least, inf, 0)) > least:
                best, moves = lead, [*moves, other] if lead == best else [other]
    except _TooLarge:
        return None
    return (best - own) / 2, moves


class _Search:
    def __init__(self, game: Game, start: State) -> None:
        self._seat, self._sign = start.seat, -1 if game.lowest_wins else 1
        self._last_round = start.round if game.rounds_stand_alone else inf
        self._coach, self._positions = game.coach, 0
        self._bounds: dict[Hashable, tuple[float, float]] = {}  # on the lead, by position

    def after(self, before: State, move: int, low: float, high: float, depth: int) -> float:
        """The first seat's lead after a move. Outside `low` and `high`, it is only a bound."""
        self._positions += 1
        if self._positions > _MOST_POSITIONS or depth > _MOST_DEPTH:
            raise _TooLarge
        state = before.copy()
        state.advance(move)
        while len(state.legal) == 1 and state.round <= self._last_round:
            state.advance(state.legal[0])
        if state.over or state.round > self._last_round:
            scores = state.scores
            return self._sign * (scores[self._seat] - scores[1 - self._seat])
        position = self._coach.position(state)
        least, most = self._bounds.get(position, (-inf, inf))
        if least >= high or least == most:
            return least
        if most <= low:
            return most
        lead = self._best_reply(state, low, high, depth)
        if position is not None:
            self._bounds[position] = (
                max(least, lead) if lead > low else least,
                min(most, lead) if lead < high else most,
            )
        return lead

    def _best_reply(self, state: State, low: float, high: float, depth: int) -> float:
        is_ours = state.seat == self._seat
        best = -inf if is_ours else inf
        for reply in self._coach.distinct_moves(state):
            lead = self.after(state, reply, low, high, depth + 1)
            best = max(best, lead) if is_ours else min(best, lead)
            low, high = (max(low, best), high) if is_ours else (low, min(high, best))
            if low >= high:
                break
        return best
