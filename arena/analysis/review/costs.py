"""Where a bot loses its score: the cost of its decisions by phase and by Mission, and its worst moves."""

import shlex
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from math import sqrt
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from arena.analysis.review.playouts import Decision, Weighing, policy_words, turns
from arena.analysis.review.text import summarise
from arena.engine.chance import derive
from arena.engine.record import Exported, Fixture
from arena.engine.registry import find_game, game_title, has_rules
from arena.errors import ArenaError, UsageError, suggest
from arena.observer import QUIET, Observer
from arena.results.exports import check_game, export_record, games_in_file, seat_of
from arena.scoring.student import NORMAL_95, t_95
from arena.store.database import Database
from arena.store.games import read_records
from arena.store.tables import Entrant, Tournament
from arena.workers.pool import Pool

GAMES_REVIEWED = 100  # of each card game
_WORST = 10  # moves shown for each card game, from twice as many that get a close look
_STANDS_OUT = 3.0  # standard errors; with 21 Missions to choose from, 2 would name one by chance
_LEAST_GAP = 0.5  # in score a round; some Missions are a little harder for any bot

Review = dict[str, Any]
Seated = tuple[Exported, int]  # a game, and the bot's seat in it
_Weigh = Callable[[Sequence[Weighing]], list[list[Decision]]]


def review_games(
    records: Iterable[Exported],
    bot: str,
    *,
    games: int = GAMES_REVIEWED,
    workers: int = 1,
    observer: Observer = QUIET,
) -> Review:
    """Review the bot of that name in some exported games, as `arena review --json` prints it."""
    seated = ((record, seat) for record in records if (seat := seat_of(record, bot)) is not None)
    return _review(seated, bot, games, workers, observer)


def review_file(
    path: Path, name: str | None, spellings: Sequence[str], *, games: int, workers: int, observer: Observer
) -> Review:
    """Review the games in an export of the bot that has one of those names."""
    names: dict[str, None] = {}

    def games_of(bot: str) -> Iterator[Exported]:
        for record in games_in_file(path, name):
            if seat_of(record, bot) is not None:
                yield check_game(record, path)
            elif isinstance(record.get("seats"), list):
                names.update(dict.fromkeys(each for each in record["seats"] if isinstance(each, str)))

    for spelling in dict.fromkeys(spellings):
        review = review_games(games_of(spelling), spelling, games=games, workers=workers, observer=observer)
        if review["games"] or review["summary"]:
            return review
    bot, where = spellings[0], f" in {name!r}" if name else ""
    hint = f" {suggest(bot, names)}" if names else ""
    raise UsageError(f"{path} holds no game of {bot!r}{where}.{hint}")


def review_entrant(
    database: Database,
    tournament: Tournament,
    entrant: Entrant,
    *,
    games: int = GAMES_REVIEWED,
    workers: int = 1,
    observer: Observer = QUIET,
) -> Review:
    seated = (
        (export_record(record, tournament, division), record.fixture.seats.index(entrant.number))
        for division in tournament.divisions
        if has_rules(division.game, division.rules_version)
        for record, _ in read_records(database, tournament, division.game_ids, entrant.number)
    )
    review = _review(seated, entrant.name, games, workers, observer)
    lacking = {
        each.game
        for each in tournament.divisions
        if entrant.number in each.bots and not has_rules(each.game, each.rules_version)
    }
    review["summary"] += [_not_installed(game) for game in sorted(lacking)]
    return review


def _review(seated: Iterable[Seated], bot: str, games: int, workers: int, observer: Observer) -> Review:
    """Review at most `games` of each card game, picked by a hash so that they are always the same."""
    review: Review = {"bot": bot, "games": [], "phases": [], "missions": [], "worst": []}
    chosen, played = _choose(seated, games)
    problems = {game: problem for game, each in chosen.items() if (problem := _why_not(each))}
    total = sum(len(each) for game, each in chosen.items() if game not in problems)
    with _weigher(workers, total, observer) as weigh:
        for game, each in sorted(chosen.items()):
            if game not in problems:
                _add_game(review, each, played[game], weigh)
    return review | {"summary": [*summarise(review), *problems.values()]}


