"""How settling ended, in words, for the terminal and the site alike."""

from typing import Any

from arena.results.places import listed
from arena.text import counted


def settling_outcome(settling: dict[str, Any]) -> str:
    """From the `settling` of the standings' JSON, like `place_in_words`."""
    top = "first place" if settling["top"] == 1 else f"the top {settling['top']} places"
    games, stopped = counted(settling["games"], "more game"), settling["stopped"]
    if stopped is None:
        return f"Settling {top} is unfinished."
    if stopped == "settled":
        return f"Settling {top} took {games}."
    limit = f"its cap of {counted(settling['cap'], 'game')}" if stopped == "cap" else "its time limit"
    return f"Settling {top} stopped at {limit}, after {games}."


def place_in_words(place: dict[str, Any], margin: float) -> str:
    parts = []
    if place["open_with"]:
        parts.append(f"undecided against {listed(place['open_with'])}")
    if place["level_with"]:
        parts.append(f"level with {listed(place['level_with'])}, within the margin of {margin:g}")
    return "; ".join(parts) or "clear"
