"""The files of one tournament. What the organiser has not asked to show is taken out here."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import Any

from arena.analysis.profiles import Profile, naming_damage, sampling_step, survey
from arena.engine.registry import game_title, has_rules
from arena.results.exports import export_game
from arena.results.logs import log_lines
from arena.results.places import close_above
from arena.results.privacy import redactor
from arena.results.standings import Standings, load_standings
from arena.results.writing import BOM, json_pieces, standings_csv
from arena.scoring import OverallRow, Row
from arena.site import bot_page
from arena.site.figures import figure_panels
from arena.site.options import SiteOptions
from arena.site.paths import Paths, season_page
from arena.site.render import render
from arena.site.showcase import NOTABLE_REPLAYS, choose_replays, notable_games
from arena.site.viewer import Replay
from arena.store.database import Database
from arena.store.sites import deal_is_whole, games_of_whole_deals
from arena.store.tables import Division, Entrant, Tournament
from arena.store.tournaments import read_source

File = tuple[
    str, str | Iterable[str]
]  # a path from the tournament's folder, and its text or the pieces of it

_FAULTS_IN_LOG = 20


def shows_games(tournament: Tournament) -> bool:
    """A gauntlet's deals are used again for late entries, so nothing of its games may be published."""
    return tournament.format != "gauntlet"


def without_rules(tournament: Tournament) -> list[str]:
    """The titles of its card games that cannot be replayed here, for want of their plugin or its version."""
    lacking = (each.game for each in tournament.divisions if not has_rules(each.game, each.rules_version))
    return [game_title(game) for game in dict.fromkeys(lacking)]


def may_show(database: Database, tournament: Tournament, id: int) -> bool:
    """Whether a game exists and gives no secret deal away."""
    return shows_games(tournament) and deal_is_whole(database, tournament, id)


def without_fault_messages(record: dict[str, Any], but_of: Collection[int] = ()) -> dict[str, Any]:
    """An exception's text is for its bot's author alone. `but_of` are the seats that keep theirs."""
    hidden = {"message": "not published"}
    return record | {
        "faults": [each if each["seat"] in but_of else each | hidden for each in record["faults"]]
    }


