"""What a seat sees of Pili Pili: its view, and the events of its history."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, ClassVar, Literal

from arena.engine.view import Event, Options, See, Value, View, sample_key
from arena.games.pili.missions import MISSIONS, Mission

if TYPE_CHECKING:
    from arena.games.pili.rules import PiliState

JOKER = 56


class Play(Value, frozen=True):
    """A card in a trick. `value` is None for a Joker not yet valued."""

    seat: int
    card: int
    value: int | None


class Round(Event, frozen=True):
    kind: ClassVar[Literal["round"]] = "round"
    mission: Mission | None
    dealer: int


class Bid(Event, frozen=True):
    kind: ClassVar[Literal["bid"]] = "bid"
    seat: int
    value: int


class Pass(Event, frozen=True):
    """Cards reach `to`. They are None for all but the giver and the receiver."""

    kind: ClassVar[Literal["pass"]] = "pass"
    seat: int
    to: int
    cards: tuple[int, ...] | None


class Name(Event, frozen=True):
    kind: ClassVar[Literal["name"]] = "name"
    seat: int
    to: int


class Played(Event, frozen=True):
    kind: ClassVar[Literal["play"]] = "play"
    seat: int
    card: int


class Joker(Event, frozen=True):
    kind: ClassVar[Literal["joker"]] = "joker"
    seat: int
    value: int


class Trick(Event, frozen=True):
    """`seat` won a trick."""

    kind: ClassVar[Literal["trick"]] = "trick"
    seat: int
    plays: tuple[Play, ...]


class Score(Event, frozen=True):
    """A round is scored. `pilis` holds the new totals, by seat."""

    kind: ClassVar[Literal["score"]] = "score"
    pilis: tuple[int, ...]


class PiliView(View, frozen=True):
    """One seat's view of Pili Pili. Cards are 1 to 55, and `JOKER`."""

    game = "pili-pili"

    history: tuple[See | Round | Bid | Pass | Name | Played | Joker | Trick | Score, ...]
    _missions: str
    _mission: int
    dealer: int
    leader: int
    limit: int
    tricks: int
    bids: tuple[int | None, ...]
    won: tuple[int, ...]
    pilis: tuple[int, ...]
    pending_pilis: tuple[int, ...]
    trick: tuple[Play, ...]
    visible_hands: tuple[tuple[int, ...] | None, ...]
    pass_to: int | None
    passing: tuple[int, ...]
    named: tuple[int | None, ...]

    @property
    def options(self) -> Options:
        return Options(missions=self._missions, limit=self.limit)

    @property
    def mission(self) -> Mission | None:
        return MISSIONS.get(self._mission)

    def sample(self, rng: random.Random | None = None) -> PiliState:
        return _sampler()(self, sample_key(rng))


@cache
def _sampler() -> Callable[[PiliView, bytes], PiliState]:
    from arena.games.pili.sample import sample  # which needs the rules, which need this module

    return sample
