"""Round robin: one round, in which every bot meets every other about equally often."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from statistics import fmean

from arena.engine.record import Outcome
from arena.errors import UsageError
from arena.formats.base import Format
from arena.formats.planning import DEALS_PER_BOT, JOB_BOTS, Draft, Request, TryOut, add_division, check_size
from arena.formats.scores import Detail, Divisions, Participation, Scores, rank_overall
from arena.observer import Note
from arena.schedule import round_robin
from arena.schedule.fixtures import Fixtures, Run
from arena.schedule.tiles import tiled_runs, tiles
from arena.scoring import DivisionScore, score_division
from arena.scoring.by_places.table import as_announced
from arena.scoring.comparisons import without
from arena.settings.groups import Schedule
from arena.settings.play import settings_of
from arena.sources.find import FoundBots
from arena.sources.house import STAND_IN, STAND_IN_BOT
from arena.store.batches import NewBatch, add_batch
from arena.store.games import read_outcomes
from arena.store.tables import Division, Tournament

_LARGE_FIELD = 100
# At three seats or more, few of a large field's tables lie among any 48 bots. So more stay alive, if they
# are small.
_SMALL_JOB_BOTS, _SMALL_BOT_MB = 128, 32


class RoundRobin(Format):
    """A subclass may schedule each division in another way, among the same field."""

    name = "round-robin"

    @classmethod
    def plan(cls, request: Request, found: FoundBots, try_out: TryOut, note: Note) -> Draft:
        settings = settings_of(request.rules, request.machine, request.schedule.seed)
        if len(names := [*(entry.name for entry in found.entries), *found.refused]) < 2:
            rival = STAND_IN if all(it.game.built_in for it in settings.contests) else STAND_IN_BOT
            raise UsageError(
                f"A tournament needs at least two bots, and {names[0]} is alone. Add one, such as {rival}."
            )
        draft = try_out(found, settings)
        draft.note_absences(note)
        tournament = draft.tournament
        usable = [entrant for entrant in tournament.entrants if not entrant.excluded]
        if len(usable) < 2:
            raise UsageError(
                f"A tournament needs two usable bots, and there {'is one' if usable else 'are none'}."
            )
        if cls is RoundRobin and len(usable) > _LARGE_FIELD:
            note(f"With {len(usable)} bots, --format swiss would need far fewer games.")

        small = settings.sandbox and fmean(draft.tried[it.number].memory_mb for it in usable) <= _SMALL_BOT_MB
        for contest in settings.contests:
            bots = [entrant.number for entrant in usable if contest.game.name in entrant.games]
            if len(bots) < 2:
                note(f"Skipping {contest.game.title}: fewer than two bots play it.")
                continue
            for players in contest.players:
                division = add_division(tournament, contest, players, bots, design="")
                cls.schedule(tournament, division, request.schedule)
                if division.tiled and small and players > 2:
                    division.job_bots = _SMALL_JOB_BOTS
        if not tournament.divisions:
            raise UsageError("No two bots play the same game, so there is nothing to schedule.")
        check_size(tournament)
        return draft

    @classmethod
    def schedule(cls, tournament: Tournament, division: Division, asked: Schedule) -> None:
        """Give a new division its design, its size and any batches that are known by now."""
        bots, design = division.bots, round_robin(division.bots, division.players)
        division.design, division.tables, division.rounds = design.name, len(design.tables), 1
        tables_per_bot = division.tables * min(division.players, len(bots)) / len(bots)
        division.deals, division.tiled = (
            asked.deals or ceil(DEALS_PER_BOT / tables_per_bot),
            len(bots) > JOB_BOTS,
        )
        add_batch(None, tournament, NewBatch(division, design.tables, division.deals))

    @classmethod
    def table_groups(cls, division: Division) -> Iterator[Sequence[Sequence[int]]]:
        if not division.tiled:
            return super().table_groups(division)
        tables = division.batches[0].tables
        cut = tiles(tables, division.deals, division.job_games, division.job_bots)
        return ([tables[index] for index in tile] for tile in cut)

    def runs(self, division: Division, fixtures: Fixtures) -> Iterator[Run]:
        if division.tiled and fixtures.first_game in division.scheduled_ids:
            return tiled_runs(fixtures.tables, fixtures.deals, division.job_games, division.job_bots)
        return super().runs(division, fixtures)

    @property
    def detail(self) -> Detail:
        return Detail()

    def score(self) -> Scores:
        return self.ranked(self.score_divisions())

    def ranked(self, divisions: Divisions) -> Scores:
        """Add the overall tables, by the tournament's rule."""
        scores = rank_overall(Participation.of(self.tournament), divisions, self.tournament.by_places)
        return replace(scores, detail=self.detail)

    def score_divisions(self, rounds_only: bool = False) -> Divisions:
        tournament, divisions = self.tournament, []
        out = {entrant.number for entrant in tournament.entrants if entrant.disqualified is not None}
        for division in tournament.divisions:
            ids = division.scheduled_ids if rounds_only else division.game_ids
            games = without(read_outcomes(self.database, tournament, ids), out)
            bots = [bot for bot in division.bots if bot not in out]
            benched = [entrant.number for entrant in tournament.entrants if division.game in entrant.benched]
            score = self.score_division(division, games, bots, benched)
            divisions.append((division, as_announced(score) if tournament.by_places else score))
        return divisions

    def score_division(
        self, division: Division, games: Iterator[Outcome], bots: list[int], benched: list[int]
    ) -> DivisionScore:
        return score_division(games, bots, benched=benched)
