"""An author's zip: a page that opens with no install, and the files behind it.

Of other bots it holds only what was seen at the table: their names and their moves.
"""

import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from arena.analysis.review.costs import review_entrant
from arena.analysis.review.worst import commands
from arena.engine.record import Fault
from arena.engine.registry import has_rules
from arena.errors import ArenaError
from arena.referee.sitting import WorkerContext
from arena.results.exports import export_game, export_record
from arena.results.logs import log_lines
from arena.results.privacy import game_for
from arena.results.writing import replacing
from arena.scoring import Row
from arena.site.bot_page import PublishedGame
from arena.site.choices import SiteOptions
from arena.site.render import inlined, render
from arena.site.review_page import review_section
from arena.site.viewer import standalone_page
from arena.store.database import Database, reading
from arena.store.games import read_faults, read_records
from arena.store.tables import Entrant, Tournament
from arena.store.tournaments import find_tournament
from arena.store.words import read_words
from arena.text import escape_controls

MARK = b"Card Arena feedback"  # a zip's comment, by which we know that it may be replaced

_GAMES_FILE = "games.jsonl"
_LOG_HINT = "\nTo see what it printed"  # a log's last line, whose command needs the organiser's database


class Recipient(NamedTuple):
    path: Path
    grade: dict[str, Any]  # their row of the gradebook
    ranked: int  # how many bots their overall table has
    rule: str | None  # how its points are made, unless it is a gauntlet's


@dataclass
class BotFeedback:
    """A worker's task: the zips of the people behind one bot, which differ only in their standing."""

    db: Path
    tournament: str
    bot: int | None  # its entrant's number, or None for all who had no bot in the tournament
    replays: int  # the most in a zip, beyond those that its review links to
    review: int  # the games of each card game to review
    recipients: list[Recipient] = field(default_factory=list)
    rows: list[tuple[str, Row]] = field(default_factory=list)  # each with its division's title
    wished: list[int] = field(default_factory=list)  # the games that most deserve a replay

    hashes = ()

    def __str__(self) -> str:
        return f"the feedback for {self.recipients[0].grade['bot']}"

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> Exception | None:
        """Return what stopped it, such as a full disk, which another attempt would only meet again."""
        try:
            self.write(workers=1)
        except ArenaError as error:
            return ArenaError(str(error))
        except OSError as error:
            return error
        return None

    def write(self, workers: int) -> None:
        with reading(self.db) as database, tempfile.TemporaryFile() as shared:
            tournament = find_tournament(database, self.tournament)
            with ZipFile(shared, "w", ZIP_DEFLATED) as archive:
                archive.comment, play = MARK, {}
                if self.bot is not None:
                    play = self._add_play(
                        archive, _Play(database, tournament, tournament.entrants[self.bot]), workers
                    )
            for path, grade, ranked, rule in self.recipients:
                with replacing(path) as draft, draft.open("w+b") as file:
                    shared.seek(0)
                    shutil.copyfileobj(shared, file)
                    with ZipFile(file, "a", ZIP_DEFLATED) as archive:
                        archive.writestr("standing.json", json.dumps(grade, indent=2) + "\n")
                        page = _page(tournament, grade=grade, ranked=ranked, rule=rule, **play)
                        archive.writestr("index.html", page)

    def _add_play(self, archive: ZipFile, play: "_Play", workers: int) -> dict[str, Any]:
        """Add its log, games, review and replays, and return what the page says of them."""
        log = play.log()
        archive.writestr("log.txt", log + "\n")
        games = {}
        with archive.open(_GAMES_FILE, "w", force_zip64=True) as file:
            for game, record in play.games():
                file.write(msgspec.json.encode(record) + b"\n")
                games[game.id] = game

        review = play.review(self.review, workers) if self.review and games else None
        if review:
            archive.writestr("review.json", json.dumps(review, indent=2) + "\n")
        chosen = islice((id for id in dict.fromkeys(chain(self.wished, games)) if id in games), self.replays)
        worst = [row["id"] for row in review["worst"]] if review else []
        shown = [games[id] for id in sorted({*chosen, *worst})]
        for game in shown:
            archive.writestr(f"replays/{game.id}.html", play.replay(game))
        return {
            "entrant": play.entrant,
            "faults": play.faults(),
            "rows": self.rows,
            "log": log if len(log) < 200_000 else None,
            "games": len(games),
            "shown": {game.id: game for game in shown},
            "review": review and review_section(review, watch=_watch),
        }


class _Play(NamedTuple):
    """Reads one bot's part in a tournament, as its author may see it."""

    database: Database
    tournament: Tournament
    entrant: Entrant

    def log(self) -> str:
        lines = log_lines(self.database, self.tournament, self.entrant, None)
        return escape_controls("\n".join(line for line in lines if not line.startswith(_LOG_HINT)))

    def faults(self) -> list[tuple[str, list[tuple[int, Fault]]]]:
        """Read every fault with its game's id, by kind, the commonest first."""
        kinds = defaultdict(list)
        for game, bot, fault in read_faults(self.database, self.tournament):
            if bot == self.entrant.number:
                kinds[fault.kind].append((game, fault))
        return sorted(kinds.items(), key=lambda item: -len(item[1]))

    def games(self) -> Iterator[tuple[PublishedGame, dict[str, Any]]]:
        database, tournament, entrant = self
        for division in tournament.divisions:
            if has_rules(division.game, division.rules_version):
                for stored, _ in read_records(database, tournament, division.game_ids, entrant.number):
                    seat = stored.fixture.seats.index(entrant.number)
                    record = game_for(export_record(stored, tournament, division), [seat])
                    yield PublishedGame.of(record, division, seat), record

    def review(self, games: int, workers: int) -> dict[str, Any]:
        """Review it, with commands that read the zip's own games."""
        review = review_entrant(self.database, self.tournament, self.entrant, games=games, workers=workers)
        for row in review["worst"]:
            row |= commands(row, "bot.py", "--from", _GAMES_FILE)
        return review

    def replay(self, game: PublishedGame) -> str:
        record = game_for(export_game(self.database, self.tournament, game.id), [game.seat])
        words = read_words(self.database, self.tournament, self.entrant, game.id)
        return standalone_page(record, notes=words, seat=game.seat, messages=[game.seat])


def _page(tournament: Tournament, **shown: Any) -> str:
    styles = inlined("site.css", "tables.css")
    return render(
        "feedback.html", root="", options=SiteOptions(), styles=styles, tournament=tournament, **shown
    )


def _watch(row: Mapping[str, Any]) -> str:
    return f"replays/{row['id']}.html#before={row['at']}&seat={row['seat']}"
