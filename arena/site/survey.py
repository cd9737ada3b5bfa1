"""One pass over a tournament's games, for all that the bots' pages say beyond the standings."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from arena.games import GAMES
from arena.games.record import BadRecord, Fault, GameRecord
from arena.games.view import Event, Options
from arena.site.games import PRESENTERS
from arena.store.database import Database
from arena.store.games import read_records
from arena.store.tables import Division, Tournament

FAULTS_LISTED = 5  # of each kind, for each bot


class Outing(NamedTuple):
    """One bot's part in one game."""

    id: int
    division: Division
    seat: int
    place: int
    score: int
    lead: int  # over the best of the other seats
    fault: Fault | None = None


@dataclass
class Form:
    """How one bot played in one division."""

    moves: int = 0
    cpu_us: int = 0
    slowest_us: int = 0
    best: Outing | None = None  # like `worst`, of the games without a fault of its own
    worst: Outing | None = None


@dataclass
class Profile:
    forms: dict[int, Form] = field(default_factory=lambda: defaultdict(Form))  # by division id
    clean_games: Counter[str] = field(default_factory=Counter)  # by card game: those that `figures` count
    figures: dict[str, Counter[Any]] = field(default_factory=lambda: defaultdict(Counter))
    faults: Counter[str] = field(default_factory=Counter)  # by kind
    faulted: dict[str, list[Outing]] = field(default_factory=lambda: defaultdict(list))  # the first few


def survey(database: Database, tournament: Tournament) -> list[Profile]:
    """By roster number."""
    profiles = [Profile() for _ in tournament.entrants]
    for division in tournament.divisions:
        for record in _whole_deals(database, tournament, division):
            try:
                _add(profiles, division, record)
            except (IndexError, TypeError, ValueError) as error:
                raise BadRecord(
                    f"Game {record.fixture.id} of {tournament.name!r} cannot be published: {error}."
                    " `arena verify` says more."
                ) from None
    return profiles


def _whole_deals(database: Database, tournament: Tournament, division: Division) -> Iterator[GameRecord]:
    """A deal with rotations still to play is a secret, so nothing of it may reach a page."""
    records = (record for record, _ in read_records(database, tournament, division.game_ids))
    for _, games in groupby(records, lambda r: (r.fixture.swiss_round, r.fixture.table, r.fixture.deal)):
        if len(deal := list(games)) == division.players:
            yield from deal


def _add(profiles: list[Profile], division: Division, record: GameRecord) -> None:
    presenter = PRESENTERS[division.game]
    history, times = _play(division, record)
    faults = {fault.seat: fault for fault in record.faults}
    merits = [-score for score in record.scores] if presenter.lowest_wins else record.scores
    *_, second, first = sorted(merits)
    figures: list[Counter[Any]] = []
    for seat, bot in enumerate(record.fixture.seats):
        fault = faults.get(seat)
        figures.append(Counter() if bot is None or fault else profiles[bot].figures[division.game])
        if bot is None:
            continue
        profile = profiles[bot]
        form = profile.forms[division.id]
        lead = merits[seat] - (second if merits[seat] == first else first)
        outing = Outing(
            record.fixture.id, division, seat, record.places[seat], record.scores[seat], lead, fault
        )
        own = times[seat]
        if fault:
            own = own[
                : sum(move[0] == seat for move in record.moves[: fault.at])
            ]  # the referee made the rest
            profile.faults[fault.kind] += 1
            if profile.faults[fault.kind] <= FAULTS_LISTED:
                profile.faulted[fault.kind].append(outing)
        else:
            profile.clean_games[division.game] += 1
            if not form.best or (-outing.place, lead) > (-form.best.place, form.best.lead):
                form.best = outing
            if not form.worst or (-outing.place, lead) < (-form.worst.place, form.worst.lead):
                form.worst = outing
        form.moves += len(own)
        form.cpu_us += sum(own)
        form.slowest_us = max([form.slowest_us, *own])
    presenter.count_figures(history, figures)


def _play(division: Division, record: GameRecord) -> tuple[tuple[Event, ...], list[list[int]]]:
    """A seat's history, which holds all that was public, and each seat's CPU times."""
    game = GAMES[division.game]
    size = game.shuffle_size(division.players)
    shuffles = [record.shuffles[start : start + size] for start in range(0, len(record.shuffles), size)]
    state = game.start(division.players, Options(division.options), shuffles.__getitem__)
    times: list[list[int]] = [[] for _ in range(division.players)]
    for seat, _, move, cpu_us in record.moves:
        state.apply(move)
        times[seat].append(cpu_us)
    if not state.over:
        raise ValueError("its moves stop before the end")
    return state.view(0).history, times
