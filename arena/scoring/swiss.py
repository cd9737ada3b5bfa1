"""Swiss points and Buchholz scores, which pair the next round."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from arena.engine.record import Outcome
from arena.schedule import Round
from arena.scoring.outcome import shares
from arena.scoring.tally import Tally


class SwissScore(NamedTuple):
    points: dict[int, float]
    buchholz: dict[int, float]
    round_points: dict[tuple[int, int], float]


def swiss_points(
    games: Iterable[Outcome], bots: Sequence[int], rounds: Sequence[Round]
) -> tuple[dict[int, float], dict[int, float]]:
    """Each bot's points and Buchholz score, without the cost of a rating fit."""
    score = score_rounds(Tally(games, bots), bots, rounds)
    return score.points, score.buchholz


def score_rounds(tally: Tally, bots: Sequence[int], rounds: Sequence[Round]) -> SwissScore:
    # Fractions, because bots that are level must compare equal however their points were added up.
    earned = {
        (number, played.bye): Fraction(1) for number, played in enumerate(rounds, 1) if played.bye is not None
    }
    tables = []
    for record in tally.tables:
        table = [bots[index] for index in record["members"] if index != tally.nobody]
        places = (-record["halves"].sum(axis=1)[: len(table)]).tolist()
        for bot, share in shares(table, places).items():
            earned[int(record["swiss_round"]), bot] = Fraction(share).limit_denominator(2 * len(table))
        tables.append(table)

    points = dict.fromkeys(bots, Fraction(0))
    for (_, bot), amount in earned.items():
        points[bot] += amount
    buchholz = dict.fromkeys(bots, Fraction(0))
    for table in tables:
        total = sum(points[bot] for bot in table)
        for bot in table:
            buchholz[bot] += (total - points[bot]) / max(len(table) - 1, 1)
    return SwissScore(
        {bot: float(amount) for bot, amount in points.items()},
        {bot: float(amount) for bot, amount in buchholz.items()},
        {key: float(amount) for key, amount in sorted(earned.items())},
    )
