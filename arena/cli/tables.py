"""Plans, standings and duels, for the terminal."""

from collections.abc import Iterator
from typing import Any

from arena.cli.terminal import note, print_table, say
from arena.engine.registry import GAMES
from arena.text import counted

Result = dict[str, Any]


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


def _title(division: Result) -> str:
    return f"{GAMES[division['game']].title} for {division['players']}"


def print_plan(plan: Result, stderr: bool) -> None:
    counts = ("bots", "rounds", "tables", "deals", "games")
    rows = [(_title(d), d["design"], *(f"{d[count]:,}" for count in counts)) for d in plan["divisions"]]
    print_table(("Division", "Design", *(f">{count.title()}" for count in counts)), rows, stderr=stderr)
    megabytes = plan["bytes"] / 1e6
    disk = f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 0.1):.1f} MB"
    cost = f"estimated time {duration(plan['seconds'])}, disk {disk}"
    (note if stderr else say)(f"{len(plan['bots'])} bots, {plan['games']:,} games: {cost}.")


def _ranked(rows: list[Result]) -> Iterator[tuple[Result, str]]:
    """Each row with its rank, marked if it cannot be told from the row above."""
    for above, row in zip([None, *rows], rows, strict=False):
        yield row, f"{'≈ ' if above and above['bot'] in row['close_to'] else ''}{row['rank']}"


def print_standings(standings: Result, head_to_head: bool = False) -> None:
    for division in standings["divisions"]:
        rows = [
            (
                *(rank, row["bot"]),
                "benched" if row["benched"] else "-" if row["rating"] is None else f"{row['rating']:.0f}",
                "" if row["rating"] is None else f"{row['low']:.0f} to {row['high']:.0f}",
                *(f"{row['points']:.3f}", f"{row['games']:,}", f"{row['wins']:,.1f}", f"{row['faults']:,}"),
            )
            for row, rank in _ranked(division["rows"])
        ]
        headers = (">Rank", "Bot", ">Rating", ">95% interval", ">Points", ">Games", ">Wins", ">Faults")
        print_table(headers, rows, f"{_title(division)} ({division['design']})")
        if head_to_head:
            _print_head_to_head(division)

    by_game = {f"Overall in {GAMES[game].title}": rows for game, rows in standings["overall_by_game"].items()}
    for title, overall in ({"Overall": standings["overall"]} | by_game).items():
        if overall:
            cells = [
                (rank, row["bot"], f"{row['points']:.2f}", f"{row['low']:.2f} to {row['high']:.2f}")
                for row, rank in _ranked(overall)
            ]
            print_table((">Rank", "Bot", ">Points", ">95% interval"), cells, title)
    say("Overall points are the fraction of the field that a bot out-rates, averaged over the divisions.")
    say("≈ marks a bot that cannot be told apart from the one above it.")
    for bot in standings["excluded"]:
        say(f"Left out: {bot['bot']}, as {bot['reason']}")
    if faulty := sorted({row["bot"] for d in standings["divisions"] for row in d["rows"] if row["faults"]}):
        say(f"`arena logs BOT` explains the faults of {', '.join(faulty)}.")
    marks = ", practice" * standings["practice"] + ", played without the sandbox" * (not standings["sandbox"])
    played = f"{standings['games_played']:,} of {standings['games']:,} games"
    say(f"{standings['tournament']}: {standings['status']}, {played}{marks}.")


def _print_head_to_head(division: Result) -> None:
    shares = {}
    for pair in division["head_to_head"]:
        shares[pair["bot"], pair["opponent"]] = f"{pair['share']:.2f}"
        shares[pair["opponent"], pair["bot"]] = f"{1 - pair['share']:.2f}"
    bots = [row["bot"] for row in division["rows"]]
    rows = [
        (f"{n}. {bot}", *(shares.get((bot, other), "") for other in bots)) for n, bot in enumerate(bots, 1)
    ]
    print_table(("Share against", *(f">{n}" for n in range(1, len(bots) + 1))), rows)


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
