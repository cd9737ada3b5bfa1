"""Plans, standings and duels, for the terminal."""

from array import array
from collections.abc import Iterable, Iterator
from math import isnan, nan
from typing import Any

from rich.cells import cell_len, set_cell_size

from arena.cli.gauntlet import print_grades
from arena.cli.terminal import note, print_table, say
from arena.cli.unsure import bot_cell, ladder_lines, ladder_status, print_settling
from arena.engine.registry import game_title
from arena.results.places import CLOSE, close_above, headline, listed
from arena.text import counted, escape_controls

Result = dict[str, Any]


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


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


def ranked(rows: list[Result]) -> Iterator[tuple[Result, str]]:
    """Each row with its rank, marked if it cannot be told from the row above."""
    close = close_above((row["bot"], row["close_to"]) for row in rows)
    for row in rows:
        yield row, f"{f'{CLOSE} ' * (row['bot'] in close)}{row['rank'] or '-'}"


def print_standings(standings: Result, head_to_head: bool = False) -> None:
    for division in standings["divisions"]:
        rows = [
            (
                *(rank, bot_cell(row)),
                "benched" if row["benched"] else "-" if row["rating"] is None else f"{row['rating']:.0f}",
                "" if row["rating"] is None else f"{row['low']:.0f} to {row['high']:.0f}",
                *(f"{row['points']:.3f}", f"{row['games']:,}", f"{row['wins']:,.1f}", f"{row['faults']:,}"),
            )
            for row, rank in ranked(division["rows"])
        ]
        headers = (">Rank", "Bot", ">Rating", ">95% interval", ">Points", ">Games", ">Wins", ">Faults")
        print_table(headers, rows, f"{_title(division)} ({division['design']})")
        if head_to_head:
            _print_head_to_head(division)

    if standings["format"] != "gauntlet":
        _print_overall(standings)
    elif standings["overall"]:
        print_grades(standings, [rank for _, rank in ranked(standings["overall"])])
    if "settling" in standings:
        print_settling(standings["settling"])
    print_winners(standings)
    print_footnotes(standings)


def _print_overall(standings: Result) -> None:
    by_game = {f"Overall in {game_title(game)}": rows for game, rows in standings["overall_by_game"].items()}
    for title, overall in ({"Overall": standings["overall"]} | by_game).items():
        if overall:
            cells = [
                (rank, bot_cell(row), f"{row['points']:.2f}", f"{row['low']:.2f} to {row['high']:.2f}")
                for row, rank in ranked(overall)
            ]
            print_table((">Rank", "Bot", ">Points", ">95% interval"), cells, title)
    if standings["overall"] or by_game:
        say("Overall points are the fraction of the field that a bot out-rates, averaged over the divisions.")
        say(f"{CLOSE} marks a bot that cannot be told apart from the one above it.")
    if any(division["design"] == "Swiss" for division in standings["divisions"]):
        say("Ratings decide the ranks. Swiss points, like Buchholz scores, only pair the rounds.")


def print_winners(standings: Result) -> None:
    field = len({row["bot"] for division in standings["divisions"] for row in division["rows"]})
    for winner in standings["winners"]:
        title = winner["game"] and game_title(winner["game"])
        parts = headline(winner, title, standings["status"] == "finished", field)
        say("".join(part if isinstance(part, str) else listed(part) for _, part in parts))


def print_footnotes(standings: Result) -> None:
    """Who is not ranked and why, who faulted, and how far the tournament has come."""
    for bot in standings["outside"] if standings["winners"] else ():
        say(f"Not in the overall table: {bot['bot']}, as {bot['reason']}.")
    for bot in standings["disqualified"]:
        say(f"Disqualified: {bot['bot']}{bot['reason'] and ': '}{bot['reason']}")
    for bot in standings["excluded"]:
        say(f"Left out: {bot['bot']}, as {bot['reason']}")
    if faulty := sorted({row["bot"] for d in standings["divisions"] for row in d["rows"] if row["faults"]}):
        say(f"`arena logs BOT` explains the faults of {', '.join(faulty)}.")
    if standings["confined_by"] == "wasmtime":
        say("Wasmtime alone confined the bots: it lets them reach no file or network.")
    marks = ", practice" * standings["practice"] + ", played without the sandbox" * (
        not standings["confined_by"]
    )
    played = f"{standings['games_played']:,} of {standings['games']:,} games"
    status = f"{standings['status']}, {played}"
    if "ladder" in standings:
        status = ladder_status(standings)
        for line in ladder_lines(standings):
            say(line)
    say(f"{standings['tournament']}: {status}{marks}.")


def _print_head_to_head(division: Result) -> None:
    """A line at a time, as a large field has a million cells."""
    index = {row["bot"]: number for number, row in enumerate(division["rows"])}
    for row in division["rows"]:
        for reference in row.get("against", ()):  # a gauntlet's references have no rows
            index.setdefault(reference["bot"], len(index))
    shares = [array("d", [nan]) * len(index) for _ in index]
    for pair in division["head_to_head"]:
        if pair["bot"] in index and pair["opponent"] in index:
            one, other = index[pair["bot"]], index[pair["opponent"]]
            shares[one][other], shares[other][one] = pair["share"], 1 - pair["share"]
    labels = [escape_controls(f"{number + 1}. {bot}") for bot, number in index.items()]
    width = max(map(cell_len, ["Share against", *labels]))

    def line(label: str, cells: Iterable[str]) -> None:
        say(set_cell_size(label, width) + "".join(f"{cell:>7}" for cell in cells))

    line("Share against", map(str, range(1, len(index) + 1)))
    for label, row in zip(labels, shares, strict=True):
        line(label, ("" if isnan(share) else f"{share:.2f}" for share in row))
    say()


def print_season(season: Result) -> None:
    def cell(result: Result | None) -> str:
        if result is None or result["status"] != "ranked":
            return result["status"] if result else "-"
        return f"{result['points']:.2f}" if result["counted"] else f"({result['points']:.2f})"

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
    say(f"Each tournament gives a bot its overall points there, and none if it was absent.{best}")
    say(
        "The range adds up the ends of its 95% intervals: where two overlap, luck may have decided the order."
    )
    if season["disqualified"]:
        say(f"Disqualified: {', '.join(season['disqualified'])}.")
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
    if len(duel["divisions"]) > 1:
        rows = [(_title(division), f"{division['share']:.3f}") for division in duel["divisions"]]
        print_table(("Division", f">Share of {first}"), rows)
    if duel["winner"]:
        say(f"{duel['winner']} is better than {second if duel['winner'] == first else first}.")
    elif duel["verdict"] == "level":
        say(f"{first} and {second} are level: any edge is below {duel['margin']:g}.")
    else:
        say("Undecided at the cap. Raise --max-deals, or --margin.")
    interval = f"95% interval {duel['low']:+.3f} to {duel['high']:+.3f}"
    say(f"{first} took a share of {duel['share']:.3f}: an edge of {duel['edge']:+.3f} over 0.5 ({interval}).")
    deals = counted(duel["deals"], "deal") + " in each division" * (len(duel["divisions"]) > 1)
    early = " A duel stops as soon as the interval clears 0." * bool(duel["winner"])
    say(f"It took {duel['games']:,} games, from {deals}.{early}")
    for bot, count, example in zip(duel["bots"], duel["faults"], duel["first_faults"], strict=True):
        if count:
            say(f"{bot} had {counted(count, 'fault')}. The first: {example}")
