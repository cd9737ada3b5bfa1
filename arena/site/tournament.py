"""The files of one tournament. What the organiser has not asked to show is taken out here."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from arena.reports.exports import export_games
from arena.reports.logs import log_lines
from arena.reports.standings import load_standings, to_csv
from arena.site import bot_page, frames
from arena.site.games import PRESENTERS
from arena.site.options import SiteOptions
from arena.site.paths import Paths
from arena.site.render import render
from arena.site.showcase import choose_replays, ranked_bots
from arena.site.survey import naming_damage, sampling_step, survey
from arena.site.verdict import close_above, verdicts
from arena.store.database import Database
from arena.store.tables import Division, Entrant, Tournament
from arena.store.tournaments import read_source

File = tuple[str, str]  # a path from the tournament's folder, and its content

_FAULTS_IN_LOG = 20


def tournament_files(database: Database, tournament: Tournament, options: SiteOptions) -> Iterator[File]:
    pages = _Pages(database, tournament, options)
    yield from pages.front()
    yield from pages.divisions()
    yield from pages.bots()
    yield from pages.replays()


class _Pages:
    def __init__(self, database: Database, tournament: Tournament, options: SiteOptions) -> None:
        self._database, self._tournament, self._options = database, tournament, options
        self._profiles = survey(database, tournament)
        self._standings = load_standings(database, tournament)
        self._paths = Paths(tournament.names)
        self._ranked = ranked_bots(self._standings)
        chosen = choose_replays(self._standings, self._profiles, options.replays)
        self._replays = {appearance.id: appearance.division for appearance in chosen}
        self._shared = {
            "options": options,
            "tournament": tournament,
            "names": tournament.names,
            "paths": self._paths,
            "standings": self._standings,
            "ranked": self._ranked,
            "rows": {d.id: {row.bot: row for row in score.rows} for d, score in self._standings.divisions},
            "close_above": close_above(self._standings),
            "replays": self._replays,
            "PRESENTERS": PRESENTERS,
        }

    def front(self) -> Iterator[File]:
        data = self._standings.to_dict()
        if not self._options.logs:
            for bot in data["excluded"]:
                bot["reason"] = bot["reason"].partition(":")[0]  # the rest may quote an exception
        yield "standings.json", json.dumps(data, allow_nan=False) + "\n"
        yield "standings.csv", "\N{BYTE ORDER MARK}" + to_csv(data)  # without the mark, Excel garbles names
        yield self._page(
            "index.html",
            "tournament.html",
            verdicts=verdicts(data),
            excluded=data["excluded"],
            seed_hash=sha256(self._tournament.seed.encode()).hexdigest(),
        )

    def divisions(self) -> Iterator[File]:
        for division, score in self._standings.divisions:
            forms = {row.bot: self._profiles[row.bot].forms[division.id] for row in score.rows}
            path = self._paths.division(division)
            yield self._page(path, "division.html", division=division, score=score, forms=forms)

    def bots(self) -> Iterator[File]:
        meetings = bot_page.meetings(self._standings)
        for bot in self._ranked:
            entrant = self._tournament.entrants[bot]
            yield self._page(
                self._paths.bot(bot),
                "bot.html",
                entrant=entrant,
                profile=self._profiles[bot],
                sampling_step=sampling_step(self._tournament),
                meetings=meetings[bot],
                source=self._source(entrant),
                log=self._log(entrant),
            )

    def replays(self) -> Iterator[File]:
        for id, division in self._replays.items():
            (record,) = export_games(self._database, self._tournament, id)
            if not self._options.logs:
                for fault in record["faults"]:
                    fault["message"] = "not published"
            yield self._paths.game(id, "json"), json.dumps(record, separators=(",", ":")) + "\n"
            yield self._replay(record, division)

    def _replay(self, record: dict[str, Any], division: Division) -> File:
        with naming_damage(self._tournament, record["id"]):
            shown = frames.frames_of(record)
        return self._page(
            self._paths.game(record["id"]),
            "replay.html",
            record=record,
            division=division,
            frames=shown,
            data=frames.to_json(record, shown),
        )

    def _source(self, entrant: Entrant) -> list[bot_page.SourceFile]:
        if not (self._options.sources and entrant.sha256):
            return []
        return bot_page.source_files(read_source(self._database, entrant.sha256), entrant.main)

    def _log(self, entrant: Entrant) -> str | None:
        # A bot may print its cards, which are secret until every rotation of their deal is played.
        if not (self._options.logs and self._tournament.finished_at):
            return None
        return "\n".join(log_lines(self._database, self._tournament, entrant, _FAULTS_IN_LOG))

    def _page(self, path: str, template: str, **context: object) -> File:
        up = "../" * path.count("/")
        return path, render(template, up=up, root=f"../{up}", **self._shared, **context)
