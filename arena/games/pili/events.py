"""The events of a history of Pili Pili."""

from typing import ClassVar, Literal

from arena.engine.values import Event, Value
from arena.games.pili.missions import Mission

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
