"""Standings at the public edge: as the dict, the JSON and the CSV that scripts are promised."""

import json
import secrets
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import msgspec

from arena.formats.scores import Json
from arena.results.season import season_points
from arena.results.standings import Standings, confined_by, has_rank
from arena.results.writing import to_csv
from arena.scoring import OverallRow, OverallTable, Row
from arena.store.tables import Division

_COLUMNS = "tournament,game,players,rank,bot,points,rating,low,high,games,wins,faults,status"
_PAIRS_AT_ONCE = 1000


def standings_dict(standings: Standings, pairs: Callable[[Iterator[Json]], object] | None = None) -> Json:
    """`pairs` makes each division's `head_to_head` from its rows. Without it, that key is left out."""
    tournament, names, detail = standings.tournament, standings.names, standings.detail
    entrants = [tournament.entrants[bot] for bot in standings.scores.participation.bots]

    def overall(table: OverallTable) -> list[Json]:
        earned = season_points(standings, table) if tournament.season else {}
        return [
            {"rank": row.rank, "bot": names[row.bot]}
            | _rounded(row, points=4, low=4, high=4, rating=1, rating_low=1, rating_high=1)
            | {"close_to": [names[bot] for bot in row.close_to], **detail.row_keys(None, row.bot)}
            | ({"season_points": msgspec.to_builtins(earned[row.bot])} if earned else {})
            for row in table.rows
        ]

    return {
        "tournament": tournament.name,
        "status": tournament.status,
        "practice": tournament.practice,
        "sandbox": tournament.sandbox,
        "games": tournament.games,
        "games_played": tournament.games_played,
        "bots": [
            {"bot": it.name, "sha256": it.sha256, "games": list(it.games), "version": it.version}
            | detail.bot_keys(it)
            for it in entrants
        ],
        "excluded": [{"bot": bot, "reason": reason} for bot, reason in standings.excluded.items()],
        "overall": [row for table in standings.overall if table.game is None for row in overall(table)],
        "overall_by_game": {table.game: overall(table) for table in standings.overall if table.game},
        "divisions": [
            {"game": division.game, "players": division.players, "design": division.design}
            | {"rows": [_row(standings, division, row) for row in score.rows]}
            | ({"head_to_head": pairs(_pairs(standings, index))} if pairs else {})
            for index, (division, score) in enumerate(standings.divisions)
        ],
        "confined_by": confined_by(tournament),
        "format": tournament.format,
        "ranked_by": standings.ranked_by,
        "season": tournament.season,
        "winners": msgspec.to_builtins(standings.winners),
        "outside": [{"bot": names[bot], "reason": reason} for bot, reason in standings.outside.items()],
        "disqualified": [{"bot": bot, "reason": reason} for bot, reason in standings.disqualified.items()],
        **detail.keys(),
    }


def standings_json(standings: Standings, indent: int = 0) -> Iterator[str]:
    """The whole JSON, a piece at a time: a large field's tables of all pairs are too large to hold."""
    mark = secrets.token_hex(16)  # stands in for each of those tables
    text = json.dumps(standings_dict(standings, lambda _: mark), indent=indent or None, allow_nan=False)
    *parts, end = text.split(f'"{mark}"')
    margin = "\n" + " " * 3 * indent if indent else ""
    for index, part in enumerate(parts):
        yield part
        pairs, opening = _pairs(standings, index), "["
        while some := list(islice(pairs, _PAIRS_AT_ONCE)):
            # `json` is many times slower when it indents.
            listing = msgspec.json.format(json.dumps(some), indent=indent).replace("\n", margin)
            yield opening + listing[1 : -1 - len(margin)]
            opening = "," if indent else ", "
        yield "[]" if opening == "[" else f"{margin}]"
    yield f"{end}\n"


def standings_csv(standings: Standings) -> str:
    """One line for each bot in each division. Any disqualified bot adds two columns, which say so and why."""
    tournament, out = standings.tournament, standings.disqualified
    entered = {it.name: it.games for it in tournament.entrants if it.name in out} if out else {}

    def lines() -> Iterator[Json]:
        for division, score in standings.divisions:
            where = {"tournament": tournament.name, "status": tournament.status}
            where |= {"game": division.game, "players": str(division.players)}
            for row in score.rows:
                yield {**where, **_row(standings, division, row), "disqualified": False}
            for bot, games in entered.items():
                if division.game in games:
                    yield {**where, "bot": bot, "disqualified": True, "reason": out[bot]}

    return to_csv(_COLUMNS.split(",") + ["disqualified", "reason"] * bool(out), lines())


def _rounded(row: Row | OverallRow, **digits: int) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in digits}
    return {name: value and round(value, digits[name]) for name, value in values.items()}


def _row(standings: Standings, division: Division, row: Row) -> Json:
    return {
        "rank": row.rank if has_rank(row) else None,
        "bot": standings.names[row.bot],
        **_rounded(row, points=6, rating=1, low=1, high=1, games=0, wins=4, faults=0),
        "benched": row.benched,
        **_rounded(row, buchholz=6),
        "close_to": [standings.names[bot] for bot in row.close_to],
        **standings.detail.row_keys(division.id, row.bot),
    }


def _pairs(standings: Standings, division: int) -> Iterator[Json]:
    names = standings.names
    for (bot, other), met in standings.divisions[division][1].head_to_head.items():
        if bot < other:
            yield {
                "bot": names[bot],
                "opponent": names[other],
                "games": met.games,
                "share": round(met.share, 4),
            }
