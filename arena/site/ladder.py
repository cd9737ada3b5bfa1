"""A ladder's pages. They never read more than a few of its games."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any

from arena.analysis.profiles import Profile
from arena.engine.registry import has_rules
from arena.results.ladder import stored_scores
from arena.results.standings import Standings
from arena.results.writing import BOM, standings_csv
from arena.site import bot_page
from arena.site.chart import charts
from arena.site.options import SiteOptions
from arena.site.showcase import NOTABLE_REPLAYS, choose_replays
from arena.site.tournament import File, Pages
from arena.store import ladder as stored
from arena.store.database import Database
from arena.store.games import has_game
from arena.store.tables import Division, Tournament

_GAMES_LISTED, _FAULTS_LISTED = 20, 10


def ladder_files(
    database: Database,
    tournament: Tournament,
    options: SiteOptions,
    earlier: Collection[int] = (),
    named: Collection[int] = (),
) -> Iterator[File]:
    return LadderPages(database, tournament, options, earlier=earlier, named=named).files()


class LadderPages(Pages):
    @classmethod
    def as_stored(
        cls, database: Database, tournament: Tournament, options: SiteOptions, text: str, **context: Any
    ) -> "LadderPages":
        """For a server: from the text of the stored standings, which saves a fit."""
        standings = Standings(tournament, stored_scores(database, tournament, json.loads(text)))
        return cls(database, tournament, options, standings=standings, replays={}, **context)

    def page_paths(self) -> list[str]:
        """Of the divisions, and then of the bots."""
        divisions = [self.paths.division(division) for division, _ in self.standings.divisions]
        return divisions + [self.paths.bot(bot) for bot in self.standings.bots]

    def at(self, path: str, **context: object) -> str | None:
        """The file at that path from the ladder's folder, if there is one. Replays are not among them."""
        pages = copy(self)
        pages._shared = self._shared | context
        if path == "index.html":
            return pages.front()
        if path in ("standings.json", "standings.csv"):
            data = self._data(head_to_head=False)
            return json.dumps(data) + "\n" if path.endswith("json") else BOM + standings_csv(data)
        for division, _ in self.standings.divisions:
            if path == self.paths.division(division):
                return pages.division(division)
        for bot in (*self.standings.bots, *self._out):
            if path == self.paths.bot(bot):
                return pages.disqualified(bot) if bot in self._out else pages.bot(bot)
        return None

    @cached_property
    def replays(self) -> Mapping[int, Division]:
        """The bots take turns, from the top, to add their latest fault and then their latest games."""
        tournament, cap = self._tournament, self._options.replays
        if not all(has_rules(each.game, each.rules_version) for each in tournament.divisions):
            return {}
        each = -(-(NOTABLE_REPLAYS if cap is None else cap) // max(1, len(self.standings.bots)))
        wishes = [
            [*self._games(bot, 1, only_faults=True), *self._games(bot, each * 2)]
            for bot in self.standings.bots
        ]
        notable = list(dict.fromkeys(game.id for game in chain(*zip_longest(*wishes)) if game))
        earlier = {
            id for id in self._earlier if id not in self._named and has_game(self._database, tournament, id)
        }
        chosen = choose_replays(tournament, notable, {*notable, *earlier}, earlier, cap)
        return {id: tournament.division_of(id) for id in sorted({*chosen, *self._named})}

    def division(self, division: Division) -> str:
        index, score = next(
            (i, s) for i, (d, s) in enumerate(self.standings.divisions) if d.id == division.id
        )
        anchor = self.standings.more["ladder"]["anchors"][index]
        return self.page(
            self.paths.division(division), "division.html", division=division, score=score, anchor=anchor
        )

    def bot(self, number: int, published: Sequence[bot_page.PublishedGame] = ()) -> str:
        entrant = self._tournament.entrants[number]
        where = self._database, self._tournament.name, entrant.name
        history = stored.history_of(*where)
        return self.page(
            self.paths.bot(number),
            "bot.html",
            entrant=entrant,
            versions=stored.versions_of(*where),
            charts=charts(history),
            faulted=[
                each for each in stored.faults_of(*where, limit=_FAULTS_LISTED) if each[1] == entrant.version
            ],
            meetings=bot_page.meetings(self.standings, number),
            published=self._latest(number) if self._options.hosted else published,
            source=self._source(entrant),
            log=self._log(entrant),
            profile=Profile(),
        )

    def _latest(self, bot: int) -> list[bot_page.PublishedGame]:
        divisions = {(each.game, each.players): each for each, _ in self.standings.divisions}
        return [
            bot_page.PublishedGame(
                game.id,
                divisions[game.game, game.players],
                game.seat,
                game.places[game.seat],
                game.scores[game.seat],
                game.faulted,
                [name for seat, name in enumerate(game.seats) if name and seat != game.seat],
            )
            for game in self._games(bot, _GAMES_LISTED)
        ]

    def _games(self, bot: int, limit: int, only_faults: bool = False) -> list[stored.GameLine]:
        entrant = self._tournament.entrants[bot]
        where = self._database, self._tournament.name, entrant.name
        return stored.games_of(*where, limit=limit, version=entrant.version, only_faults=only_faults)
