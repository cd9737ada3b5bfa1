"""What a bot's page shows, gathered from the standings and the survey."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

from arena.engine.record import Exported
from arena.results.standings import Standings
from arena.scoring import Meeting
from arena.sources.source import MAIN, Source
from arena.store.tables import Division

_MOST_SOURCE_BYTES = 500_000  # shown for each bot, which may hold 50 MB of data


@dataclass(frozen=True)
class SourceFile:
    path: str
    size: int
    text: str | None  # None if it is not text, or too long to show


class PublishedGame(NamedTuple):
    """One bot's part in a game that has a replay."""

    id: int
    division: Division
    seat: int
    place: int
    score: int
    faulted: bool
    rivals: list[str]

    @classmethod
    def of(cls, record: Exported, division: Division, seat: int) -> Self:
        faulted = any(fault["seat"] == seat for fault in record["faults"])
        rivals = [name for other, name in enumerate(record["seats"]) if name and other != seat]
        return cls(
            record["id"], division, seat, record["places"][seat], record["scores"][seat], faulted, rivals
        )


def meetings(standings: Standings, bot: int) -> dict[int, dict[str, Meeting]]:
    """By opponent and card game, over all divisions. The key "" is for all card games together."""
    met: dict[int, dict[str, Meeting]] = defaultdict(dict)
    for division, score in standings.divisions:
        for row in score.rows:
            if new := score.head_to_head.get((bot, row.bot)):
                by_game = met[row.bot]
                for game in ("", division.game):
                    by_game[game] = _together(by_game[game], new) if game in by_game else new
    return dict(met)


def source_files(source: Source, main: str, redact: Callable[[str], str]) -> list[SourceFile]:
    """The main module first, under its author's name for it, and then the rest of the code."""
    files, room = [], _MOST_SOURCE_BYTES
    for path in sorted(source.files, key=lambda path: (path != MAIN, not path.endswith(".py"), path)):
        data = source.files[path]
        text = (
            redact(data.decode("utf-8-sig", "replace")) if len(data) <= room and b"\0" not in data else None
        )
        room -= 0 if text is None else len(data)
        files.append(SourceFile(redact(main if path == MAIN else path), len(data), text))
    return files


def _together(one: Meeting, other: Meeting) -> Meeting:
    games = one.games + other.games
    return Meeting(games, (one.games * one.share + other.games * other.share) / games)