def _choose(seated: Iterable[Seated], most: int) -> tuple[dict[str, list[Seated]], Counter[str]]:
    def luck(pair: Seated) -> bytes:
        return derive(b"review", pair[0]["id"], pair[1])

    chosen: dict[str, list[Seated]] = defaultdict(list)
    played = Counter[str]()
    for pair in seated:
        played[pair[0]["game"]] += 1
        insort(chosen[pair[0]["game"]], pair, key=luck)
        del chosen[pair[0]["game"]][most:]
    return chosen, played


def _not_installed(game: str) -> str:
    return f"{game_title(game)} is not reviewed, as the rules that it was played by are not installed."


def _why_not(seated: Sequence[Seated]) -> str | None:
    game = seated[0][0]["game"]
    if not all(has_rules(game, record["rules_version"]) for record, _ in seated):
        return _not_installed(game)
    views = (view for pair in seated for _, view, _ in turns(*pair))
    if view := next(views, None):
        try:
            view.sample(Random(0))
        except (ArenaError, NotImplementedError):
            return f"{game_title(game)} cannot be reviewed, as its views have no `sample`."
    return None


@contextmanager
def _weigher(workers: int, total: int, observer: Observer) -> Iterator[_Weigh]:
    games = 0

    def weigh(tasks: Sequence[Weighing]) -> list[list[Decision]]:
        nonlocal games
        done = {}
        for task, decisions in pool.run(tasks) if pool else ((t, t.decisions()) for t in tasks):
            done[id(task)] = decisions
            games += isinstance(task, Weighing) and task.at is None
            observer.progressed(games, total)
        return [done[id(task)] for task in tasks]

    # No bot runs here, so there is nothing to sandbox.
    with Pool(workers, False, {}) if workers > 1 else nullcontext() as pool:
        yield weigh


class _Weighed(NamedTuple):
    record: Exported
    seat: int
    decisions: list[Decision]

    @property
    def deal(self) -> Hashable:
        """Which deal the game belongs to. Its rotations share their cards, so they are one observation."""
        return self.record["tournament"], len(self.record["seats"]), Fixture.of(self.record).deal_id


def _add_game(review: Review, seated: Sequence[Seated], played: int, weigh: _Weigh) -> None:
    game = find_game(seated[0][0]["game"])
    results = weigh([Weighing(*pair) for pair in seated])
    weighed = [_Weighed(*pair, decisions) for pair, decisions in zip(seated, results, strict=True)]
    unforced = [decision for each in weighed for decision in each.decisions if not decision.forced]
    review["games"].append(
        {
            "game": game.name,
            "title": game.title,
            "unit": game.presenter.score_unit,
            "policy": policy_words(game),
            "played": played,
            "reviewed": len(weighed),
            "faulted": sum(any(f["seat"] == seat for f in record["faults"]) for record, seat in seated),
            **_cost(weighed, lambda decision: True),
        }
    )
    phases = [
        {"game": game.name, "phase": phase, **_cost(weighed, _where("phase", phase))}
        for phase in dict.fromkeys(decision.phase for decision in unforced)
    ]
    missions = [
        {"game": game.name, "effect": topic, **_mission_cost(weighed, topic)}
        for topic in dict.fromkeys(decision.topic for decision in unforced if decision.topic)
    ]
    review["phases"] += sorted(phases, key=lambda row: -row["cost"])
    review["missions"] += sorted(missions, key=lambda row: -row["cost"])
    review["worst"] += _worst(weighed, weigh)


def _where(field: str, value: str) -> Callable[[Decision], bool]:
    return lambda decision: getattr(decision, field) == value


