"""Each author's zip: a page that opens with no install, and the files behind it.

Of other bots it holds only what was seen at the table: their names and their moves.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from arena.analysis.profiles import Profile, read_profiles
from arena.analysis.review.costs import review_entrant
from arena.engine.registry import has_rules
from arena.errors import UsageError, suggest
from arena.formats.registry import kind_of
from arena.observer import Observer
from arena.results.exports import export_game, export_record
from arena.results.gradebook import Graded, grades_of
from arena.results.logs import log_lines
from arena.results.privacy import Privacy, game_for
from arena.results.standings import Standings, load_standings
from arena.results.writing import replacing
from arena.site.bot_page import PublishedGame
from arena.site.choices import SiteOptions
from arena.site.folder import check_private
from arena.site.paths import slugs
from arena.site.render import inlined, render
from arena.site.review_page import review_section
from arena.site.showcase import wishes
from arena.site.viewer import standalone_page
from arena.sources.house import HOUSE
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.names import file_safe_name, free_name, name_key, usable_name
from arena.store.database import Database, DatabasePath, writing
from arena.store.games import read_records
from arena.store.tables import Entrant, Tournament
from arena.store.tournaments import find_tournament
from arena.store.words import read_words
from arena.text import escape_controls

_MARK = b"Card Arena feedback"  # a zip's comment, by which we know that it may be replaced


def write_zips(
    db: DatabasePath,
    name: str | None,
    folder: Path,
    bots: list[str],
    replays: int,
    review: int,
    workers: int,
    observer: Observer,
) -> list[dict[str, Any]]:
    """Write the zips of those bots, or else of every author, and return what was written."""
    check_private(folder)
    if folder.resolve() == Path(BOTS_FOLDER).resolve():
        raise UsageError(f"Zips in {folder} would be taken for entries. Name another folder with --out.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"Feedback needs a folder, and {folder} is a file.")

    with writing(db) as database:
        tournament = find_tournament(database, name)
        if not (tournament.finished_at or kind_of(tournament).never_ends):
            raise UsageError(
                f"{tournament.name!r} is unfinished, so its deals are secret. `arena resume` it first."
            )
        database.sql.execute("BEGIN")  # one moment's results, whatever a ladder adds meanwhile
        standings = load_standings(database, tournament)
        grades = _chosen(grades_of(database, standings), bots)
        database.sql.execute("COMMIT")
        taken: set[str] = set()
        paths = [_zip_path(folder, free_name([_zip_name(each.row)], taken)) for each in grades]
        folder.mkdir(parents=True, exist_ok=True)
        _mark(database, tournament)

        privacy, profiles = Privacy(database, tournament), read_profiles(database, tournament)
        feedback = _Feedback(
            database, privacy, privacy.standings(standings), profiles, replays, review, workers
        )
        written = []
        for (grade, _, entrant), path in zip(grades, paths, strict=True):
            feedback.write(path, grade, entrant)
            written.append({"bot": grade["bot"], "file": str(path), "status": grade["status"]})
            observer.note(str(path) if grade["status"] == "ranked" else f"{path} ({grade['status']})")
    return written


def _chosen(grades: list[Graded], bots: list[str]) -> list[Graded]:
    names = {name_key(each.row["bot"]): each.row["bot"] for each in grades}
    for bot in bots:
        if name_key(bot) not in names:
            raise UsageError(f"There is no author called {bot!r}. {suggest(bot, list(names.values()))}")
    wanted = set(map(name_key, bots)) or names.keys() - set(HOUSE)
    if not wanted:
        raise UsageError("Only house bots played, and they have no authors. --bot names one all the same.")
    return [each for each in grades if name_key(each.row["bot"]) in wanted]


def _zip_name(grade: dict[str, Any]) -> str:
    """A team has a zip for each member, as each holds that member's own row of the gradebook."""
    member = grade["team"] and (grade["name"] or grade["id"])
    return usable_name(f"{grade['bot'][:24]} - {member}") if member else grade["bot"]


def _mark(database: Database, tournament: Tournament) -> None:
    """Record that feedback has gone out. This comes first, so that no crash can leave a zip unrecorded."""
    if not tournament.feedback_at:
        with database.transaction():
            tournament.feedback_at = datetime.now(UTC)


def _zip_path(folder: Path, bot: str) -> Path:
    """Name a bot's zip. Raise UsageError if another file is there, such as the entry itself."""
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
class _Feedback:
    """What the zips of one tournament have in common."""

    database: Database
    privacy: Privacy
    standings: Standings  # as anybody may see them
    profiles: Sequence[Profile]
    replays: int  # the most in a zip, beyond those that its review links to
    review: int  # the games of each card game to review
    workers: int

    def write(self, path: Path, grade: dict[str, Any], entrant: Entrant | None) -> None:
        """Write a zip, given its author's row of the gradebook. One who sent nothing has no entrant."""
        # A reason may name a classmate.
        grade = grade | {"reason": grade["reason"] and self.privacy.text(grade["reason"])}
        with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as archive:
            archive.comment = _MARK
            page = self._add_play(archive, entrant) if entrant else {}
            archive.writestr("standing.json", json.dumps(grade, indent=2) + "\n")
            archive.writestr("index.html", self._page(grade, page))

    def _add_play(self, archive: ZipFile, entrant: Entrant) -> dict[str, Any]:
        """Add its log, games, review and replays, and return what the page says of them."""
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
                    record = game_for(export_record(stored, tournament, division), [seat])
                    yield PublishedGame.of(record, division, seat), record

    def _replay(self, entrant: Entrant, game: PublishedGame) -> str:
        tournament = self.standings.tournament
        record = game_for(export_game(self.database, tournament, game.id), [game.seat])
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
