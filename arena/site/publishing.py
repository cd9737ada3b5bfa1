"""Writing the whole site."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec
from sqlalchemy.orm.attributes import set_committed_value

from arena.engine.registry import require_rules
from arena.errors import ArenaError, UsageError
from arena.files import resource
from arena.formats.registry import kind_of
from arena.observer import Note
from arena.results.exports import export_game
from arena.results.privacy import Privacy, private_words
from arena.results.season import Summary
from arena.site.across import Listed, shared_files
from arena.site.choices import SiteChoices, SiteOptions, apply_choices, shown_tournaments, site_options
from arena.site.folder import Draft, check_folder, drafting, is_site
from arena.site.ladder import pages_of
from arena.site.notice import rules_to_enter
from arena.site.paths import slugs
from arena.site.play_page import playable_games
from arena.site.runtime import COPY, find_runtime, runtime_folder
from arena.site.tournament import without_rules
from arena.store.database import Database, reading, writing
from arena.store.games import count_games
from arena.store.ladder import standings_revision
from arena.store.sites import known_sites, read_site, save_site
from arena.store.tables import Tournament
from arena.store.tournaments import all_tournaments, find_tournament
from arena.text import counted, listed

_AS_REMEMBERED = SiteChoices()


@dataclass(frozen=True)
class Extras:
    """What `arena publish` takes beyond the names and the `SiteChoices`."""

    everything: bool = False  # bring back all that were withdrawn
    private: Sequence[str] = ()  # tournaments to make so
    public: Sequence[str] = ()
    games: Sequence[tuple[str | None, int]] = ()  # each a tournament's name, and an id
    sources: bool = False
    logs: bool = False


_NOTHING_MORE = Extras()


@dataclass(frozen=True)
class Published:
    page: Path  # to open
    tournaments: list[str]
    removed: list[str]  # tournaments that the site held until now
    withdrawn: list[str]
    notes: list[str]  # for the organiser: what was removed, and what is kept off


def publish(
    db: Path,
    names: Sequence[str],
    site: Path,
    *,
    front: str | None = None,
    choices: SiteChoices = _AS_REMEMBERED,
    extras: Extras = _NOTHING_MORE,
) -> Published:
    """Write the site as it was left, but for the choices given. Naming tournaments withdraws the others.

    `front` is the tournament that has just been played: its page is the one to open.
    """
    check_folder(site, db)
    with reading(db) as database:
        _Edition(database, site, names, choices, extras, front)  # so that a mistake changes nothing on disk
    try:
        # Read only once the site is ours, so that the last to publish has the latest results.
        with drafting(site) as draft:
            with reading(db) as database:
                edition = _Edition(database, site, names, choices, extras, front)
                published = edition.write(draft)
            draft.install()
            edition.remember(db)
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}"
        raise ArenaError(f"The site {site} could not be written, and is as it was. {cause}.") from error
    return published


def refresh_sites(db: Path, note: Note, but: Path | None = None) -> None:
    """Write again every site of this database, after a name or a tournament was taken off it."""
    with reading(db) as database:
        folders = [db.parent / folder for folder in known_sites(database)]
    for site in folders:
        if is_site(site) and not (but and site.resolve() == but.resolve()):
            try:
                for text in publish(db, (), site).notes:
                    note(text)
                note(f"Wrote the site {site} again.")
            except ArenaError as error:
                note(f"{site} is out of date: {error}")


class _Edition:
    """What the site is about to hold."""

    def __init__(
        self,
        database: Database,
        site: Path,
        names: Sequence[str],
        choices: SiteChoices,
        extras: Extras,
        front: str | None,
    ) -> None:
        self._database, self._site, self._front = database, site, front
        self._notes: list[str] = []
        self._memory = memory = read_site(database, site)
        self._all = all_tournaments(database)

        named, private, public = (self._ids(each) for each in (names, extras.private, extras.public))
        if both := (named | public) & (private | (self._ids(choices.withdraw) if names else set())):
            name = next(each.name for each in self._all if each.id in both)
            raise UsageError(f"{name!r} cannot be both shown and kept off the site.")
        self._privacy = dict.fromkeys(private, True) | dict.fromkeys(public, False)
        for tournament in self._all:
            # This connection only reads. `remember` stores it, once the site is written.
            set_committed_value(tournament, "private", self._privacy.get(tournament.id, tournament.private))
            if tournament.id in named | public or extras.everything:
                memory.listing(tournament).withdrawn = False
            elif named and not tournament.private:
                memory.listing(tournament).withdrawn = True
        apply_choices(database, memory, choices, self._notes.append if front else None)
        self._shown = shown_tournaments(database, memory, named)
        self._rules = rules_to_enter(self._shown)
        options = site_options(database, memory, sources=extras.sources, logs=extras.logs)
        self._options = replace(options, playable=playable_games(self._rules, options.runtime))
        for game in extras.games:
            self._name_game(*game)

    def _ids(self, names: Sequence[str]) -> set[int]:
        return {find_tournament(self._database, name).id for name in names}

    def _name_game(self, name: str | None, id: int) -> None:
        tournament = (
            self._shown[-1] if name is None and self._shown else find_tournament(self._database, name)
        )
        game = f"Game {id} of {tournament.name!r} cannot be published"
        if tournament.id not in [each.id for each in self._shown]:
            raise UsageError(f"{game}: the tournament is private or withdrawn.")
        if 0 < id <= tournament.games:
            division = tournament.division_of(id)
            require_rules(division.game, division.rules_version)
        privacy = Privacy(self._database, tournament)
        if not privacy.shows_games:
            raise UsageError(f"{game}: a gauntlet's deals stay secret, for late entries.")
        export_game(self._database, tournament, id)  # which explains an id that is not there
        if not privacy.may_show(id):
            raise UsageError(f"{game} until its deal has been played from every seat.")
        listing = self._memory.listing(tournament)
        listing.named = sorted({*listing.named, id})

    def write(self, draft: Draft) -> Published:
        names = [tournament.name for tournament in self._shown]
        folders = dict(zip(names, slugs(names), strict=True))
        entries = [self._write_tournament(draft, each, folders[each.name]) for each in self._shown]
        for path, content in shared_files(entries, self._rules, self._options, draft):
            draft.write(path, content)
        self._copy_runtime(draft)
        for tournament in self._all:
            if tournament.name not in folders or tournament.private:  # so that nothing carries over
                listing = self._memory.listing(tournament)
                listing.replays, listing.named = [], []

        known = {slugs([each.name])[0]: each.name for each in self._all}
        removed = [
            known.get(folder, folder) for folder in draft.earlier.stamps if folder not in folders.values()
        ]
        withdrawn = [e.name for e in self._all if self._memory.listing(e).withdrawn and not e.private]
        draft.shows([what for what in ("sources", "logs") if getattr(self._options, what)])
        self._notes += self._changes(draft, removed, withdrawn)
        page = self._site / folders.get(self._front or "", "") / "index.html"
        return Published(page, names, removed, withdrawn, self._notes)

    def _copy_runtime(self, draft: Draft) -> None:
        if not (self._options.playable and (folder := runtime_folder(self._options.runtime))):
            return
        try:
            files = find_runtime(folder, self._site)
        except UsageError as error:  # which must not hold back the results
            self._notes.append(f"The playground will not start. {error}")
            return
        for name, file in files.items():
            draft.write(f"{COPY}/{name}", file.read_bytes())

    def _write_tournament(self, draft: Draft, tournament: Tournament, folder: str) -> Listed:
        listing = self._memory.listing(tournament)
        earlier = {*listing.replays, *_replays(draft.earlier.files, folder)}
        made_from = stamp(self._database, tournament, self._options, listing.named)
        never_ends = kind_of(tournament).never_ends
        if not draft.reuse(folder, made_from if tournament.finished_at or never_ends else ""):
            pages = pages_of(self._database, tournament, self._options, earlier=earlier, named=listing.named)
            for path, content in pages.files():
                draft.write(f"{folder}/{path}", content)
        published = _replays(draft.files, folder)
        if missing := without_rules(tournament):
            self._notes.append(
                f"{tournament.name} has no replays of {listed(missing)}: its rules are not installed."
            )
            published |= earlier  # they come back with the rules
        elif gone := len(earlier - published):
            self._notes.append(
                f"Removed {counted(gone, 'replay')} of {tournament.name}, to keep within the cap."
            )
        listing.replays = sorted(published)
        return Listed(
            tournament, folder, msgspec.json.decode(draft.read(f"{folder}/standings.json"), type=Summary)
        )

    def _changes(self, draft: Draft, removed: list[str], withdrawn: list[str]) -> Iterator[str]:
        if removed:
            yield f"Removed from the site: {listed(removed, 20)}."
        for what in draft.earlier.shows:
            if not getattr(self._options, what):
                yield f"Removed the bots' {what} from the site: only `arena publish --{what}` shows them."
        if withdrawn:
            yield f"Withdrawn: {listed(withdrawn)}. `arena publish --all` brings back what is withdrawn."

    def remember(self, db: Path) -> None:
        if not (self._memory.changes() or self._privacy or self._memory.is_new):
            return
        try:
            with writing(db) as database, database.transaction():
                save_site(database, self._memory)
                for tournament in all_tournaments(database):
                    tournament.private = self._privacy.get(tournament.id, tournament.private)
        except ArenaError as error:
            if self._privacy:
                raise ArenaError(
                    f"The site is written, but what is private has not changed: {error}"
                ) from None
            self._notes.append(f"The site is written, but its choices will not be remembered: {error}")


def _replays(paths: Iterable[str], folder: str) -> set[int]:
    pattern = re.compile(rf"{re.escape(folder)}/games/(\d{{1,18}})\.html")
    return {int(match[1]) for path in paths if (match := pattern.fullmatch(path))}


def stamp(database: Database, tournament: Tournament, options: SiteOptions, named: Sequence[int] = ()) -> str:
    """A hash of all that a tournament's pages are made from. Its stored games never change."""
    rows = [row.model_dump(mode="json") for row in (tournament, *tournament.entrants, *tournament.divisions)]
    made_from = [_program_hash(), repr(options), count_games(database, tournament), rows, named]
    made_from += [
        private_words(database),
        without_rules(tournament),
        standings_revision(database, tournament.name),
    ]
    return sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()


@cache
def _program_hash() -> str:
    package = Path(__file__).parents[1]
    files = [path for kind in ("py", "html", "css", "md") for path in package.rglob(f"*.{kind}")]
    files += resource("templates").rglob("*.html")
    return sha256(b"".join(sorted({sha256(file.read_bytes()).digest() for file in files}))).hexdigest()
