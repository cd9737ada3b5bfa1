"""A ladder's pages. They never read more than a few of its games."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, Self

from arena.analysis.profiles import Profile
from arena.engine.registry import has_rules
from arena.formats.ladder.standings import LadderState
from arena.formats.registry import kind_of
from arena.results.standings import Standings
from arena.results.standings_json import standings_dict
from arena.site import bot_page
from arena.site.chart import charts
from arena.site.choices import SiteOptions
from arena.site.showcase import NOTABLE_REPLAYS, choose_replays
from arena.site.tournament import Pages
from arena.store import ladder as stored
from arena.store.database import Database
from arena.store.games import has_game
from arena.store.tables import Division, Tournament

_GAMES_LISTED, _FAULTS_LISTED = 20, 10


def pages_of(database: Database, tournament: Tournament, options: SiteOptions, **more: Any) -> Pages:
    return (LadderPages if kind_of(tournament).never_ends else Pages)(database, tournament, options, **more)


class LadderPages(Pages):
    """For a tournament that never ends, and so has too many games to read."""

    @classmethod
    def as_stored(
        cls, database: Database, tournament: Tournament, options: SiteOptions, **context: Any
    ) -> Self:
        """For a server: from the stored standings, which saves a fit."""
        scores = LadderState.load(database, tournament).scores(database, tournament, lazy=True)
        pages = cls(database, tournament, options, standings=Standings(tournament, scores), **context)
        pages.replays = {}
        return pages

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

    def standings_json(self) -> Iterable[str]:
        if "live" in self._shared:  # without the tables of all pairs, as readers ask for it again and again
            return [json.dumps(standings_dict(self.standings), allow_nan=False) + "\n"]
        return super().standings_json()

    def division(self, division: Division) -> str:
        score = next(score for each, score in self.standings.divisions if each.id == division.id)
        return self.page(self.paths.division(division), "division.html", division=division, score=score)

    def bot(self, number: int) -> str:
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
            published=self._latest(number) if self._options.hosted else self._published[entrant.name],
            source=self._source(entrant),
            log=self.privacy.log(entrant),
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
