"""Pili Pili, for 2 to 8 players."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar

from arena.engine.chance import derive
from arena.engine.game import Game, Option, Tour
from arena.engine.state import Deal
from arena.engine.values import Options
from arena.errors import UsageError
from arena.games.pili.deal import CARDS, PiliDeal
from arena.games.pili.events import JOKER
from arena.games.pili.missions import DECKS, MISSIONS, NO_MISSION, mission_deck
from arena.games.pili.rules import PiliState, PiliView

if TYPE_CHECKING:
    from arena.engine.coach import Coach
    from arena.engine.presenter import Presenter

_SHED_LIMIT = 10


class _Missions(Option):
    """One of the whole decks, or a list of effects and cards."""

    def read(self, name: str, value: object) -> str:
        parts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        choices = re.findall(r"[^\s,]+", " ".join(map(str, parts)).lower().replace("_", "-"))
        missions = ",".join(dict.fromkeys(choices))
        mission_deck(missions)
        return missions


class PiliPili(Game):
    title = "Pili Pili"
    players = range(2, 9)
    state_type = PiliState
    options: ClassVar = {"missions": _Missions("all", tuple(DECKS)), "limit": Option(7, range(1, 51))}
    rounds_stand_alone = True
    built_in = True

    @cached_property
    def presenter(self) -> Presenter:
        from arena.games.pili.presenter import PiliPresenter

        return PiliPresenter()

    @cached_property
    def coach(self) -> Coach:
        from arena.games.pili.coach import PiliCoach

        return PiliCoach()

    def deck(self, players: int) -> bytes:
        return CARDS

    def start(self, players: int, options: Options, deal: Deal) -> PiliState:
        return PiliState(players, options, deal)

    def topic(self, view: PiliView) -> str:
        return view.mission.effect if view.mission else "none"

    def tour_for(self, key: bytes, players: Sequence[int], options: Options) -> Tour | None:
        if options["missions"] == "none":
            return None
        deals = _mission_tour(key, tuple(players), options["missions"])
        done = f"all {len(MISSIONS)} Missions, with bids, plays, Jokers, passes and names"
        if len(deals) < len(MISSIONS):
            done = f"all the Missions in play, which are {len(deals)} of the {len(MISSIONS)}"
        return Tour("meets every Mission and phase", done, deals, options, rounds=1)

    def deal(self, key: bytes, players: int, options: Options) -> Deal:
        return PiliDeal(key, options["missions"])

    def shuffle_size(self, players: int) -> int:
        return 1 + len(CARDS)

    def export_shuffle(self, shuffle: bytes) -> dict[str, Any]:
        return {"mission": shuffle[0] or None, "cards": list(shuffle[1:])}

    def import_shuffle(self, shuffle: Mapping[str, Any]) -> bytes:
        mission = shuffle["mission"] or 0
        if mission not in range(len(MISSIONS) + 1) or sorted(shuffle["cards"]) != list(CARDS):
            raise ValueError("a shuffle is not a Mission and a full deck")
        return bytes([mission, *shuffle["cards"]])

    def read_options(self, given: Mapping[str, object]) -> Options:
        options = super().read_options(given)
        if options["limit"] > _SHED_LIMIT:
            effects = [MISSIONS.get(card, NO_MISSION).effect for card in mission_deck(options["missions"])]
            if 4 * effects.count("shed") > len(effects):
                raise UsageError(
                    f"With shed on over a quarter of the Missions, limit can be {_SHED_LIMIT} at most:"
                    " good players give Pilis back as fast as they take them, and the game might never end."
                )
        return options


@cache
def _mission_tour(key: bytes, tables: tuple[int, ...], missions: str) -> list[tuple[int, int, bytes]]:
    """A deal that opens with each Mission in play. Under the odd ones the seat is dealt the Joker."""
    tour: dict[int, tuple[int, int, bytes]] = {}
    for attempt in count():
        deal = derive(key, "tour", attempt)
        players = tables[attempt % len(tables)]
        number, *cards = PiliDeal(deal, missions)(0)
        seat = (
            cards.index(JOKER) // MISSIONS[number].cards if number % 2 else attempt // len(tables) % players
        )
        if seat < players:
            tour.setdefault(number, (players, seat, deal))
        if len(tour) == len(mission_deck(missions)):
            break
    return [tour[number] for number in sorted(tour)]
