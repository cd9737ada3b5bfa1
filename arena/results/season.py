"""A season: the points for places in the tournaments that share a label, added up."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import inf
from typing import Any, Self

import msgspec

from arena.errors import UsageError, suggest
from arena.results.places import Winner
from arena.results.standings import Standings
from arena.results.writing import to_csv
from arena.scoring import OverallTable
from arena.scoring.comparisons import halves, shared_ranks
from arena.sources.names import name_key
from arena.store.tables import Tournament
from arena.text import listed

_FIGURES = ("points", "low", "high")
# Points are fractions, which reach here as floats. Any with a denominator up to this is recovered exactly.
_LARGEST_DENOMINATOR = 10**7


class SeasonPoints(msgspec.Struct):
    """What a tournament gives a bot towards its season, unrounded."""

    points: float
    low: float
    high: float


def season_points(standings: Standings, table: OverallTable) -> dict[int, SeasonPoints]:
    """By bot. Where ratings rank the table, they are the fraction of its other bots that a bot out-ranks.

    The range then counts those that it cannot be told apart from as lost, and as won.
    """
    if standings.ranked_by != "rating" or standings.is_unopposed:
        return {row.bot: SeasonPoints(row.points, row.low, row.high) for row in table.rows}
    ranks = {row.bot: row.rank for row in table.rows}
    ordered, whole = sorted(ranks.values()), 2 * max(len(ranks) - 1, 1)
    earned = {}
    for row in table.rows:
        taken = 2 * len(ranks) - bisect_left(ordered, row.rank) - bisect_right(ordered, row.rank) - 1
        sure = taken - sum(halves(row.rank, ranks[bot]) for bot in row.close_to)
        earned[row.bot] = SeasonPoints(taken / whole, sure / whole, (sure + 2 * len(row.close_to)) / whole)
    return earned


class _Named(msgspec.Struct):
    bot: str


class _Entered(_Named):
    sha256: str | None
    version: int | None


class _Disqualified(_Named):
    reason: str


class _Placed(_Named):
    rank: int
    season_points: SeasonPoints | None = None  # only in a season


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
    disqualified: list[_Disqualified]
    bots: list[_Entered]

    @classmethod
    def of(cls, standings: Standings) -> Self:
        names, tournament = standings.names, standings.tournament

        def placed(table: OverallTable) -> list[_Placed]:
            earned = season_points(standings, table) if tournament.season else {}
            return [_Placed(names[row.bot], row.rank, earned.get(row.bot)) for row in table.rows]

        entrants = (tournament.entrants[bot] for bot in standings.scores.participation.bots)
        return cls(
            tournament.name,
            tournament.status,
            next((placed(table) for table in standings.overall if table.game is None), []),
            {table.game: placed(table) for table in standings.overall if table.game},
            standings.winners,
            [_Named(names[bot]) for bot in standings.outside],
            [_Disqualified(bot, reason) for bot, reason in standings.disqualified.items()],
            [_Entered(it.name, it.sha256, it.version) for it in entrants],
        )

    @property
    def field(self) -> int:
        return len(self._in_divisions)

    @property
    def with_pages(self) -> set[str]:
        """The names of the bots that have a page in this tournament."""
        return self._in_divisions | {row.bot for row in self.disqualified}

    @property
    def _in_divisions(self) -> set[str]:
        tables: list[Sequence[_Named]] = [self.overall, *self.overall_by_game.values(), self.outside]
        return {row.bot for table in tables for row in table}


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
    sources: dict[str, str | None] = {}  # with which each bot last played
    for summary in finished:
        entered = {it.bot: it for it in summary.bots}
        for bot, result in _results(summary).items():
            key, it = name_key(bot), entered.get(bot)
            result["version"] = it and it.version
            result["new_version"] = bool(it and sources.get(key, it.sha256) != it.sha256)
            if it:
                sources[key] = it.sha256
            names[key] = bot
            results.setdefault(key, []).append({"tournament": summary.tournament, "bot": bot} | result)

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
            figure: sum(sorted((each[figure] for each in ranked), reverse=True)[:best]) for figure in _FIGURES
        }
        rows.append({"rank": None, "bot": names[key], **totals, "played": len(ranked), "results": own})
    for index, rank in shared_ranks(
        {index: row["points"] for index, row in enumerate(rows) if row["played"]}
    ).items():
        rows[index]["rank"] = rank
    for each in (each for row in rows for each in (row, *row["results"]) if each["points"] is not None):
        each |= {figure: round(float(each[figure]), 4) for figure in _FIGURES}
    return {
        "season": season,
        "best": best,
        "tournaments": [summary.tournament for summary in finished],
        "unfinished": [summary.tournament for summary in summaries if summary.status != "finished"],
        "rows": sorted(rows, key=lambda row: row["rank"] or inf),
        "disqualified": out,
        "disqualifications": [
            {"bot": it.bot, "tournament": summary.tournament, "reason": it.reason}
            for summary in finished
            for it in summary.disqualified
        ],
    }


def disqualifications(season: dict[str, Any]) -> dict[str, str]:
    """By bot, where it was disqualified and why, as in "week-1 and week-2: copied"."""
    found: dict[str, dict[str, list[str]]] = {}
    names = {name_key(bot): bot for bot in (*(row["bot"] for row in season["rows"]), *season["disqualified"])}
    for it in season["disqualifications"]:
        found.setdefault(names[name_key(it["bot"])], {}).setdefault(it["reason"], []).append(it["tournament"])
    return {
        bot: "; ".join(f"{listed(weeks, len(weeks))}{why and ': '}{why}" for why, weeks in reasons.items())
        for bot, reasons in found.items()
    }


def season_csv(season: dict[str, Any]) -> str:
    """One line a bot, with a column for each tournament, and one more if any bot was disqualified."""
    columns = {name: f"points in {name}" for name in season["tournaments"]}
    reasons = disqualifications(season)
    rows = (
        {"season": season["season"], **row, "disqualified": reasons.get(row["bot"])}
        | {columns[each["tournament"]]: each["points"] for each in row["results"]}
        for row in (
            *season["rows"],
            *({"bot": bot, "played": 0, "results": []} for bot in season["disqualified"]),
        )
    )
    more = [*columns.values(), *["disqualified"] * bool(reasons)]
    return to_csv(["season", "rank", "bot", *_FIGURES, "played", *more], rows)


def _results(summary: Summary) -> dict[str, dict[str, Any]]:
    """Each bot's result. With a table for each card game, that is its mean, with 0 for any that it skips."""
    nothing = dict.fromkeys(("rank", *_FIGURES))
    results: dict[str, dict[str, Any]] = {
        row.bot: {"status": "unranked", **nothing} for row in summary.outside
    }
    results |= {row.bot: {"status": "disqualified", **nothing} for row in summary.disqualified}
    tables = [summary.overall] if summary.overall else list(summary.overall_by_game.values())
    placings: dict[str, list[_Placed]] = {}
    for row in (row for table in tables for row in table):
        placings.setdefault(row.bot, []).append(row)
    for bot, rows in placings.items():
        results[bot] = {"status": "ranked", "rank": min(row.rank for row in rows)} | {
            figure: sum(_exact(getattr(row.season_points, figure)) for row in rows) / len(tables)
            for figure in _FIGURES
        }
    return results


def _exact(points: float) -> Fraction:
    return Fraction(points).limit_denominator(_LARGEST_DENOMINATOR)