def tournament_files(
    database: Database,
    tournament: Tournament,
    options: SiteOptions,
    earlier: Collection[int] = (),
    named: Collection[int] = (),
) -> Iterator[File]:
    """`earlier` and `named` are games that were published before, and that the organiser asked for."""
    return Pages(database, tournament, options, earlier=earlier, named=named).files()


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
        profiles: Sequence[Profile] | None = None,
        replays: Mapping[int, Division] | None = None,
        earlier: Collection[int] = (),
        named: Collection[int] = (),
        **context: object,
    ) -> None:
        self._database, self._tournament, self._options = database, tournament, options
        self._earlier, self._named = earlier, named
        self.standings = standings = standings or load_standings(database, tournament)
        if profiles is not None:
            self.profiles = profiles
        if replays is not None:
            self.replays = replays
        self._out = {standings.names.index(name): name for name in standings.disqualified}
        self.paths = Paths({bot: standings.names[bot] for bot in (*standings.bots, *self._out)})
        tables: dict[int | str | None, Sequence[Row | OverallRow]] = {
            t.game: t.rows for t in standings.overall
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
            # These two are by table: a division's id, or an overall table's `game`.
            "rows": {key: {row.bot: row for row in rows} for key, rows in tables.items()},
            "close_above": {
                key: close_above((r.bot, r.close_to) for r in rows) for key, rows in tables.items()
            },
            "season_page": tournament.season and season_page(tournament.season),
            "shows_games": shows_games(tournament),
            "without_rules": without_rules(tournament),
            "figure_panels": figure_panels,
            **context,
        }

    @cached_property
    def profiles(self) -> Sequence[Profile]:
        return survey(self._database, self._tournament)

    @cached_property
    def replays(self) -> Mapping[int, Division]:
        """The games that are published, in order."""
        if not shows_games(self._tournament):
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
    def redact(self) -> Callable[[str], str]:
        return redactor(self._database)

    @cached_property
    def _links_from_replays(self) -> dict[str, str]:
        names = self._tournament.names
        return {names[bot]: f"../{self.paths.bot(bot)}" for bot in (*self.standings.bots, *self._out)}

    def files(self) -> Iterator[File]:
        data = self._data(lazy=True)
        yield "standings.json", chain(json_pieces(data), "\n")
        yield "standings.csv", BOM + standings_csv(data)
        del data
        yield "index.html", self.front()
        for division, _ in self.standings.divisions:
            yield self.paths.division(division), self.division(division)
        published: dict[str, list[bot_page.PublishedGame]] = defaultdict(list)
        for id, division in self.replays.items():
            record = self._record(id)
            yield self.paths.game(id, "json"), json.dumps(record, separators=(",", ":")) + "\n"
            yield self.paths.game(id), self._replay(record, division)
            for seat, name in enumerate(record["seats"]):
                published[name].append(bot_page.PublishedGame.of(record, division, seat))
        for bot in self.standings.bots:
            yield self.paths.bot(bot), self.bot(bot, published[self._tournament.entrants[bot].name])
        for bot in self._out:
            yield self.paths.bot(bot), self.disqualified(bot)

    def disqualified(self, bot: int) -> str:
        name = self._out[bot]
        reason = self.redact(self.standings.disqualified[name])
        return self.page(self.paths.bot(bot), "disqualified.html", name=name, reason=reason)

    def front(self) -> str:
        data = self._data(head_to_head=False)
        return self.page(
            "index.html",
            "tournament.html",
            excluded=data["excluded"],
            disqualified=data["disqualified"],
            seed_hash=sha256(self._tournament.seed.encode()).hexdigest(),
            cap=NOTABLE_REPLAYS if self._options.replays is None else self._options.replays,
        )

    def division(self, division: Division) -> str:
        score = next(score for each, score in self.standings.divisions if each.id == division.id)
        forms = {row.bot: self.profiles[row.bot].forms[division.id] for row in score.rows}
        return self.page(
            self.paths.division(division), "division.html", division=division, score=score, forms=forms
        )

    def bot(self, number: int, published: Sequence[bot_page.PublishedGame] = ()) -> str:
        entrant = self._tournament.entrants[number]
        return self.page(
            self.paths.bot(number),
            "bot.html",
            entrant=entrant,
            profile=self.profiles[number],
            sampling_step=sampling_step(self._tournament),
            meetings=bot_page.meetings(self.standings, number),
            published=published,
            source=self._source(entrant),
            log=self._log(entrant),
        )

    def replay(self, id: int) -> str:
        return self._replay(self._record(id), self.replays[id])

    def page(self, path: str, template: str, **context: object) -> str:
        """A template, with what all of this tournament's pages know. `path` is where the page will lie."""
        up = "../" * path.count("/")
        templates = [f"{self._tournament.format}/{template}", template]
        return render(templates, **{"up": up, "root": f"../{up}", **self._shared, **context})

    @property
    def shows_logs(self) -> bool:
        """A bot may print its cards, or put them in an exception."""
        return self._options.logs and shows_games(self._tournament)

    def _data(self, **how: bool) -> dict[str, Any]:
        data = self.standings.to_dict(**how)
        for bot in data["excluded"]:  # after a colon, a reason may quote an exception
            bot["reason"] = self.redact(bot["reason"] if self.shows_logs else bot["reason"].partition(":")[0])
        for bot in data["disqualified"]:
            bot["reason"] = self.redact(bot["reason"])
        return data

    def _record(self, id: int) -> dict[str, Any]:
        record = export_game(self._database, self._tournament, id)
        if not self.shows_logs:
            return without_fault_messages(record)
        for fault in record["faults"]:
            fault["message"] = self.redact(fault["message"])
        return record

    def _replay(self, record: dict[str, Any], division: Division) -> str:
        with naming_damage(self._tournament, record["id"]):
            replay = Replay(
                record,
                messages=range(division.players) if self.shows_logs else (),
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
        return bot_page.source_files(read_source(self._database, entrant.sha256), entrant.main, self.redact)

    def _log(self, entrant: Entrant) -> str | None:
        # Cards are secret until every rotation of their deal is played.
        if not (self.shows_logs and (self._tournament.finished_at or self._tournament.is_ladder)):
            return None
        return self.redact("\n".join(log_lines(self._database, self._tournament, entrant, _FAULTS_IN_LOG)))
