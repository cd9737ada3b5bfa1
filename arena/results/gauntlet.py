"""A gauntlet's standings: the latest version of each entrant, against the reference bots."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from arena.results.scores import Divisions, Scores
from arena.scoring.gauntlet import Grade, overall_table, score_gauntlet, unentered
from arena.store.database import Database
from arena.store.games import read_outcomes
from arena.store.tables import Division, Entrant, Tournament


def score(database: Database, tournament: Tournament) -> Scores:
    entrants = tournament.entrants
    current = [it for it in entrants if not (it.reference or it.retired) and it.disqualified is None]
    counted = {it.number: it for it in current if not it.excluded}
    divisions: Divisions = []
    graded: list[tuple[Division, Mapping[int, Grade]]] = []
    more_by_row: dict[tuple[int | None, int], dict[str, Any]] = {}
    for division in tournament.divisions:
        batches = {batch.tables[0][0]: batch for batch in division.batches if batch.tables[0][0] in counted}
        result, grades = score_gauntlet(
            {bot: read_outcomes(database, tournament, batch.ids) for bot, batch in batches.items()},
            [bot for bot in division.bots if entrants[bot].reference],
            division.deals,
            benched={bot for bot in batches if division.game in entrants[bot].benched},
        )
        divisions.append((division, result))
        graded.append((division, grades))
        for bot in batches:
            more_by_row[division.id, bot] = {"against": _against(grades.get(bot), entrants)}

    games = list(dict.fromkeys(division.game for division in tournament.divisions))
    overall = _averaged(graded, counted)
    by_game = {game: _averaged([it for it in graded if it[0].game == game], counted) for game in games}
    for bot, grade in overall.items():
        ratings = zip(("rating", "rating_low", "rating_high"), grade.share.ratings, strict=True)
        more_by_row[None, bot] = {
            **{name: round(rating, 1) for name, rating in ratings},
            **{
                f"points_in_{game}": round(grades[bot].share.mean, 4) if bot in grades else None
                for game, grades in by_game.items()
            },
            "version": entrants[bot].version,
            "after_feedback": entrants[bot].after_feedback,
            "against": _against(grade, entrants),
        }
    return Scores(
        divisions,
        [overall_table(None, overall)] if overall else [],
        [overall_table(game, grades) for game, grades in by_game.items() if grades and len(games) > 1],
        more={
            "bots": [_described(it) for it in counted.values()],
            "excluded": [{"bot": it.name, "reason": it.excluded} for it in current if it.excluded],
            "references": [_described(it) for it in entrants if it.reference],
        },
        more_by_row=more_by_row,
    )


def _averaged(
    graded: Sequence[tuple[Division, Mapping[int, Grade]]], entrants: Mapping[int, Entrant]
) -> dict[int, Grade]:
    """Over each card game's divisions, and then over the card games, for the bots that have played them."""
    per_game = Counter(division.game for division, _ in graded)
    return {
        bot: Grade.mixed(
            [
                (1 / per_game[division.game], grades.get(bot) or unentered(division.tables, division.deals))
                for division, grades in graded
            ]
        )
        for bot in sorted(set(chain.from_iterable(grades for _, grades in graded)))
        if all(bot in grades for division, grades in graded if division.game in entrants[bot].games)
    }


def _against(grade: Grade | None, entrants: Sequence[Entrant]) -> list[dict[str, Any]]:
    return [
        {
            "bot": entrants[bot].name,
            "share": round(share.mean, 4),
            "low": round(share.interval[0], 4),
            "high": round(share.interval[1], 4),
            "beaten": share.interval[0] > 0.5,
        }
        for bot, share in sorted(grade.against.items() if grade else ())
    ]


def _described(entrant: Entrant) -> dict[str, Any]:
    return {"bot": entrant.name, "sha256": entrant.sha256, "games": list(entrant.games)}
