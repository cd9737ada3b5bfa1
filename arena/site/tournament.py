"""The files of one tournament."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from operator import methodcaller
from typing import Any, Self

from arena.analysis.profiles import Profile, naming_damage, read_profiles, sampling_step
from arena.engine.registry import game_title, has_rules
from arena.formats.scores import RULES
from arena.results.exports import export_game
from arena.results.places import close_above, medals
from arena.results.privacy import Privacy
from arena.results.standings import Standings, load_standings
from arena.results.standings_json import standings_csv, standings_json
from arena.results.writing import BOM
from arena.scoring import OverallRow, Row
from arena.site import bot_page
from arena.site.choices import SiteOptions
from arena.site.figures import figure_panels
from arena.site.paths import Paths, season_page
from arena.site.render import render
from arena.site.showcase import NOTABLE_REPLAYS, choose_replays, notable_games
from arena.site.viewer import Replay
from arena.store.database import Database
from arena.store.sites import games_of_whole_deals
from arena.store.tables import Division, Entrant, Tournament
from arena.store.tournaments import read_source

# A path from the tournament's folder, and its text or the pieces of it.
File = tuple[str, str | Iterable[str]]


def without_rules(tournament: Tournament) -> list[str]:
    """The titles of its card games that cannot be replayed here, for want of their plugin or its version."""
    lacking = (each.game for each in tournament.divisions if not has_rules(each.game, each.rules_version))
    return [game_title(game) for game in dict.fromkeys(lacking)]


class Pages:
    """A tournament's pages, one at a time or all. Its games are read only for a page that needs them.

    A template in the folder named after its format takes the place of the usual one.
    """

    def __init__(
        self,
        database: Database,
        tournament: Tournament,
        options: SiteOptions,
        *,
        standings: Standings | None = None,
        earlier: Collection[int] = (),
        named: Collection[int] = (),
        **context: object,
    ) -> None:
        """`earlier` and `named` are games that were published before, and that the organiser asked for."""
        self._database, self._tournament, self._options = database, tournament, options
        self._earlier, self._named = earlier, named
        self.privacy = Privacy(database, tournament, options.logs)
        self.standings = standings = self.privacy.standings(standings or load_standings(database, tournament))
        self._out = {standings.names.index(name): name for name in standings.disqualified}
        self.paths = Paths({bot: standings.names[bot] for bot in (*standings.bots, *self._out)})
        tables: dict[int | str | None, Sequence[Row | OverallRow]] = {
            t.game: t.rows for t in (*standings.overall, *standings.by_game)
        }
        tables |= {division.id: score.rows for division, score in standings.divisions}
        self._shared = {
            "pages": self,
            "options": options,
            "tournament": tournament,
            "names": standings.names,
            "paths": self.paths,
            "standings": standings,
            "ranked": standings.bots,
            # These three are by table: a division's id, or an overall table's `game`.
            "rows": {key: {row.bot: row for row in rows} for key, rows in tables.items()},
            "close_above": {key: close_above(rows) for key, rows in tables.items()},
            "medals": {key: medals(rows, standings.detail.is_house) for key, rows in tables.items()},
            "rule": RULES.get(standings.ranked_by),
            "season_page": tournament.season and season_page(tournament.season),
            "privacy": self.privacy,
            "without_rules": without_rules(tournament),
            "figure_panels": figure_panels,
            **context,
        }

    @cached_property
    def profiles(self) -> Sequence[Profile]:
        return read_profiles(self._database, self._tournament)

    @cached_property
    def replays(self) -> Mapping[int, Division]:
        """The games that are published, in order."""
        if not self.privacy.shows_games:
            return {}
        public = {
            id: division
            for division in self._tournament.divisions
            if has_rules(division.game, division.rules_version)
            for id in games_of_whole_deals(self._database, self._tournament, division)
        }
        notable = [id for id in notable_games(self.standings, self.profiles) if id in public]
        earlier = set(self._earlier) - set(self._named)
        chosen = choose_replays(self._tournament, notable, public, earlier, self._options.replays)
        return {id: public[id] for id in sorted({*chosen, *self._named} & public.keys())}

    @cached_property
    def _links_from_replays(self) -> dict[str, str]:
        names = self._tournament.names
        return {names[bot]: f"../{self.paths.bot(bot)}" for bot in (*self.standings.bots, *self._out)}

    @cached_property
    def _published(self) -> dict[str | None, list[bot_page.PublishedGame]]:
        """The games that have a replay, by bot's name."""
        published: dict[str | None, list[bot_page.PublishedGame]] = defaultdict(list)
        for id, division in self.replays.items():
            record = export_game(self._database, self._tournament, id)
            for seat, name in enumerate(record["seats"]):
                published[name].append(bot_page.PublishedGame.of(record, division, seat))
        return published

    @cached_property
    def page_paths(self) -> dict[str, Callable[[Self], str]]:
        """What renders each page but the replays, by its path from the tournament's folder."""
        paths, standings = self.paths, self.standings
        return {
            "index.html": methodcaller("front"),
            **{paths.division(each): methodcaller("division", each) for each, _ in standings.divisions},
            **{paths.bot(bot): methodcaller("bot", bot) for bot in standings.bots},
            **{paths.bot(bot): methodcaller("disqualified", bot) for bot in self._out},
        }

    def at(self, path: str, **context: object) -> str | None:
        """Render the file at that path, if there is one. Replays are not among them."""
        if path == "standings.json":
            return "".join(self.standings_json())
        if path == "standings.csv":
            return BOM + standings_csv(self.standings)
        if path not in self.page_paths:
            return None
        shared, self._shared = self._shared, self._shared | context
        try:
            return self.page_paths[path](self)
        finally:
            self._shared = shared

    def files(self) -> Iterator[File]:
        yield "standings.json", self.standings_json()
        for path in ("standings.csv", *self.page_paths):
            yield path, self.at(path) or ""
        for id, division in self.replays.items():
            record = self.privacy.game(export_game(self._database, self._tournament, id))
            yield self.paths.game(id, "json"), json.dumps(record, separators=(",", ":")) + "\n"
            yield self.paths.game(id), self._replay(record, division)

    def standings_json(self) -> Iterable[str]:
        return standings_json(self.standings)

    def disqualified(self, bot: int) -> str:
        name = self._out[bot]
        reason = self.standings.disqualified[name]
        return self.page(self.paths.bot(bot), "disqualified.html", name=name, reason=reason)

    def front(self) -> str:
        return self.page(
            "index.html",
            "tournament.html",
            seed_hash=sha256(self._tournament.seed.encode()).hexdigest(),
            cap=NOTABLE_REPLAYS if self._options.replays is None else self._options.replays,
        )

    def division(self, division: Division) -> str:
        score = next(score for each, score in self.standings.divisions if each.id == division.id)
        played = {row.bot: self.profiles[row.bot].divisions[division.id] for row in score.rows}
        return self.page(
            self.paths.division(division), "division.html", division=division, score=score, played=played
        )

    def bot(self, number: int) -> str:
        entrant = self._tournament.entrants[number]
        return self.page(
            self.paths.bot(number),
            "bot.html",
            entrant=entrant,
            profile=self.profiles[number],
            sampling_step=sampling_step(self._tournament),
            meetings=bot_page.meetings(self.standings, number),
            published=self._published[entrant.name],
            source=self._source(entrant),
            log=self.privacy.log(entrant),
        )

    def page(self, path: str, template: str, **context: object) -> str:
        """Render a template, with what all of this tournament's pages know. `path` is where it will lie."""
        up = "../" * path.count("/")
        templates = [f"{self._tournament.format}/{template}", template]
        return render(templates, **{"up": up, "root": f"../{up}", **self._shared, **context})

    def _replay(self, record: dict[str, Any], division: Division) -> str:
        with naming_damage(self._tournament, record["id"]):
            replay = Replay(
                record,
                messages=range(division.players) if self.privacy.shows_logs else (),
                links=[self._links_from_replays.get(name) for name in record["seats"]],
                download=f"{record['id']}.json",
            )
        crumbs = [
            (self._tournament.name, "../index.html"),
            (division.title, f"../{self.paths.division(division)}"),
        ]
        return self.page(self.paths.game(record["id"]), "replay.html", replay=replay, crumbs=crumbs)

    def _source(self, entrant: Entrant) -> list[bot_page.SourceFile]:
        if not (self._options.sources and entrant.sha256) or entrant.reference:
            return []
        return bot_page.source_files(
            read_source(self._database, entrant.sha256), entrant.main, self.privacy.text
        )
