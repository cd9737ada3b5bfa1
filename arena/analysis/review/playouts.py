"""Weighing one move against its alternatives, by playouts from what the bot could know.

Every move is tried in the same samples, so that the luck of the cards cancels out. The best alternative is
chosen on one set of samples and measured on another: measured where it won, noise would look like error.
Samples are played out in several styles by turns, and advice must hold in each.
"""

from collections.abc import Container, Sequence
from math import ceil, log2, sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple

from arena.engine.game import Game
from arena.engine.state import State, View
from arena.scoring.student import NORMAL_95

STYLES = range(3)  # who plays on carefully: nobody, the rivals, or everybody

# Work is counted in imagined moves and never by the clock, so that a review repeats exactly.
_WORK = 6000  # the most to choose an alternative, and half as much to measure it
_PLAYOUT_WORK = 10  # what it costs to set up a playout
_FEWEST_SAMPLES = 2 * len(STYLES)
_ROUND_SAMPLES, _GAME_SAMPLES = 36, 120  # the most; the score of a whole game varies far more
_CLOSER = 6  # how many times the work a close look takes
# The standard errors by which an alternative must lead: to be tried further, and to count.
_PROMISING, _CLEAR = 0.5, 2.0
_LEAST_LEAD = 0.25  # in the game's score, in each style. A slighter one is often only a quirk of the style.
_SLIPS = 0.25  # the share of random moves of a plain seat, in a game that has only its stand-in


class Gain(NamedTuple):
    """What a better move gains, in each style of playing on, with its standard errors."""

    means: tuple[float, ...] = (0.0,) * len(STYLES)
    errors: tuple[float, ...] = (0.0,) * len(STYLES)

    @property
    def mean(self) -> float:
        return fmean(self.means)

    @property
    def interval(self) -> tuple[float, float]:
        """It spans the 95% intervals of all the styles, as nobody knows which is nearer the truth."""
        reaches = [(mean, NORMAL_95 * error) for mean, error in zip(self.means, self.errors, strict=True)]
        return min(mean - reach for mean, reach in reaches), max(mean + reach for mean, reach in reaches)


def policy_words(game: Game) -> str:
    end = "round" if game.rounds_stand_alone else "game"
    plain, careful = game.coach.styles or ("makes some random moves", "always plays as the stand-in does")
    return (
        f"After the move, {game.title} is played to the end of the {end}: by plain players, against careful"
        f" rivals, and by careful players. A plain one {plain}, and a careful one {careful}."
    )


class Scales:
    """The playouts of one decision, in which the bot chose `move`."""

    def __init__(self, game: Game, view: View, move: int, rng: Random) -> None:
        self._game, self._view, self._move, self._rng = game, view, move, rng
        self._sign = -1 if game.lowest_wins else 1
        self._most_samples = _ROUND_SAMPLES if game.rounds_stand_alone else _GAME_SAMPLES
        self._work = 0
        seats = set(range(view.players))
        self._careful = [set(), seats - {view.seat}, seats]  # by style

    def best_alternative(self) -> int | None:
        """Find it by sequential halving. None unless it clearly leads the bot's move, in each style."""
        moves = [move for move in self._game.coach.alternatives(self._view) if move != self._move]
        gains: dict[int, list[int]] = {move: [] for move in moves}
        stages = max(3, ceil(log2(len(gains))))
        for stage in range(1, stages + 1):
            for move, more in self._gains(list(gains), 1 / stages).items():
                gains[move] += more
            ranked = sorted(gains, key=lambda move: -sum(gains[move]))
            lead = gains[ranked[0]]
            if fmean(lead) <= (_CLEAR if stage == stages else _PROMISING) * _standard_error(lead):
                return None
            gains = {move: gains[move] for move in ranked[: ceil(len(ranked) / 2)]}
        return ranked[0] if min(_summed_up(lead).means) >= _LEAST_LEAD else None

    def measure(self, better: int) -> Gain:
        return _summed_up(self._gains([better], 0.5)[better])

    def measure_closely(self, better: int) -> Gain:
        gains = self._gains([better], 1)[better]
        if min(_summed_up(gains).means) > 0:
            gains += self._gains([better], _CLOSER - 1)[better]
        return _summed_up(gains)

    def least_gain(self, sample: State, better: int) -> float:
        """What `better` gains in one sample, in the style that suits it least."""
        return min(self._gains_in(sample, [better], style)[0] for style in STYLES)

    def _gains(self, moves: Sequence[int], effort: float) -> dict[int, list[int]]:
        """What each of `moves` gains over the bot's own, in each of some fresh samples."""
        rows: list[list[int]] = []
        budget, most = self._work + _WORK * effort, self._most_samples * effort
        while len(rows) < _FEWEST_SAMPLES or (len(rows) < most and self._work < budget):
            rows += [self._gains_in(self._view.sample(self._rng), moves, style) for style in STYLES]
        return dict(zip(moves, map(list, zip(*rows, strict=True)), strict=True))

    def _gains_in(self, sample: State, moves: Sequence[int], style: int) -> list[int]:
        luck = self._rng.getrandbits(64)
        own = self._play_out(sample, self._move, style, luck)
        return [self._sign * (self._play_out(sample, move, style, luck) - own) for move in moves]

    def _play_out(self, sample: State, move: int, style: int, luck: int) -> int:
        """The bot's score. It goes on choosing from its own cards, and never profits from the sample's."""
        state, game = sample.copy(), self._game
        state.apply(move)
        self._work += _PLAYOUT_WORK
        if not self._is_done(state):
            if game.coach.styles:
                self._work += game.coach.play_out(state, self._careful[style], luck)
            else:
                self._play_as_stand_ins(state, self._careful[style], Random(luck))
        return state.scores[self._view.seat]

    def _play_as_stand_ins(self, state: State, careful: Container[int], rng: Random) -> None:
        while not self._is_done(state):
            if len(state.legal) == 1 or (state.seat not in careful and rng.random() < _SLIPS):
                state.apply(rng.choice(state.legal))
            else:
                state.apply(self._game.stand_in(state.view(state.seat), rng))
            self._work += 1

    def _is_done(self, state: State) -> bool:
        return state.over or (self._game.rounds_stand_alone and state.round != self._view.round)


def _summed_up(gains: Sequence[int]) -> Gain:
    each = [gains[style :: len(STYLES)] for style in STYLES]
    # Samples that all agree prove little: by the rule of three, up to 3 in n others may differ.
    least = 3 / NORMAL_95 * max(1, *map(abs, gains)) / len(each[0])
    return Gain(tuple(map(fmean, each)), tuple([max(_standard_error(values), least) for values in each]))


def _standard_error(values: Sequence[int]) -> float:
    mean = fmean(values)
    return sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1) / len(values))
