"""Measuring a bot on a fixed number of rotated deals, for tuning."""

import os
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cached_property
from multiprocessing import get_context
from statistics import fmean
from typing import Any

from arena.engine.chance import derive, derive_seed, root_key
from arena.engine.registry import find_game
from arena.engine.values import Options
from arena.errors import ArenaError, UsageError
from arena.local.loading import seeded
from arena.local.trusted import AnyBot, DatabasePath, Seated, play_seated, seat_bots
from arena.scoring import shares
from arena.scoring.share import Share
from arena.settings.setting import read_count
from arena.workers.runlog import start_method

DEALS = 200


def evaluate(
    bot: AnyBot,
    rivals: AnyBot | Iterable[AnyBot],
    *,
    game: str,
    players: int | None = None,
    deals: int | None = None,
    seed: int | str | None = None,
    workers: int | None = None,
    options: Mapping[str, object] | None = None,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Play a bot in every seat of a fixed number of deals, with no sandbox, and return its share.

    The result has `share` (the fraction of its rivals that it finished ahead of, a tie counting half), the
    95% interval `low` and `high`, its mean `score`, and `deals`, `games` and `seed`. `per_deal` holds its
    share of each deal. Two bots with one seed get the same deals, so theirs can be compared deal by deal.

    Args:
        bot: A `choose` function, or anything that `load_bot` takes.
        rivals: One or several of the same, who fill the other seats in turn.
        game: Its name, such as "pili-pili".
        players: The table size. By default one more than the rivals.
        deals: How many to play. By default 200.
        seed: Fixes the deals, `random` and NumPy's global generator. By default it is random.
        workers: Processes to play in. By default 1, which is this one. Off Linux, more than one needs
            functions that can be pickled.
        options: Game options, such as `{"missions": "none"}`.
        db: The database in which to look up a version.

    Raises:
        ArenaError: If an argument is wrong. A bot's own exceptions reach the caller.
    """
    rules = find_game(game)
    is_one = callable(rivals) or isinstance(rivals, (str, os.PathLike)) or not isinstance(rivals, Iterable)
    others: list[Any] = [rivals] if is_one else list(rivals)  # type: ignore[arg-type]
    if not others:
        raise UsageError("rivals is empty. Name at least one, such as 'stand-in'.")
    players = len(others) + 1 if players is None else players
    rules.check_players(players)
    count = read_count("deals", deals, 1, 10**7) or DEALS
    processes = min(read_count("workers", workers, 1, 1024) or 1, count)
    seed = secrets.token_hex(8) if seed is None else seed
    # Whole turns of the rivals, so that each sits as often as the next.
    bench = others * -(-(int(players) - 1) // len(others))
    match = _Match(
        rules.name,
        rules.read_options({} if options is None else options),
        int(players),
        [bot, *bench],
        str(seed),
        db,
    )
    results = _play_all(match, count, processes)

    per_deal = [share for share, _ in results]
    share = Share.of_deals(per_deal, match.players)
    return {
        "share": share.mean,
        "low": share.interval[0],
        "high": share.interval[1],
        "score": fmean(score for _, score in results),
        "deals": count,
        "games": count * match.players,
        "seed": seed,
        "per_deal": per_deal,
    }


@dataclass
class _Match:
    game: str
    options: Options
    players: int
    bots: Sequence[AnyBot]  # the one that is measured comes first
    seed: str
    db: DatabasePath

    @cached_property
    def seated(self) -> list[Seated]:
        return seat_bots(find_game(self.game), self.bots, self.db)

    def play(self, deal: int) -> tuple[float, float]:
        """The bot's mean share and score over the rotations of one deal."""
        rules, size, (bot, *bench) = find_game(self.game), self.players, self.seated
        key = derive(root_key(self.seed), "evaluate", deal)
        table = [bot, *(bench[(deal + place) % len(bench)] for place in range(size - 1))]
        share = score = 0.0
        with seeded(derive_seed(key, "random")):
            for seat in range(size):
                record = play_seated(rules, self.options, key, table[size - seat :] + table[: size - seat])
                share += shares(range(size), record.places)[seat]
                score += record.scores[seat]
        return share / size, score / size


def _play_all(match: _Match, deals: int, processes: int) -> list[tuple[float, float]]:
    if processes == 1:
        return list(map(match.play, range(deals)))
    method = start_method()
    if method == "fork":
        _ = match.seated  # loaded once, for all the workers to inherit
    # Not the tournaments' pool, which retries what fails: here a bot's exception must reach the caller.
    with ProcessPoolExecutor(processes, get_context(method), _take_match, (match,)) as pool:
        try:
            return list(
                pool.map(_play_deal, range(deals), chunksize=max(1, min(20, deals // processes // 4)))
            )
        except BrokenProcessPool:
            raise ArenaError("A worker died. With workers=1 you will see why.") from None


_play: Callable[[int], tuple[float, float]]  # in a worker


def _take_match(match: _Match) -> None:
    global _play
    _play = match.play


def _play_deal(deal: int) -> tuple[float, float]:
    return _play(deal)
