"""The same choices on the same unforced positions.

Plain strategies honestly agree, so agreement alone is no evidence. What counts is a bot's *quirks*: the
choices that no plain strategy would make. Two bots are linked only if they also share nearly all of those.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import log
from typing import NamedTuple

import numpy as np

from arena.analysis.audit.finding import FALSE_ALARM, Finding, divergence, most_sharers
from arena.analysis.audit.positions import NO_ANSWER, Choices, Positions, plain_choices
from arena.engine.registry import game_title
from arena.engine.state import View
from arena.scoring.comparisons import Mask

ENOUGH_ANSWERS = 300
# Shares of the positions that both answered. Honest bots come closer in one card game than in several.
_SAME_IN_ALL, _QUIRKY_IN_ALL = 0.98, 0.02
_SAME_IN_ONE, _QUIRKY_IN_ONE = 0.999, 0.05
_QUIRKY_IF_UNLIKE = 0.1  # in that one, if they differ in another
_QUIRKY_IN_EACH = 0.01  # below it, agreeing in a card game adds no evidence to that from another
_SAME_QUIRKS = 0.9
_FOLLOWS = 0.6  # of a phase's quirks, for one simple rule to explain them


class _Likeness(NamedTuple):
    """Of two bots in one card game."""

    title: str
    positions: int
    same: int
    shared: int  # quirks
    usual: float  # how often other bots make those choices
    is_match: bool


class Answers:
    """Every bot's choices in one card game. `house` has the bots that anyone may read."""

    def __init__(
        self,
        positions: Positions,
        bots: Mapping[str, Choices],
        house: Mapping[str, Choices],
        starters: Sequence[Choices],
    ) -> None:
        views = list(positions.views())
        self.bots, self.house, self._title = bots, house, game_title(positions.game)
        self._field = np.array(list(bots.values()))
        self._plain = np.array([*plain_choices(positions), *starters])
        phases = np.array([view.phase for view in views])
        self._phases = [phases == phase for phase in set(phases)]
        rules = list(_simple_rules(views))
        self._quirks = {name: self._quirks_of(choices, rules) for name, choices in house.items()}
        self._quirks |= {name: self._quirks_of(it, [*rules, *house.values()]) for name, it in bots.items()}

    def _quirks_of(self, choices: Choices, rules: Sequence[Choices]) -> Mask:
        """The stand-in and the starters are plain anywhere. So is one of `rules` for each phase."""
        quirks: Mask = (choices != NO_ANSWER) & ~(self._plain == choices).any(axis=0)
        follows = np.array(rules) == choices
        for phase in self._phases:
            left = quirks & phase
            best = follows[follows[:, phase].sum(axis=1).argmax()]
            if best[left].sum() >= _FOLLOWS * left.sum():
                quirks &= ~(phase & best)
        return quirks

    def likeness(self, name: str, other: str, tests: int) -> _Likeness | None:
        """None if they cannot be compared."""
        is_house = other in self.house
        ours, theirs = self.bots.get(name), (self.house if is_house else self.bots).get(other)
        if ours is None or theirs is None:
            return None
        both = (ours != NO_ANSWER) & (theirs != NO_ANSWER)
        positions, same = int(both.sum()), int((both & (ours == theirs)).sum())
        if positions < ENOUGH_ANSWERS:
            return None
        if same < _SAME_IN_ALL * positions:
            return _Likeness(self._title, positions, same, 0, 0, False)

        quirks = both & (self._quirks[other] | self._quirks[name])
        shared = quirks & (ours == theirs)
        hits, tries = int(shared.sum()), int(quirks.sum())
        if hits < _SAME_QUIRKS * tries:
            return _Likeness(self._title, positions, same, 0, 0, False)
        alike = (self._field[:, shared] == ours[shared]).sum(axis=1) / max(hits, 1)
        others = alike[alike < _SAME_QUIRKS]
        usual = (others.sum() + 0.5) / (len(others) + 1)  # with few others to go by, assume a half
        is_common = not is_house and len(alike) - len(others) > most_sharers(len(alike))
        # Chernoff's bound on the chance of matching so many, with Bonferroni's allowance for the pairs.
        is_luck = not hits or tries * divergence(hits / tries, usual) < log(tests / FALSE_ALARM)
        return _Likeness(self._title, positions, same, 0 if is_common or is_luck else hits, usual, True)


def _simple_rules(views: Sequence[View]) -> Iterator[Choices]:
    """A move by its place among the legal ones, or the number of cards in hand above some card."""
    for place in (0, 1, -2, -1):
        yield np.array([view.legal[place] for view in views], np.int16)
    for lean in (0, 1):
        yield np.array([view.legal[(len(view.legal) - lean) // 2] for view in views], np.int16)
    legal = np.full((len(views), max(len(view.legal) for view in views)), 1000, np.int16)
    hands = np.full((len(views), max(len(view.hand) for view in views)), -1)
    for row, view in enumerate(views):
        legal[row, : len(view.legal)], hands[row, : len(view.hand)] = view.legal, view.hand
    for card in np.unique(hands):
        for nudge in (-0.1, 0.1):  # the nearest legal move, with a tie going down or up
            wanted = (hands > card).sum(axis=1, keepdims=True) + nudge
            yield legal[np.arange(len(views)), np.abs(legal - wanted).argmin(axis=1)]


def play_findings(games: Sequence[Answers]) -> Iterator[Finding]:
    bots = list({name: None for game in games for name in game.bots})
    house = list({name: None for game in games for name in game.house})
    pairs = [*((name, original) for name in bots for original in house), *combinations(bots, 2)]
    for name, other in pairs:
        compared = [it for game in games if (it := game.likeness(name, other, len(pairs) * len(games)))]
        matches = [it for it in compared if it.is_match]
        exact = [it for it in matches if it.same >= _SAME_IN_ONE * it.positions]
        quirky = _QUIRKY_IN_ONE if matches == compared else _QUIRKY_IF_UNLIKE
        in_one = any(it.shared >= quirky * it.positions for it in exact)
        shared, positions = sum(it.shared for it in matches), sum(it.positions for it in matches)
        telling = [it for it in matches if it.shared >= _QUIRKY_IN_EACH * it.positions]
        is_close_enough = len(telling) > 1 or all(it in exact for it in telling)
        in_all = (
            len(matches) == len(compared) > 1 and shared >= _QUIRKY_IN_ALL * positions and is_close_enough
        )
        # Authors are invited to build on a house bot, so only one that is left as it was counts.
        if (in_one or in_all) and (other not in house or exact == compared):
            yield Finding("play", [name, other], " ".join(map(_in_words, matches)))


def _in_words(it: _Likeness) -> str:
    words = f"In {it.title} they make the same choice in {it.same:,} of {it.positions:,} unforced positions"
    if not it.shared:
        return f"{words}."
    return (
        f"{words}: {it.shared:,} are choices of no plain strategy, and of {it.usual:.0%} of the other bots."
    )
