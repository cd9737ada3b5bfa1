"""One pass over a tournament's games, for all that the bots' pages say beyond the standings."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from math import ceil
from typing import Any, NamedTuple

from arena.engine.presenter import Presenter
from arena.engine.record import BadRecord, Fault, GameRecord, follow
from arena.engine.registry import GAMES, has_rules
from arena.engine.values import Options
from arena.store.database import Database
from arena.store.games import read_records
from arena.store.tables import Division, Tournament

_FAULTS_LISTED = 5  # of each kind, for each bot
_FIGURE_GAMES = 20_000


class Appearance(NamedTuple):
    """One bot's part in one game."""

    id: int
    division: Division
    seat: int
    place: int
    score: int
    merit: tuple[int, int]  # better places first, and then the lead over the best of the other seats
    fault: Fault | None = None

    @property
    def score_unit(self) -> str:
        game = GAMES.get(self.division.game)
        return (game.presenter if game else Presenter).score_unit


@dataclass
class DivisionProfile:
    """How one bot played in one division."""

    moves: int = 0
    cpu_us: int = 0
    slowest_us: int = 0
    best: Appearance | None = None  # like `worst`, of the games without a fault of its own
    worst: Appearance | None = None

    def add(self, appearance: Appearance, times: list[int]) -> None:
        self.moves += len(times)
        self.cpu_us += sum(times)
        self.slowest_us = max(self.slowest_us, max(times, default=0))
        if not appearance.fault:
            if not self.best or appearance.merit > self.best.merit:
                self.best = appearance
            if not self.worst or appearance.merit < self.worst.merit:
                self.worst = appearance


@dataclass
class Profile:
    divisions: dict[int, DivisionProfile] = field(default_factory=lambda: defaultdict(DivisionProfile))
    counted_games: Counter[str] = field(default_factory=Counter)  # by card game, like `figures`
    figures: dict[str, Counter[Any]] = field(default_factory=lambda: defaultdict(Counter))
    faults: Counter[str] = field(default_factory=Counter)  # by kind
    faulted: dict[str, list[Appearance]] = field(default_factory=lambda: defaultdict(list))  # the first few


def sampling_step(tournament: Tournament) -> int:
    """Count game figures in one deal of this many, as the rules must play each of those games again."""
    return max(1, ceil(tournament.games_played / max(_FIGURE_GAMES, 100 * len(tournament.entrants))))


def read_profiles(database: Database, tournament: Tournament, figures: bool = True) -> list[Profile]:
    """Read every bot's profile, in order of entrants' numbers. Its `figures` take most of the time."""
    profiles, step = [Profile() for _ in tournament.entrants], sampling_step(tournament)
    for division in tournament.divisions:
        can_replay = figures and has_rules(division.game, division.rules_version)
        for number, deal in enumerate(_whole_deals(database, tournament, division)):
            for record in deal:
                with naming_damage(tournament, record.fixture.id):
                    _add_appearances(profiles, division, record)
                    if can_replay and number % step == 0:
                        _add_figures(profiles, division, record)
    return profiles


@contextmanager
def naming_damage(tournament: Tournament, id: int) -> Iterator[None]:
    try:
        yield
    except (IndexError, TypeError, ValueError) as error:
        raise BadRecord(
            f"Game {id} of {tournament.name!r} cannot be published: {error}. `arena verify` says more."
        ) from error


def _whole_deals(
    database: Database, tournament: Tournament, division: Division
) -> Iterator[list[GameRecord]]:
    """Read the deals that have been played from every seat. Any other is still a secret."""
    records = (record for record, _ in read_records(database, tournament, division.game_ids))
    for _, games in groupby(records, lambda record: record.fixture.deal_id):
        if len(deal := list(games)) == division.players:
            yield deal


def _add_appearances(profiles: list[Profile], division: Division, record: GameRecord) -> None:
    faults = {fault.seat: fault for fault in record.faults}
    game = GAMES.get(division.game)
    sign = 0 if game is None else -1 if game.lowest_wins else 1  # without its rules, only places compare
    merits = [sign * score for score in record.scores]
    *_, second, first = sorted(merits)
    id, key = record.fixture.id, division.id
    for seat, (bot, times) in enumerate(zip(record.fixture.seats, _own_times(record), strict=True)):
        if bot is None:
            continue
        profile, fault = profiles[bot], faults.get(seat)
        lead = merits[seat] - (second if merits[seat] == first else first)
        place = record.places[seat]
        appearance = Appearance(id, division, seat, place, record.scores[seat], (-place, lead), fault)
        profile.divisions[key].add(appearance, times)
        if fault:
            profile.faults[fault.kind] += 1
            if profile.faults[fault.kind] <= _FAULTS_LISTED:
                profile.faulted[fault.kind].append(appearance)


def _own_times(record: GameRecord) -> list[list[int]]:
    """By seat, the CPU time of each move but those that the referee made after a fault."""
    times: list[list[int]] = [[] for _ in record.fixture.seats]
    for seat, _, _, cpu_us in record.moves:
        times[seat].append(cpu_us)
    for fault in record.faults:
        del times[fault.seat][sum(move[0] == fault.seat for move in record.moves[: fault.at]) :]
    return times


def _add_figures(profiles: list[Profile], division: Division, record: GameRecord) -> None:
    game = GAMES[division.game]
    shuffles = game.split_shuffles(record.shuffles, division.players)
    start = game.start(division.players, Options(division.options), shuffles.__getitem__)
    *_, state = follow(start, record.moves)

    faulted = {fault.seat for fault in record.faults}
    figures: list[Counter[Any]] = []
    for seat, bot in enumerate(record.fixture.seats):
        if bot is None or seat in faulted:
            figures.append(Counter())  # to be thrown away
        else:
            figures.append(profiles[bot].figures[game.name])
            profiles[bot].counted_games[game.name] += 1
    game.presenter.count_figures(state.events[0], figures)
