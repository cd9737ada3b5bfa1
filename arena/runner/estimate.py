"""How long a tournament will take and how much it will store, from its bots' trials."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import median_low
from time import perf_counter, process_time
from typing import Any

from arena.engine.registry import GAMES, new_game
from arena.formats.planning import Draft
from arena.formats.registry import kind_of
from arena.referee.game import StandIn
from arena.referee.trial import TrialResult
from arena.settings.play import read_workers
from arena.sources.house import STAND_IN, house_bot
from arena.sources.snapshot import sizes_of
from arena.store.tables import Division

# What the trials do not show, on a machine that runs the loop of `_slowness` in the first of these times.
# `python -m benchmarks.fields --only estimate` holds them against real runs.
_SECONDS_TO_LOOP = 0.005
_SECONDS_TO_BEGIN_AND_END = 1.0
_SECONDS_TO_STORE_A_MOVE = 2e-6
_SECONDS_TO_PUBLISH_A_MOVE, _SECONDS_TO_PUBLISH_A_BOT, _SECONDS_TO_PUBLISH_A_REPLAY = 3e-6, 0.02, 0.008
_MOST_REPLAYS = 400
_BYTES_PER_MOVE = 26

_WORTH_NAMING_SECONDS = 5

EMPTY_PLAN = {"bots": [], "divisions": [], "games": 0, "moves": 0, "seconds": 0, "bytes": 0, "dominant": []}


@dataclass
class _Work:
    """What the workers have to do."""

    moves: float = 0.0
    jobs: int = 0  # that can be played side by side
    cpu: float = 0.0
    wall: float = 0.0
    sittings: Counter[int] = field(default_factory=Counter)  # by bot
    wall_by_bot: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    moves_by_bot: dict[int, float] = field(default_factory=lambda: defaultdict(float))


def describe_plan(draft: Draft, spent: float) -> dict[str, Any]:
    """The result of a dry run. Its `seconds` are for the whole command, with the `spent` on trials."""
    tournament, tried, sources, workers = (
        draft.tournament,
        draft.tried,
        draft.sources.values(),
        draft.settings.workers,
    )
    work = _Work()
    for division in tournament.divisions:
        _add_division(work, division, kind_of(tournament).table_groups(division), tried)
    slowness = _slowness()
    storing = work.moves * _SECONDS_TO_STORE_A_MOVE * slowness
    busy = max(1, min(workers, work.jobs))
    surveying = sum(
        tried[bot].survey_seconds * min(busy, sittings) for bot, sittings in work.sittings.items()
    )
    playing = max((work.wall + surveying) / busy, (work.cpu + surveying + storing) / read_workers(None))
    bots = [entrant.name for entrant in tournament.entrants if not entrant.excluded]
    rest = _SECONDS_TO_BEGIN_AND_END
    if tournament.site:
        rest += work.moves * _SECONDS_TO_PUBLISH_A_MOVE + len(bots) * _SECONDS_TO_PUBLISH_A_BOT
        replays = min(_MOST_REPLAYS, tournament.games, 2 * len(bots) * len(tournament.divisions))
        rest += replays * _SECONDS_TO_PUBLISH_A_REPLAY
    seconds = spent + playing + rest * slowness
    stored = work.moves * _BYTES_PER_MOVE + sum(sum(sizes_of(source.files).values()) for source in sources)
    return {
        "bots": bots,
        "divisions": [
            {"game": d.game, "players": d.players, "design": d.design, "bots": len(d.bots)}
            | {"rounds": d.rounds or 1, "tables": d.tables * (1 if d.rounds else d.batch_count)}
            | {"deals": d.deals, "games": d.games}
            for d in tournament.divisions
        ],
        "games": tournament.games,
        "moves": round(work.moves),
        "seconds": round(seconds),
        "bytes": round(stored),
        "dominant": [
            {"bot": tournament.entrants[bot].name, "share": round(share, 2)}
            for bot, share in _dominant(work, playing / seconds)
        ],
    }


def _slowness() -> float:
    """Machines differ severalfold, and so does a shared one from hour to hour."""
    times = []
    for _ in range(5):
        began = perf_counter()
        sum(number * number for number in range(100_000))
        times.append(perf_counter() - began)
    return median_low(times) / _SECONDS_TO_LOOP


def _add_division(
    work: _Work, division: Division, groups: Iterable[Sequence[Sequence[int]]], tried: Sequence[TrialResult]
) -> None:
    moves, seconds_a_move, seconds_a_stand_in_move = _sample_games(division)
    rounds, players = division.rounds or 1, division.players
    deals, starts = Counter[int](), Counter[int]()  # by bot, in one rotation of one round
    for tables in groups:
        work.jobs += players * ceil(len(tables) * division.deals / division.job_games)
        deals.update({bot: count * division.deals for bot, count in _seats(tables).items()})
        starts.update(_starts(tables, division))

    all_moves = division.games * moves
    stand_in_moves = max(0.0, all_moves - deals.total() * rounds * moves)
    refereeing = all_moves * seconds_a_move + stand_in_moves * seconds_a_stand_in_move
    work.moves += all_moves
    work.cpu += refereeing
    work.wall += refereeing
    for bot, count in deals.items():
        trial = tried[bot]
        if division.game not in trial.benched:
            own_moves = count * rounds * moves  # over its rotations, a bot makes a whole game's moves
            sittings = starts[bot] * rounds * players
            starting = sittings * trial.sitting_seconds
            waiting = own_moves * trial.move_wall_seconds[division.game] + starting
            work.cpu += own_moves * trial.move_seconds[division.game] + starting
            work.wall += waiting
            work.sittings[bot] += sittings
            work.wall_by_bot[bot] += waiting
            work.moves_by_bot[bot] += own_moves


def _seats(tables: Sequence[Sequence[int]]) -> Counter[int]:
    return Counter(bot for table in tables for bot in table)


def _starts(tables: Sequence[Sequence[int]], division: Division) -> Counter[int]:
    """How many processes each bot needs, if the tables are cut into jobs in order."""
    starts = Counter[int]()
    latest: dict[tuple[int, int], int] = {}  # the last job of each bot, and of each further copy of it
    for number, table in enumerate(tables):
        first = number * division.deals // division.job_games
        last = ((number + 1) * division.deals - 1) // division.job_games
        for seat, bot in enumerate(table):
            copy = bot, table[:seat].count(bot)
            starts[bot] += last - max(first - 1, latest.get(copy, -1))
            latest[copy] = last
    return starts


def _sample_games(division: Division, games: int = 6) -> tuple[float, float, float]:
    """The moves in a game, and this machine's CPU seconds for a move of the referee and of a stand-in."""
    game = GAMES[division.game]
    choose = house_bot(STAND_IN) if game.built_in else StandIn(game).move
    played = []
    began = process_time()
    for seed in range(games):
        state, moves = new_game(division.game, division.players, seed, division.options), []
        while not state.over:
            moves.append(choose(state.view(state.seat)))
            state.apply(moves[-1])
        played.append(moves)
    between = process_time()
    for seed, moves in enumerate(played):
        state = new_game(division.game, division.players, seed, division.options)
        for move in moves:
            state.view(state.seat)
            state.apply(move)
    count, refereeing = sum(map(len, played)), process_time() - between
    return count / games, refereeing / count, max(0.0, between - began - refereeing) / count


def _dominant(work: _Work, playing: float) -> list[tuple[int, float]]:
    """The bots that are far slower than the middle of the field, and each take a fifth of the time.

    `playing` is the share of the time that goes to games.
    """
    paces = {bot: wall / work.moves_by_bot[bot] for bot, wall in work.wall_by_bot.items()}
    usual = median_low(paces.values()) if paces else 0.0
    shares = {
        bot: playing * wall / work.wall
        for bot, wall in work.wall_by_bot.items()
        if paces[bot] > 3 * usual and wall > _WORTH_NAMING_SECONDS
    }
    return sorted(((bot, share) for bot, share in shares.items() if share >= 0.2), key=lambda it: -it[1])
