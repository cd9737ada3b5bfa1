"""Printing a match that a server has played."""

import shlex
from textwrap import indent
from typing import Any

from arena.cli.terminal import print_table, say
from arena.engine.registry import game_title
from arena.text import counted


def print_match(duel: dict[str, Any]) -> None:
    """Print what `run_duel` returns for a match."""
    (own, rival), faults, output = duel["bots"], duel["faults"], duel["output"][0]
    if output:
        say(f"Some of what {own} printed:\n{indent(output, '    ')}\n")
    if len(duel["divisions"]) > 1:
        rows = [
            (f"{game_title(it['game'])} for {it['players']}", f"{it['share']:.3f}")
            for it in duel["divisions"]
        ]
        print_table(("Division", f">Share of {own}"), rows)
    verdict = "ahead of" if duel["low"] > 0 else "behind" if duel["high"] < 0 else "too close to call against"
    interval = f"95% interval {0.5 + duel['low']:.3f} to {0.5 + duel['high']:.3f}"
    say(f"{own} is {verdict} {rival}: a share of {duel['share']:.3f} ({interval}).")
    say(f"It took {counted(duel['games'], 'game')}{', and then time ran out' * duel['cut_short']}.")
    if change := duel["change"]:
        gain = f"{change['gain']:+.3f} (95% interval {change['low']:+.3f} to {change['high']:+.3f})"
        say(f"Since match {change['since']}, on the same deals: {gain}.")
        if not change["same_rival"]:
            say("The rival has a new version since then.")
    if faults[1]:
        say(f"{rival} had {counted(faults[1], 'fault')}.")
    if faults[0]:
        say(f"{own} had {counted(faults[0], 'fault')}. The first: {duel['first_faults'][0]}")
        if traceback := duel["tracebacks"][0]:
            say(indent(traceback.rstrip(), "    "))
    say(f"To play the same deals again, give --seed {shlex.quote(duel['seed'])}")
