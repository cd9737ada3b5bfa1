"""What a bot's page shows, gathered from the standings and the survey."""

from collections import defaultdict
from dataclasses import dataclass

from arena.reports.standings import Standings
from arena.roster.source import MAIN, Source
from arena.scoring import Meeting

_MOST_SOURCE_BYTES = 500_000  # shown for each bot, which may hold 50 MB of data


@dataclass(frozen=True)
class SourceFile:
    path: str
    size: int
    text: str | None  # None if it is not text, or too long to show


def meetings(standings: Standings) -> dict[int, dict[int, dict[str, Meeting]]]:
    """By bot, opponent and card game, over all divisions. The key "" is for all card games together."""
    met: dict[int, dict[int, dict[str, Meeting]]] = defaultdict(lambda: defaultdict(dict))
    for division, score in standings.divisions:
        for (bot, other), new in score.head_to_head.items():
            by_game = met[bot][other]
            for game in ("", division.game):
                by_game[game] = _together(by_game[game], new) if game in by_game else new
    return met


def source_files(source: Source, main: str) -> list[SourceFile]:
    """The main module first, under its author's name for it, and then the rest of the code."""
    files, room = [], _MOST_SOURCE_BYTES
    for path in sorted(source.files, key=lambda path: (path != MAIN, not path.endswith(".py"), path)):
        data = source.files[path]
        text = data.decode("utf-8-sig", "replace") if len(data) <= room and b"\0" not in data else None
        room -= 0 if text is None else len(data)
        files.append(SourceFile(main if path == MAIN else path, len(data), text))
    return files


def _together(one: Meeting, other: Meeting) -> Meeting:
    games = one.games + other.games
    return Meeting(games, (one.games * one.share + other.games * other.share) / games)
