"""Where a bot loses its score: choosing the games to review, having them weighed, and making the review."""

import time
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from random import Random
from typing import Any

from arena.analysis.review.decisions import Decision, Weighed, Weighing, turns
from arena.analysis.review.playouts import policy_words
from arena.analysis.review.sums import cost_row, habit_row, mission_row, phase_row
from arena.analysis.review.text import summarise
from arena.analysis.review.worst import Weigh, close_looks, worst_rows
from arena.engine.chance import derive
from arena.engine.record import Exported
from arena.engine.registry import find_game, game_title, has_rules
from arena.errors import ArenaError, UsageError, suggest
from arena.observer import QUIET, Observer
from arena.results.exports import check_game, export_record, games_in_file, seat_of
from arena.store.database import Database
from arena.store.games import read_records
from arena.store.tables import Entrant, Tournament
from arena.text import counted
from arena.workers.pool import Pool

# Of each card game, unless a number of games is asked for. Only a plugin is held to the CPU seconds.
_MOST_GAMES, _MOST_SECONDS = 100, 60.0
_TIMED = 1 / 30  # the part of those seconds for which its games are timed

Review = dict[str, Any]
Seated = tuple[Exported, int]  # a game, and the bot's seat in it


def review_games(
    records: Iterable[Exported],
    bot: str,
    *,
    games: int | None = None,
    workers: int = 1,
    observer: Observer = QUIET,
) -> Review:
    """Review the bot of that name in some exported games, as `arena review --json` prints it."""
    seated = ((record, seat) for record in records if (seat := seat_of(record, bot)) is not None)
    return _review(seated, bot, games, workers, observer)


def review_file(
    path: Path,
    name: str | None,
    spellings: Sequence[str],
    *,
    games: int | None,
    workers: int,
    observer: Observer,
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
    games: int | None = None,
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


def _review(
    seated: Iterable[Seated], bot: str, games: int | None, workers: int, observer: Observer
) -> Review:
    """Review at most `games` of each card game, picked by a hash so that they are always the same."""
    review: Review = {"bot": bot, "games": [], "phases": [], "missions": [], "habits": [], "worst": []}
    chosen, played = _choose(seated, games or _MOST_GAMES)
    notes: list[str] = []
    begun: dict[str, list[Weighed]] = {}
    for game, each in sorted(chosen.items()):
        if problem := _why_not(each):
            notes.append(problem)
        elif games or find_game(game).built_in:
            begun[game] = []
        else:
            begun[game], fitting = _time_some(each)
            if fitting < len(each):
                del each[fitting:]
                notes.append(
                    f"{game_title(game)} is slow to play out, so only {counted(fitting, 'game')} got a"
                    " review. `arena review --games N` takes more."
                )
    progress = _Progress([len(chosen[game]) for game in begun], observer)
    with _weigher(workers, progress) as weigh:
        for game, weighed in begun.items():
            progress.advance(len(weighed))
            rest = chosen[game][len(weighed) :]
            results = weigh([Weighing(*pair) for pair in rest])
            weighed += [Weighed(*pair, found) for pair, found in zip(rest, results, strict=True)]
            _add_game(review, weighed, played[game], weigh)
            progress.end_card_game()
    return review | {"summary": [*summarise(review), *notes]}


def _time_some(seated: Sequence[Seated]) -> tuple[list[Weighed], int]:
    """Weigh the first game or few, and work out how many there is time for."""
    weighed, started = [], time.process_time()
    for pair in seated:
        weighed.append(Weighed(*pair, Weighing(*pair).decisions()))
        if (spent := time.process_time() - started) > _TIMED * _MOST_SECONDS:
            return weighed, max(len(weighed), int(_MOST_SECONDS * len(weighed) / spent))
    return weighed, len(weighed)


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


class _Progress:
    """Counts the close looks as part of the games, so that the last game is done only when all work is."""

    def __init__(self, games: Sequence[int], observer: Observer) -> None:
        self._games, self._observer = games, observer
        self._card_game = self._tasks = 0

    def advance(self, tasks: int) -> None:
        self._tasks += tasks
        games = self._games[self._card_game]
        part = min(games - 1, games * self._tasks // (games + close_looks(games)))
        self._observer.progressed(sum(self._games[: self._card_game]) + part, sum(self._games))

    def end_card_game(self) -> None:
        self._card_game, self._tasks = self._card_game + 1, 0
        self._observer.progressed(sum(self._games[: self._card_game]), sum(self._games))


@contextmanager
def _weigher(workers: int, progress: _Progress) -> Iterator[Weigh]:
    def weigh(tasks: Sequence[Weighing]) -> list[list[Decision]]:
        done = {}
        for task, decisions in pool.run(tasks) if pool else ((t, t.decisions()) for t in tasks):
            done[id(task)] = decisions
            progress.advance(1)
        return [done[id(task)] for task in tasks]

    # No bot runs here, so there is nothing to sandbox.
    with Pool(workers, False, {}) if workers > 1 else nullcontext() as pool:
        yield weigh


def _add_game(review: Review, weighed: Sequence[Weighed], played: int, weigh: Weigh) -> None:
    game = find_game(weighed[0].record["game"])
    unforced = [decision for each in weighed for decision in each.decisions if not decision.forced]
    review["games"].append(
        {
            "game": game.name,
            "title": game.title,
            "unit": game.presenter.score_unit,
            "policy": policy_words(game),
            "played": played,
            "reviewed": len(weighed),
            "faulted": sum(any(f["seat"] == each.seat for f in each.record["faults"]) for each in weighed),
            **cost_row(weighed),
        }
    )
    phases = dict.fromkeys(decision.phase for decision in unforced)
    topics = dict.fromkeys(decision.topic for decision in unforced if decision.topic)
    for key, rows in {
        "phases": [phase_row(weighed, phase) for phase in phases],
        "missions": [mission_row(weighed, topic) for topic in topics],
        "habits": [row for habit in game.coach.habits if (row := habit_row(weighed, habit))],
    }.items():
        review[key] += sorted(({"game": game.name, **row} for row in rows), key=lambda row: -row["cost"])
    review["worst"] += worst_rows(weighed, weigh)
