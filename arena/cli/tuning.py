"""The result of `arena tune`, in the terminal."""

from typing import Any

from arena.cli.terminal import print_table, say
from arena.text import counted


def print_tuning(result: dict[str, Any]) -> None:
    bot, out, duel = result["bot"], result["out"], result["duel"]
    rows = [
        (it["name"], f"{it['low']} to {it['high']}", str(it["was"]), str(it["value"]))
        for it in result["constants"]
    ]
    print_table(("Constant", ">Range", ">Was", ">Tuned"), rows)
    tried = f"{counted(result['candidates'], 'candidate')}, over {counted(result['games'], 'game')}"
    say(f"{out} has the best of {tried}.")
    if result["faulted"]:
        say(f"{result['faulted']:,} of them faulted, as in {result['first_fault']}")
    if not result["mattered"]:
        say("No value changed the result of any deal. Does the bot use these constants in these games?")
    for it in result["constants"]:
        width = it["high"] - it["low"]
        if (
            result["verdict"] == "better"
            and min(it["value"] - it["low"], it["high"] - it["value"]) < width / 50
        ):
            say(f"{it['name']} is at the end of its range, so a wider one may gain more.")
    say(_verdict(result["verdict"], out, bot, duel))
    if duel:
        interval = f"95% interval {duel['low']:+.3f} to {duel['high']:+.3f}"
        say(
            f"In {counted(duel['games'], 'game')} on fresh deals it took a share of {duel['share']:.3f}:"
            f" an edge of {duel['edge']:+.3f} over 0.5 ({interval})."
        )
        if duel["faults"][0]:
            say(f"It had {counted(duel['faults'][0], 'fault')}. The first: {duel['first_faults'][0]}")


def _verdict(verdict: str, out: str, bot: str, duel: dict[str, Any] | None) -> str:
    if verdict == "better":
        return f"{out} is better than {bot}."
    if verdict == "worse":
        return f"{out} is worse than {bot}. Keep the original."
    if duel and verdict == "level":
        return f"{out} is no better than {bot}: any edge is below {duel['margin']:g}."
    found = f"has not been shown to be better than {bot}" if duel else f"has not been tried against {bot}"
    return f"{out} {found}. `arena duel` can play on until that is clear."
