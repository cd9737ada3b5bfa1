"""Plans, standings, seasons, gradebooks and duels, for the terminal."""

from collections.abc import Iterable, Sequence
from itertools import chain
from textwrap import indent
from typing import Any

from rich.cells import cell_len, set_cell_size

from arena.cli.terminal import note, print_table, say
from arena.engine.registry import game_title
from arena.formats.scores import RULES, Detail
from arena.results.places import close_above
from arena.results.season import disqualifications
from arena.results.standings import Standings, confined_by, has_rank
from arena.scoring import DivisionScore, OverallRow, OverallTable, Row
from arena.text import CLOSE, counted, duration, escape_controls, listed

Result = dict[str, Any]


def _title(division: Result) -> str:
    return f"{game_title(division['game'])} for {division['players']}"


def print_plan(plan: Result, stderr: bool) -> None:
    counts = ("bots", "rounds", "tables", "deals", "games")
    rows = [(_title(d), d["design"], *(f"{d[count]:,}" for count in counts)) for d in plan["divisions"]]
    print_table(("Division", "Design", *(f">{count.title()}" for count in counts)), rows, stderr=stderr)
    megabytes = plan["bytes"] / 1e6
    disk = f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 0.1):.1f} MB"
    cost = f"estimated time {duration(plan['seconds'])}, disk {disk}"
    (note if stderr else say)(f"{len(plan['bots'])} bots, {plan['games']:,} games: {cost}.")


def print_standings(standings: Standings, head_to_head: bool = False) -> None:
    names, detail = standings.names, standings.detail
    # One table stands for the overall one too, and so has its points.
    points = {
        row.bot: row.points for table in standings.overall if standings.is_one_table for row in table.rows
    }
    for division, score in standings.divisions:
        rows = [
            (
                *(rank if has_rank(row) else "-", names[row.bot] + detail.mark(division.id, row.bot)),
                "benched" if row.benched else "-" if row.rating is None else f"{row.rating:.0f}",
                _interval(row.low, row.high),
                f"{points.get(row.bot, row.points):.3f}",
                *(f"{row.games:,}", f"{row.wins:,.1f}", f"{row.faults:,}"),
            )
            for row, rank in zip(score.rows, _ranks(score.rows), strict=True)
        ]
        headers = (">Rank", "Bot", ">Rating", ">95% interval", ">Points", ">Games", ">Wins", ">Faults")
        print_table(
            headers, rows, f"{'Overall: ' * standings.is_one_table}{division.title} ({division.design})"
        )
        if head_to_head:
            _print_head_to_head(score, names)

    is_contested = bool(standings.overall) and not standings.is_unopposed
    if is_contested and not standings.is_one_table:
        for table in standings.overall:
            _print_overall(table, names, detail)
        if rule := RULES.get(standings.ranked_by):
            say(rule)
        if any(row.benched for table in standings.overall for row in table.rows):
            say("Where a bot is benched, it is rated as if it had lost every game.")
    for remark in chain(detail.legend() if is_contested else (), detail.remarks()):
        if isinstance(remark, str):
            say(remark)
        else:
            print_table(*remark)
    for winner in standings.winners:
        parts = winner.headline(bool(standings.tournament.finished_at), len(standings.bots))
        say("".join(part if isinstance(part, str) else listed(part) for _, part in parts))
    _print_footnotes(standings)


def _ranks(rows: Sequence[Row | OverallRow]) -> list[str]:
    """Each row's rank, marked if it cannot be told from the row above."""
    close = close_above(rows)
    return [f"{CLOSE} " * (row.bot in close) + str(row.rank) for row in rows]