def _cost(weighed: Sequence[_Weighed], counts: Callable[[Decision], bool]) -> dict[str, Any]:
    """What the decisions that count cost in a game, with a 95% interval unless there is only one deal."""
    cost, error, deals = _ratio(weighed, counts, lambda decisions: 1)
    reach = t_95(deals - 1) * error if deals > 1 else None
    return {
        "decisions": sum(counts(one) and not one.forced for each in weighed for one in each.decisions),
        "cost": cost,
        "low": None if reach is None else cost - reach,
        "high": None if reach is None else cost + reach,
    }


def _mission_cost(weighed: Sequence[_Weighed], topic: str) -> dict[str, Any]:
    """What a Mission costs. Some come up more often, so they are compared by their cost for a round."""

    def rounds(decisions: Sequence[Decision]) -> int:
        return len({decision.round for decision in decisions})

    under = _where("topic", topic)
    cost, error, deals = _ratio(weighed, under, rounds)
    usual, usual_error, other_deals = _ratio(weighed, lambda decision: not under(decision), rounds)
    # Student's t widens the margin when the Mission came up in few deals.
    margin = _STANDS_OUT * t_95(max(deals - 1, 1)) / NORMAL_95 * sqrt(error**2 + usual_error**2)
    return {
        **_cost(weighed, under),
        "rounds": sum(rounds(list(filter(under, each.decisions))) for each in weighed),
        "per_round": cost,
        "elsewhere": usual,
        "stands_out": min(deals, other_deals) > 2 and cost - usual > max(margin, _LEAST_GAP),
    }


def _ratio(
    weighed: Sequence[_Weighed],
    counts: Callable[[Decision], bool],
    size: Callable[[Sequence[Decision]], int],
) -> tuple[float, float, int]:
    """Cost over size, its standard error when clustered by deal, and the number of those deals."""
    costs: dict[Hashable, float] = defaultdict(float)
    sizes = Counter[Hashable]()
    for each in weighed:
        counted = list(filter(counts, each.decisions))
        if amount := size(counted):
            costs[each.deal] += sum(decision.cost for decision in counted)
            sizes[each.deal] += amount
    deals, total = len(sizes), sizes.total() or 1
    mean = sum(costs.values()) / total
    squares = sum((costs[deal] - mean * sizes[deal]) ** 2 for deal in sizes)
    return mean, sqrt(squares * deals / max(deals - 1, 1)) / total, deals


def _worst(weighed: Sequence[_Weighed], weigh: _Weigh) -> list[dict[str, Any]]:
    """Find the worst moves. The largest costs may be luck, so they are weighed again on fresh samples."""
    suspects = [(one, each) for each in weighed for one in each.decisions if one.cost > 0]
    suspects.sort(key=lambda pair: pair[0].error - pair[0].cost)
    kinds: dict[Hashable, Weighing] = {}  # a small game repeats its positions, and each is listed once
    for one, each in suspects:
        kinds.setdefault((one.phase, one.topic, one.hand, one.move), Weighing(each.record, each.seat, one.at))
    tasks = list(kinds.values())[: 2 * _WORST]
    rows = [
        _worst_row(task, decision)
        for task, (decision,) in zip(tasks, weigh(tasks), strict=True)
        if decision.cost > NORMAL_95 * decision.error
    ]
    return sorted(rows, key=lambda row: -row["cost"])[:_WORST]


def _worst_row(task: Weighing, decision: Decision) -> dict[str, Any]:
    record, reach = task.record, NORMAL_95 * decision.error
    presenter = find_game(record["game"]).presenter
    assert decision.better is not None
    game_id = f"{record['tournament']}:{record['id']}".removeprefix(":")
    return {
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
        "cost": decision.cost,
        "low": decision.cost - reach,
        "high": decision.cost + reach,
        "watch": shlex.join(["arena", "replay", game_id, "--seat", str(task.seat)]),
    }
