"""One author's zip: a page that opens with no install, and the files behind it.

Of other bots it holds only what was seen at the table: their names and their moves.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from arena.analysis.profiles import Profile
from arena.analysis.review.costs import review_entrant
from arena.engine.registry import has_rules
from arena.errors import UsageError
from arena.results.exports import export_game, export_record
from arena.results.logs import log_lines
from arena.results.standings import Standings
from arena.results.writing import replacing
from arena.site.bot_page import PublishedGame
from arena.site.options import SiteOptions
from arena.site.paths import slugs
from arena.site.render import inlined, render
from arena.site.review_page import review_section
from arena.site.showcase import wishes
from arena.site.tournament import without_fault_messages
from arena.site.viewer import standalone_page
from arena.sources.names import file_safe_name
from arena.store.database import Database
from arena.store.games import read_records
from arena.store.tables import Entrant
from arena.store.words import read_words
from arena.text import escape_controls

_MARK = b"Card Arena feedback"  # a zip's comment, by which we know that it may be replaced


def zip_path(folder: Path, bot: str) -> Path:
    """Raises UsageError if a file of someone else's is there, such as the entry itself."""
    try:
        name = bot if file_safe_name(bot) == bot else slugs([bot])[0]
    except UsageError:
        name = slugs([bot])[0]
    path = folder / f"{name}.zip"
    if path.exists() and not _is_ours(path):
        raise UsageError(
            f"{path} is in the way, and is not earlier feedback. Name another folder with --out."
        )
    return path


def _is_ours(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return archive.comment == _MARK
    except (BadZipFile, OSError):
        return False


@dataclass(frozen=True)
class Feedback:
    """What the zips of one tournament have in common."""

    database: Database
    standings: Standings
    profiles: Sequence[Profile]
    replays: int  # the most in a zip, beyond those that its review links to
    review: int  # the games of each card game to review
    workers: int

    def write(self, path: Path, grade: dict[str, Any], entrant: Entrant | None) -> None:
        """`grade` is the author's row of the gradebook. One who handed in nothing has no entrant."""
        with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as archive:
            archive.comment = _MARK
            page = self._add_play(archive, entrant) if entrant else {}
            archive.writestr("standing.json", json.dumps(grade, indent=2) + "\n")
            archive.writestr("index.html", self._page(grade, page))

    def _add_play(self, archive: ZipFile, entrant: Entrant) -> dict[str, Any]:
        """Returns what the page says of it."""
        database, tournament = self.database, self.standings.tournament
        log = escape_controls("\n".join(log_lines(database, tournament, entrant, None)))
        archive.writestr("log.txt", log + "\n")
        games = {}
        with archive.open("games.jsonl", "w", force_zip64=True) as file:
            for game, record in self._games(entrant):
                file.write(json.dumps(record).encode() + b"\n")
                games[game.id] = game

        review = None
        if self.review and games:
            review = review_entrant(database, tournament, entrant, games=self.review, workers=self.workers)
            archive.writestr("review.json", json.dumps(review, indent=2) + "\n")
        profile = self.profiles[entrant.number]
        wished = (
            wishes(self.standings, profile, entrant.number)
            if entrant.number in self.standings.rows_of
            else ()
        )
        chosen = islice(dict.fromkeys(chain((each.id for each in wished), games)), self.replays)
        worst = [row["id"] for row in review["worst"]] if review else []
        shown = [games[id] for id in sorted({*chosen, *worst})]
        for game in shown:
            archive.writestr(f"replays/{game.id}.html", self._replay(entrant, game))
        return {
            "entrant": entrant,
            "profile": profile,
            "rows": self.standings.rows_of.get(entrant.number, []),
            "log": log if len(log) < 200_000 else None,
            "games": len(games),
            "shown": {game.id: game for game in shown},
            "review": review and review_section(review, watch=_watch),
        }

    def _games(self, entrant: Entrant) -> Iterator[tuple[PublishedGame, dict[str, Any]]]:
        tournament = self.standings.tournament
        for division in tournament.divisions:
            if has_rules(division.game, division.rules_version):
                for stored, _ in read_records(self.database, tournament, division.game_ids, entrant.number):
                    seat = stored.fixture.seats.index(entrant.number)
                    record = without_fault_messages(export_record(stored, tournament, division), [seat])
                    yield PublishedGame.of(record, division, seat), record

    def _replay(self, entrant: Entrant, game: PublishedGame) -> str:
        tournament = self.standings.tournament
        record = without_fault_messages(export_game(self.database, tournament, game.id), [game.seat])
        words = read_words(self.database, tournament, entrant, game.id)
        return standalone_page(record, notes=words, seat=game.seat, messages=[game.seat])

    def _page(self, grade: dict[str, Any], play: dict[str, Any]) -> str:
        return render(
            "feedback.html",
            root="",
            options=SiteOptions(),
            styles=inlined("site.css", "tables.css"),
            tournament=self.standings.tournament,
            standings=self.standings,
            grade=grade,
            **play,
        )


def _watch(row: Mapping[str, Any]) -> str:
    return f"replays/{row['id']}.html#before={row['at']}&seat={row['seat']}"
