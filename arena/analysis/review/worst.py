"""The worst moves of a review, each with a better one and the commands that open it."""

import shlex
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from arena.analysis.review.decisions import Decision, Weighed, Weighing
from arena.engine.registry import find_game

_SHOWN = 10  # for each card game

Weigh = Callable[[Sequence[Weighing]], list[list[Decision]]]


def close_looks(games: int) -> int:
    """The most moves that are measured again, in a review of so many games."""
    return min(2 * _SHOWN, 2 + games)


def worst_rows(weighed: Sequence[Weighed], weigh: Weigh) -> list[dict[str, Any]]:
    """Find the worst moves. The largest costs may be luck, so they are measured again on fresh samples.

    Those whose better move gains most however the game goes on are chosen, as they are surest to pay.
    """
    costly = [Weighing(each.record, each.seat, one) for each in weighed for one in each.decisions]
    pairs = [(task, one) for task in costly if (one := task.suspect) and one.gain.mean > 0]
    pairs.sort(key=lambda pair: max(pair[1].gain.errors) / 2 - (pair[1].assured + pair[1].gain.mean) / 2)
    kinds: dict[Hashable, tuple[Weighing, Decision]] = {}  # a small game repeats its positions
    for task, one in pairs:
        kinds.setdefault((one.phase, one.topic, one.hand, one.move), (task, one))
    found = [(task, one) for task, one in kinds.values() if one.exact]
    doubtful = [task for task, one in kinds.values() if not one.exact][: close_looks(len(weighed))]
    found += [(task, one) for task, (one,) in zip(doubtful, weigh(doubtful), strict=True)]
    found = [(task, one) for task, one in found if one.gain.interval[0] > 0]
    found.sort(key=lambda pair: -pair[1].assured)
    return sorted((_row(*pair) for pair in found[:_SHOWN]), key=lambda row: -row["cost"])


def commands(row: dict[str, Any], bot: str, *source: str) -> dict[str, str]:
    """Those that open a worst move. `source` has the flags that say where its game is."""
    game, seat = f"{row['tournament']}:{row['id']}".removeprefix(":"), ["--seat", str(row["seat"])]
    return {
        "watch": shlex.join(["arena", "replay", game, *seat, *source]),
        "debug": shlex.join(["arena", "debug", game, bot, *seat, "--move", str(row["at"]), *source]),
    }


def _row(task: Weighing, decision: Decision) -> dict[str, Any]:
    record, (low, high) = task.record, decision.gain.interval
    presenter = find_game(record["game"]).presenter
    assert decision.better is not None
    row = {
        "game": record["game"],
        "tournament": record["tournament"],
        "id": record["id"],
        "seat": task.seat,
        "at": decision.at,
        "phase": decision.phase,
        "effect": decision.topic,
        "hand": [presenter.card_name(card) for card in decision.hand],
        "move": decision.move,
        "better": decision.better,
        "move_name": presenter.move_name(decision.phase, decision.move),
        "better_name": presenter.move_name(decision.phase, decision.better),
        "cost": decision.gain.mean,
        "low": low,
        "high": high,
        "exact": decision.exact,
        "habits": [name for name, sign in decision.habits.items() if sign == 1],
    }
    return row | commands(row, record["seats"][task.seat])
