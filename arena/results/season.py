"""A season: the overall points of the tournaments that share a label, added up."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Any, Self

import msgspec

from arena.errors import UsageError, suggest
from arena.results.places import Winner
from arena.results.standings import Standings
from arena.results.writing import to_csv
from arena.scoring.comparisons import shared_ranks
from arena.sources.names import name_key
from arena.store.tables import Tournament


class _Named(msgspec.Struct):
    bot: str


class _Placed(_Named):
    rank: int
    points: float
    low: float
    high: float


class Summary(msgspec.Struct):
    """The little of a tournament's standings that a season or a list of tournaments needs.

    Its fields are the JSON's, so that a site can read it from a folder that it need not write again.
    """

    tournament: str
    status: str
    overall: list[_Placed]
    overall_by_game: dict[str, list[_Placed]]
    winners: list[Winner]
    outside: list[_Named]
    disqualified: list[_Named]

    @classmethod
    def of(cls, standings: Standings) -> Self:
        names, tournament = standings.names, standings.tournament
        tables = {
            table.game: [
                _Placed(names[it.bot], it.rank, round(it.points, 4), round(it.low, 4), round(it.high, 4))
                for it in table.rows
            ]
            for table in standings.overall
        }
        overall, by_game = tables.get(None, []), {game: rows for game, rows in tables.items() if game}
        absent = [_Named(names[bot]) for bot in standings.outside], list(map(_Named, standings.disqualified))
        return cls(tournament.name, tournament.status, overall, by_game, standings.winners, *absent)

    @property
    def field(self) -> int:
        tables: list[Sequence[_Named]] = [self.overall, *self.overall_by_game.values(), self.outside]
        return len({row.bot for table in tables for row in table})


def seasons_of(tournaments: Iterable[Tournament]) -> dict[str, list[Tournament]]:
    """Group them by season, under each label as it was first spelt."""
    labels: dict[str, str] = {}
    seasons: dict[str, list[Tournament]] = {}
    for tournament in tournaments:
        if tournament.season:
            label = labels.setdefault(name_key(tournament.season), tournament.season)
            seasons.setdefault(label, []).append(tournament)
    return seasons


def find_season(tournaments: Iterable[Tournament], name: str) -> tuple[str, list[Tournament]]:
    seasons = seasons_of(tournaments)
    for label, members in seasons.items():
        if name_key(label) == name_key(name):
            return label, members
    hint = suggest(name, seasons) if seasons else "`arena run --season NAME` starts one."
    raise UsageError(f"There is no season called {name!r}. {hint}")


def add_up(season: str, summaries: Sequence[Summary], best: int | None = None) -> dict[str, Any]:
    """The season's JSON. Only finished tournaments count, and of each bot's only the `best` few, if given."""
    finished = [summary for summary in summaries if summary.status == "finished"]
    names: dict[str, str] = {}
    results: dict[str, list[dict[str, Any]]] = {}
    for summary in finished:
        for bot, result in _results(summary).items():
            names[name_key(bot)] = bot
            results.setdefault(name_key(bot), []).append(
                {"tournament": summary.tournament, "bot": bot} | result
            )

    rows: list[dict[str, Any]] = []
    out = []
    for key, own in sorted(results.items()):
        ranked = sorted(
            (each for each in own if each["status"] == "ranked"), key=lambda each: -each["points"]
        )
        for each in own:
            each["counted"] = any(each is other for other in ranked[:best])
        if all(each["status"] == "disqualified" for each in own):
            out.append(names[key])
            continue
        totals = {
            figure: round(sum(sorted((each[figure] for each in ranked), reverse=True)[:best]), 4)
            for figure in ("points", "low", "high")
        }
        rows.append({"rank": None, "bot": names[key], **totals, "played": len(ranked), "results": own})
    for index, rank in shared_ranks(
        {index: row["points"] for index, row in enumerate(rows) if row["played"]}
    ).items():
        rows[index]["rank"] = rank
    return {
        "season": season,
        "best": best,
        "tournaments": [summary.tournament for summary in finished],
        "unfinished": [summary.tournament for summary in summaries if summary.status != "finished"],
        "rows": sorted(rows, key=lambda row: row["rank"] or inf),
        "disqualified": out,
    }


def season_csv(season: dict[str, Any]) -> str:
    """One line a bot, with a column for each tournament."""
    columns = {name: f"points in {name}" for name in season["tournaments"]}
    rows = (
        {"season": season["season"], **row}
        | {columns[each["tournament"]]: each["points"] for each in row["results"]}
        for row in season["rows"]
    )
    return to_csv(["season", "rank", "bot", "points", "low", "high", "played", *columns.values()], rows)


def _results(summary: Summary) -> dict[str, dict[str, Any]]:
    """Each bot's result. With a table for each card game, that is its mean, with 0 for any that it skips."""
    nothing = dict.fromkeys(("rank", "points", "low", "high"))
    results = {row.bot: {"status": "unranked", **nothing} for row in summary.outside}
    results |= {row.bot: {"status": "disqualified", **nothing} for row in summary.disqualified}
    tables = [summary.overall] if summary.overall else list(summary.overall_by_game.values())
    placings: dict[str, list[_Placed]] = {}
    for row in (row for table in tables for row in table):
        placings.setdefault(row.bot, []).append(row)
    for bot, rows in placings.items():
        results[bot] = {"status": "ranked", "rank": min(row.rank for row in rows)} | {
            figure: round(sum(getattr(row, figure) for row in rows) / len(tables), 4)
            for figure in ("points", "low", "high")
        }
    return results
