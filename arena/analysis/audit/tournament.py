"""The audit of a stored tournament."""

from collections.abc import Iterator, Mapping
from typing import Any

from arena.analysis.audit.collusion import DEALS_NEEDED, Meetings, collusion_findings, usual_deals
from arena.analysis.audit.finding import Finding
from arena.analysis.audit.play import ENOUGH_ANSWERS, Answers, play_findings
from arena.analysis.audit.positions import NO_ANSWER, Asking, make_positions
from arena.analysis.audit.sources import source_findings
from arena.engine.chance import derive, root_key
from arena.engine.registry import GAMES, find_game, game_title, has_rules
from arena.engine.starter import starter_for
from arena.engine.values import Options
from arena.files import resource
from arena.observer import Observer
from arena.referee.sitting import Bot
from arena.sandbox.limits import Limits
from arena.sources.house import HOUSE, house_entry, house_name
from arena.sources.source import MAIN, Entry, Source
from arena.store.database import Database
from arena.store.games import read_outcomes
from arena.store.tables import Division, Entrant, Tournament
from arena.store.tournaments import read_source
from arena.text import counted
from arena.workers.confinement import require_sandbox
from arena.workers.pool import Pool

_PLAYED_LIKE = ("counter",)  # of the others, one is plain and two choose at random


def starters() -> list[Source]:
    """Code that any author may have: the starter, what the tutorial makes of it, and plain ideas."""
    names = ("starter", "tutorial", "plain")
    return [Source({MAIN: resource(f"templates/{name}.py").read_bytes()}) for name in names]


class Audit:
    def __init__(self, database: Database, tournament: Tournament, observer: Observer) -> None:
        self._database, self._tournament, self._observer = database, tournament, observer
        self._sources = {
            each.number: read_source(database, each.sha256)
            for each in tournament.entrants
            if each.sha256 and not each.retired
        }
        entrants = [tournament.entrants[number] for number in self._sources]
        # A house bot that was entered under another name is an author's copy.
        strangers = [each for each in entrants if house_name(self._sources[each.number]) != each.name]
        self._suspects = [each for each in strangers if not each.reference]
        self._references = [each for each in strangers if each.reference]
        self._notes: list[str] = []

    def run(self, workers: int, sandbox: bool) -> dict[str, Any]:
        findings = [
            *self._same_source(),
            *play_findings(list(self._answers(workers, sandbox))),
            *self._collusion(),
        ]
        return {
            "tournament": self._tournament.name,
            "bots": len(self._suspects),
            "findings": [finding._asdict() for finding in findings],
            "notes": self._notes,
        }

    def _same_source(self) -> Iterator[Finding]:
        house = {name: house_entry(name).source for name in HOUSE} | self._by_name(self._references)
        played = dict.fromkeys(each.game for each in self._tournament.divisions if each.game in GAMES)
        plugins = [starter_for([GAMES[game]]) for game in played if not GAMES[game].built_in]
        given = [*starters(), *(Source({MAIN: code.encode()}) for code in plugins)]
        return source_findings(self._by_name(self._suspects), house, given)

    def _by_name(self, entrants: list[Entrant]) -> dict[str, Source]:
        return {each.name: self._sources[each.number] for each in entrants}

    def _answers(self, workers: int, sandbox: bool) -> Iterator[Answers]:
        if not self._suspects:
            return
        path = self._database.path
        public = [*starters(), *(house_entry(name).source for name in _PLAYED_LIKE)]
        entries = [Entry("", source, MAIN, path) for source in (*self._sources.values(), *public)]
        is_locked = require_sandbox(sandbox, entries, self._observer.note, path)
        with Pool(workers, is_locked, {entry.source.sha256: entry.source for entry in entries}) as pool:
            for game, divisions in self._divisions().items():
                if all(has_rules(game, division.rules_version) for division in divisions):
                    yield from self._answers_in(pool, game, divisions)
                else:
                    self._notes.append(f"Play in {game_title(game)} was not compared: it is not installed.")

    def _answers_in(self, pool: Pool, game: str, divisions: list[Division]) -> Iterator[Answers]:
        tournament, is_built_in = self._tournament, find_game(game).built_in
        tables = [(division.players, Options(division.options)) for division in divisions]
        positions = make_positions(game, tables, derive(root_key(tournament.seed), "audit"))

        def playing(entrants: list[Entrant]) -> dict[str, Bot]:
            able = [each for each in entrants if game in each.games and game not in each.benched]
            return {each.name: Bot(each.sha256 or "", each.main) for each in able if not each.excluded}

        def given(sources: Mapping[str, Source]) -> dict[str, Bot]:
            return {name: Bot(source.sha256, MAIN) for name, source in sources.items() if is_built_in}

        groups = (
            playing(self._suspects),
            given({name: house_entry(name).source for name in _PLAYED_LIKE}) | playing(self._references),
            given({f"starter {number}": source for number, source in enumerate(starters())}),
        )
        if not groups[0]:
            return
        self._observer.note(f"Comparing the bots' choices in {game_title(game)}.")
        limits = Limits(**tournament.limits)
        tasks = [[Asking(name, bot, positions, limits) for name, bot in group.items()] for group in groups]
        answers = {id(task): choices for task, choices in pool.run(task for group in tasks for task in group)}
        bots, house, plain = ({task.name: answers[id(task)] for task in group} for group in tasks)
        if quiet := [name for name, choices in bots.items() if (choices != NO_ANSWER).sum() < ENOUGH_ANSWERS]:
            self._notes.append(
                f"Too slow or too faulty in {game_title(game)} to compare well: {', '.join(quiet)}."
            )
        yield Answers(positions, bots, house, list(plain.values()))

    def _collusion(self) -> Iterator[Finding]:
        database, tournament = self._database, self._tournament
        size = len(tournament.entrants)
        games = {
            game_title(game): [
                Meetings(each.title, read_outcomes(database, tournament, each.game_ids), size)
                for each in divisions
            ]
            for game, divisions in self._divisions().items()
        }
        suspects = [each.number for each in self._suspects]
        for title, divisions in games.items():
            if 0 < (deals := usual_deals(divisions, suspects)) < DEALS_NEEDED:
                self._notes.append(
                    f"Collusion in {title} may not show: two bots met in about {counted(deals, 'deal')}, and"
                    f" thrown games take some {DEALS_NEEDED}. `--deals` plays more."
                )
        return collusion_findings(games, tournament.names, suspects)

    def _divisions(self) -> dict[str, list[Division]]:
        games: dict[str, list[Division]] = {}
        for division in self._tournament.divisions:
            games.setdefault(division.game, []).append(division)
        return games
