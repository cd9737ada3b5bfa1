"""Duels."""

from collections.abc import Iterable, Mapping
from typing import Any

from arena.roster.find import BotName
from arena.tournaments.duel import duel
from arena.tournaments.observer import Observer
from arena.tournaments.settings import Players, read_settings

_QUIET = Observer()


def run_duel(
    first: BotName,
    second: BotName,
    *,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    margin: float | None = None,
    max_deals: int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    sandbox: bool | None = None,
    _observer: Observer = _QUIET,
) -> dict[str, Any]:
    """Play two bots until it is clear which is better, and return the verdict. Nothing is stored."""
    settings = read_settings(
        game=game,
        players=players,
        option=option,
        seed=seed,
        move_time=move_time,
        time_bank=time_bank,
        import_time=import_time,
        memory=memory,
        workers=workers,
        sandbox=sandbox,
    )
    return duel(first, second, settings, _observer, margin, max_deals)
