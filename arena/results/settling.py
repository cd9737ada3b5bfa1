"""What settling adds to a tournament's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from arena.results.scores import Scores
from arena.scoring import DivisionScore, OverallTable
from arena.scoring.podium import Place, widened
from arena.store.database import Database
from arena.store.tables import Tournament
from arena.tournaments.settling import Podium, Settling, load_heats


def with_settling(database: Database, tournament: Tournament, whole: Scores, scheduled: Scores) -> Scores:
    """`whole` counts every game, and `scheduled` only those of the round robin or Swiss."""
    assert tournament.settling
    settling, names = Settling(**tournament.settling), tournament.names
    tables = {table.game: [row.bot for row in table.rows] for table in whole.overall}
    # Until the schedule is played, there is nothing to judge.
    started = settling.stopped or any(division.batch_count for division in tournament.divisions)
    heats = load_heats(database, tournament) if started else []
    podium = Podium(heats, tables if started else {}, settling.places, settling.margin)
    before = {(table.game, row.bot): row.rank for table in scheduled.overall for row in table.rows}
    after = {(table.game, row.bot): row.rank for table in whole.overall for row in table.rows}

    def described(game: str | None, bot: int) -> dict[str, Any]:
        return {
            "game": game,
            "bot": names[bot],
            "rank": after[game, bot],
            "rank_before": before.get((game, bot)),
        }

    summary = {
        "top": settling.places,
        "margin": settling.margin,
        "cap": settling.cap,
        "seconds": settling.seconds,
        "games": sum(division.batch_games for division in tournament.divisions),
        "stopped": settling.stopped,
        "places": [
            described(game, place.bot)
            | {"verdict": place.verdict}
            | {"level_with": [names[bot] for bot in place.rivals if bot not in place.undecided]}
            | {"open_with": [names[bot] for bot in place.undecided]}
            for game, places in podium.places.items()
            for place in places
        ],
        "moved": [described(*key) for key, rank in after.items() if started and before.get(key) != rank],
    }
    return replace(
        whole,
        divisions=[
            (division, _settled(score, earlier))
            for (division, score), (_, earlier) in zip(whole.divisions, scheduled.divisions, strict=True)
        ],
        overall=[_judged(table, podium.places.get(table.game, ())) for table in whole.overall],
        more={**whole.more, "settling": summary},
    )


def _settled(score: DivisionScore, scheduled: DivisionScore) -> DivisionScore:
    earlier, rows = {row.bot: row for row in scheduled.rows}, []
    for row in score.rows:
        was = earlier[row.bot]
        # Points compare only among bots that met the same field, so settling adds none.
        row = replace(row, points=was.points, buchholz=was.buchholz)
        rows.append(widened(row) if row.games > was.games else row)
    return replace(score, rows=tuple(rows), round_points=scheduled.round_points)


def _judged(table: OverallTable, places: Sequence[Place]) -> OverallTable:
    """At the top, "cannot be told apart" is what settling found, which allows for its repeated looks."""
    rivals: Mapping[int, set[int]] = {place.bot: set(place.rivals) for place in places}

    def is_close(one: int, other: int, otherwise: bool) -> bool:
        if one in rivals or other in rivals:
            return other in rivals.get(one, ()) or one in rivals.get(other, ())
        return otherwise

    rows = []
    for row in table.rows:
        close = set(row.close_to)
        others = (each.bot for each in table.rows if is_close(row.bot, each.bot, each.bot in close))
        rows.append(replace(row, close_to=tuple(others)))
    return OverallTable(table.game, tuple(rows))
