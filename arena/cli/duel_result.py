"""A duel's result, for the terminal."""

from textwrap import indent
from typing import Any

from arena.cli.terminal import print_table, say
from arena.engine.registry import game_title
from arena.text import counted


def print_duel(duel: dict[str, Any]) -> None:
    first, second = duel["bots"]
    for bot, output, faults in zip(duel["bots"], duel["output"], duel["faults"], strict=True):
        if output and not faults:
            say(f"Some of what {bot} printed:\n{indent(output, '    ')}\n")
    if len(duel["divisions"]) > 1:
        rows = [
            (f"{game_title(d['game'])} for {d['players']}", f"{d['share']:.3f}") for d in duel["divisions"]
        ]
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
