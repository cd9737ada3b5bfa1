"""Pili Pili on a bot's page: how accurate its bids are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from arena.engine.presenter import Feat, Figure, FigureRow, Figures
from arena.engine.values import Event
from arena.games.pili.events import Bid, Round, Score, Trick
from arena.games.pili.missions import MISSIONS
from arena.text import counted


def count_figures(history: Sequence[Event], figures: Sequence[Counter[Any]]) -> None:
    """Counts rounds by Mission number (0 for none) and by the tricks won beyond the bid."""
    mission, beyond = 0, [0] * len(figures)
    for event in history:
        if type(event) is Trick:
            beyond[event.seat] += 1
        elif type(event) is Bid:
            beyond[event.seat] = -event.value
        elif type(event) is Round:
            mission = event.mission.number if event.mission else 0
        elif type(event) is Score:
            for counter, tricks in zip(figures, beyond, strict=True):
                counter[mission, tricks] += 1


def bid_accuracy(counts: Counter[Any], games: str) -> Figures:
    overall, by_mission = Counter[int](), defaultdict[int, Counter[int]](Counter)
    for (mission, beyond), rounds in sorted(counts.items()):
        overall[beyond] += rounds
        by_mission[mission][beyond] += rounds
    exact, too_high, too_low, miss = _accuracy(overall)
    return Figures(
        title="bid accuracy",
        about=f"Over the {counted(overall.total(), 'round')} of the {games}.",
        headline=[
            Figure("Exact bids", exact),
            Figure("Bid too high", too_high),
            Figure("Bid too low", too_low),
            Figure("Mean miss", miss, "tricks"),
        ],
        columns=("Mission", "Effect", "Exact", "Too high", "Too low", "Mean miss", "Rounds"),
        rows=[_row(mission, rounds) for mission, rounds in by_mission.items()],
    )


def _accuracy(rounds: Counter[int]) -> tuple[str, str, str, str]:
    """How often the bid was exact, too high and too low, and the mean miss."""
    total = rounds.total()
    too_high = sum(count for beyond, count in rounds.items() if beyond < 0)
    too_low = sum(count for beyond, count in rounds.items() if beyond > 0)
    miss = sum(abs(beyond) * count for beyond, count in rounds.items())
    return (
        f"{rounds[0] / total:.0%}",
        f"{too_high / total:.0%}",
        f"{too_low / total:.0%}",
        f"{miss / total:.2f}",
    )


def _row(number: int, rounds: Counter[int]) -> FigureRow:
    mission = MISSIONS.get(number)
    return FigureRow(
        name=str(number) if mission else "None",
        aside=mission.effect if mission else "",
        detail=mission.text if mission else "",
        cells=(*_accuracy(rounds), f"{rounds.total():,}"),
        meter=rounds[0] / rounds.total(),
    )


def feats(counts: Counter[Any]) -> list[Feat]:
    exact = sum(rounds for (_, beyond), rounds in counts.items() if beyond == 0) / counts.total()
    return [Feat("Sharpest bidder", exact, f"{exact:.0%} of its bids were exact")]