def _interval(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ""
    return "fixed" if low == high else f"{low:.0f} to {high:.0f}"


def _print_overall(table: OverallTable, names: list[str], detail: Detail) -> None:
    def figures(row: OverallRow) -> dict[str, str]:
        points, low, high = (f"{figure:.{detail.decimals}f}" for figure in (row.points, row.low, row.high))
        if row.rating is None:
            return {">Points": points, ">95% interval": f"{low} to {high}", **detail.columns(row.bot)}
        interval = "benched" if row.benched else _interval(row.rating_low, row.rating_high)
        return {">Rating": f"{row.rating:.0f}", ">95% interval": interval, ">Points": f"{row.points:.3f}"}

    if table.rows:
        rows = (
            [rank, names[row.bot] + detail.mark(None, row.bot), *figures(row).values()]
            for row, rank in zip(table.rows, _ranks(table.rows), strict=True)
        )
        title = f"Overall in {game_title(table.game)}" if table.game else "Overall"
        print_table((">Rank", "Bot", *figures(table.rows[0])), rows, title)


def _print_footnotes(standings: Standings) -> None:
    """Say who is not ranked and why, who faulted, and how far the tournament has come."""
    tournament, names = standings.tournament, standings.names
    for bot, reason in standings.outside.items() if standings.winners else ():
        say(f"Not in the overall table: {names[bot]}, as {reason}.")
    for name, reason in standings.disqualified.items():
        say(f"Disqualified: {name}{reason and ': '}{reason}")
    for name, reason in standings.excluded.items():
        say(f"Left out: {name}, as {reason}")
    if faulty := sorted(
        {names[row.bot] for _, score in standings.divisions for row in score.rows if row.faults}
    ):
        say(f"`arena logs BOT` explains the faults of {', '.join(faulty)}.")
    confined = confined_by(tournament)
    if confined == "wasmtime":
        say("Wasmtime alone confined the bots: it lets them reach no file or network.")
    marks = ", practice" * tournament.practice + ", played without the sandbox" * (not confined)
    say(f"{tournament.name}: {standings.detail.status(tournament)}{marks}.")


def _print_head_to_head(score: DivisionScore, names: list[str]) -> None:
    """Print a line at a time, as a large field has a million cells."""
    ranked = [row.bot for row in score.rows]
    bots = [*ranked, *sorted(score.by_seat.keys() - set(ranked))]  # a gauntlet's references have no rows
    labels = [escape_controls(f"{number}. {names[bot]}") for number, bot in enumerate(bots, 1)]
    width = max(map(cell_len, ["Share against", *labels]))

    def line(label: str, cells: Iterable[str]) -> None:
        say(set_cell_size(label, width) + "".join(f"{cell:>7}" for cell in cells))

    line("Share against", map(str, range(1, len(bots) + 1)))
    for label, bot in zip(labels, bots, strict=True):
        meetings = (score.head_to_head.get((bot, other)) if other != bot else None for other in bots)
        line(label, (f"{met.share:.2f}" if met else "" for met in meetings))
    say()


def print_season(season: Result) -> None:
    def cell(result: Result | None) -> str:
        if result is None or result["status"] != "ranked":
            return result["status"] if result else "-"
        points = f"{result['points']:.2f}" if result["counted"] else f"({result['points']:.2f})"
        return f"* {points}" if result["new_version"] else points

    rows = []
    for row in season["rows"]:
        results = {result["tournament"]: result for result in row["results"]}
        total = (f"{row['points']:.2f}", f"{row['low']:.2f} to {row['high']:.2f}")
        rows.append(
            (
                str(row["rank"] or "-"),
                row["bot"],
                *total,
                *(cell(results.get(t)) for t in season["tournaments"]),
            )
        )
    headers = (">Rank", "Bot", ">Points", ">Range", *(f">{name}" for name in season["tournaments"]))
    print_table(headers, rows, f"Season {season['season']}")
    best = (
        f" Only its best {season['best']:,} count, and the others are in brackets." if season["best"] else ""
    )
    say(f"Each tournament gives a bot from 0 to 1 for its place there, and none if it was absent.{best}")
    say(
        "The range counts each rival that was too close to call as lost, and as won: where two ranges"
        " overlap, luck may have decided the order."
    )
    if any(result["new_version"] for row in season["rows"] for result in row["results"]):
        say("* marks a new version of the bot.")
    for bot, where in disqualifications(season).items():
        say(f"Disqualified: {bot}, from {where}")
    if season["unfinished"]:
        say(f"Not counted until finished: {', '.join(season['unfinished'])}.")


def print_gradebook(book: Result) -> None:
    def cells(row: Result) -> list[str]:
        points = "" if row["points"] is None else f"{row['points']:.3f}"
        marks = [mark.replace("_", " ") for mark in ("late", "after_feedback") if row[mark]]
        notes = "; ".join(filter(None, [*marks, row["reason"]]))
        return [
            str(row["rank"] or "-"),
            row["bot"],
            row["name"] or "",
            row["id"] or "",
            points,
            row["status"],
            notes,
        ]

    headers = (">Rank", "Bot", "Name", "Id", ">Points", "Status", "Notes")
    print_table(headers, map(cells, book["rows"]), f"{book['tournament']} ({book['status']})")


def print_duel(duel: Result) -> None:
    first, second = duel["bots"]
    for bot, output, faults in zip(duel["bots"], duel["output"], duel["faults"], strict=True):
        if output and not faults:
            say(f"Some of what {bot} printed:\n{indent(output, '    ')}\n")
    if len(duel["divisions"]) > 1:
        rows = [(_title(d), f"{d['share']:.3f}") for d in duel["divisions"]]
        print_table(("Division", f">Share of {first}"), rows)
    if duel["winner"]:
        say(f"{duel['winner']} is better than {second if duel['winner'] == first else first}.")
    elif duel["verdict"] == "level":
        say(f"{first} and {second} are level: any edge is below {duel['margin']:g}.")
    elif duel["interrupted"]:
        say("Undecided so far.")
    else:
        say("Undecided at the cap. Raise --max-deals, or --margin.")
    interval = f"95% interval {duel['low']:+.3f} to {duel['high']:+.3f}"
    say(f"{first} took a share of {duel['share']:.3f}: an edge of {duel['edge']:+.3f} over 0.5 ({interval}).")
    deals = counted(duel["deals"], "deal") + " in each division" * (len(duel["divisions"]) > 1)
    early = " A duel stops as soon as the interval clears 0." * bool(duel["winner"])
    say(f"It took {duel['games']:,} games, from {deals}.{early}")
    for number, bot in enumerate(duel["bots"]):
        if count := duel["faults"][number]:
            say(f"{bot} had {counted(count, 'fault')}. The first: {duel['first_faults'][number]}")
            if traceback := duel["tracebacks"][number]:
                say(indent(traceback.rstrip(), "    "))
            if output := duel["output"][number]:
                say(f"Some of what it printed:\n{indent(output, '    ')}")
