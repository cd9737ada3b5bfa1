"""Swiss points and Buchholz scores, which pair the next round."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arena.engine.record import Outcome
from arena.schedule import Seating
from arena.scoring.comparisons import Ints, opponents, shares
from arena.scoring.tally import Tally


class SwissScore(NamedTuple):
    points: dict[int, float]
    buchholz: dict[int, float]
    round_points: dict[tuple[int, int], float]


def swiss_points(
    games: Iterable[Outcome], bots: Sequence[int], rounds: Sequence[Seating]
) -> tuple[dict[int, float], dict[int, float]]:
    """Each bot's points and Buchholz score, without the cost of a rating fit."""
    bots = sorted(bots)
    score = score_rounds(Tally(games, bots), bots, rounds)
    return score.points, score.buchholz


def score_rounds(
    tally: Tally, bots: Sequence[int], rounds: Sequence[Seating], table_games: int = 0
) -> SwissScore:
    """A table earns nothing until it has played `table_games`."""
    # Whole units, because bots that are level must compare equal however their points were added up.
    unit = tally.whole
    earned = {(number, played.bye): unit for number, played in enumerate(rounds, 1) if played.bye is not None}
    tables = []
    for swiss_round, table, merits in _tables(tally, bots, table_games):
        for bot, share in shares(table, [-merit for merit in merits]).items():
            earned[swiss_round, bot] = round(share * unit)
        tables.append(table)

    points = dict.fromkeys(bots, 0)
    for (_, bot), amount in earned.items():
        points[bot] += amount
    buchholz = dict.fromkeys(bots, 0)  # In units squared.
    for table in tables:
        total = sum(points[bot] for bot in table)
        for bot in table:
            buchholz[bot] += (total - points[bot]) * unit // max(len(table) - 1, 1)
    return SwissScore(
        {bot: amount / unit for bot, amount in points.items()},
        {bot: amount / unit**2 for bot, amount in buchholz.items()},
        {key: amount / unit for key, amount in sorted(earned.items())},
    )


def _tables(
    tally: Tally, bots: Sequence[int], table_games: int
) -> Iterator[tuple[int, list[int], list[float]]]:
    """Each table's round and bots, and how often each placed ahead of a rival who was present."""
    records = tally.tables
    present = records["members"] != tally.nobody
    games = records["games"][:, None]
    sums = np.stack(
        [games * present, games * opponents(present).sum(axis=2), records["halves"].sum(axis=2)], 2
    )
    keys = zip(records["swiss_round"].tolist(), map(tuple, records["seated"].tolist()), strict=True)
    merged: dict[tuple[int, tuple[int, ...]], tuple[int, Ints]] = {}
    for key, count, part in zip(keys, records["games"].tolist(), sums, strict=True):
        merged[key] = (merged[key][0] + count, merged[key][1] + part) if key in merged else (count, part)
    for (swiss_round, seated), (count, part) in merged.items():
        if count >= table_games:
            table = [bots[index] for index in seated if index != tally.nobody]
            totals = part.tolist()[: len(table)]
            # With nobody to compare it to, a bot leads if it was present, and is last if it never was.
            merits = [halves / placings if placings else 2 if sat else -1 for sat, placings, halves in totals]
            yield swiss_round, table, merits
