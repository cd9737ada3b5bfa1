"""A tournament's standings. Bots are entrants' numbers, and `names` gives their names."""

from dataclasses import replace
from functools import cached_property

from arena.engine.registry import game_title
from arena.formats.registry import format_of
from arena.formats.scores import Scores
from arena.results.places import Winner
from arena.scoring import DivisionScore, OverallRow, OverallTable, Row
from arena.scoring.comparisons import shared_ranks
from arena.sources.house import AUTHORLESS
from arena.sources.names import name_key
from arena.store.database import Database, DatabasePath, reading
from arena.store.tables import Division, Tournament
from arena.store.tournaments import find_tournament
from arena.text import listed


class Standings:
    """A tournament's scores, without the ranks that no game has earned yet."""

    def __init__(self, tournament: Tournament, scores: Scores) -> None:
        self.tournament, self.scores, self.names = tournament, scores, tournament.names
        self.divisions, self.detail = scores.divisions, scores.detail
        self.excluded, self.disqualified = scores.participation.excluded, scores.participation.disqualified
        self.overall, self.by_game = self._earned(scores.overall), self._earned(scores.by_game)
        self.ranked_by, self.is_unopposed = scores.ranked_by, False
        if tournament.finished_at and self.disqualified and not self.overall:
            self.overall = self._unopposed()
            self.is_unopposed = bool(self.overall)

    @property
    def is_one_table(self) -> bool:
        """Whether the overall table would only repeat that of the one division."""
        return self.ranked_by == "rating" and len(self.divisions) == 1

    @cached_property
    def bots(self) -> list[int]:
        """Every bot that has a division: in the overall order, and then the others."""
        tables: list[OverallTable | DivisionScore] = [*self.overall, *(score for _, score in self.divisions)]
        return list(dict.fromkeys(row.bot for table in tables for row in table.rows))

    @cached_property
    def rows_of(self) -> dict[int, list[tuple[Division, Row]]]:
        """Each bot's rows in the divisions."""
        rows: dict[int, list[tuple[Division, Row]]] = {bot: [] for bot in self.bots}
        for division, score in self.divisions:
            for row in score.rows:
                rows[row.bot].append((division, row))
        return rows

    @cached_property
    def outside(self) -> dict[int, str]:
        """Why each bot that has a division is in no overall table."""
        inside = {row.bot for table in self.overall for row in table.rows}
        games = {division.game for division, _ in self.divisions}

        def reason(bot: int) -> str:
            entered = dict.fromkeys(division.game for division, _ in self.rows_of[bot])
            if not any(has_rank(row) for _, row in self.rows_of[bot]):
                return "it has yet to play"
            if len(entered) < len(games):
                return f"it plays only {listed([game_title(game) for game in entered])}"
            return "no other bot plays all its divisions"

        return {bot: reason(bot) for bot in sorted(self.bots) if bot not in inside}

    @cached_property
    def winners(self) -> list[Winner]:
        """Of each overall table, and of each card game."""
        return [Winner.of(table, self.names, self.is_unopposed) for table in (*self.overall, *self.by_game)]

    def _unopposed(self) -> list[OverallTable]:
        """Make a table for each bot that disqualifications have left alone, with no game that counts."""
        left = {it.game: score.rows[0] for it, score in self.divisions if len(score.rows) == 1}
        bots: dict[str | None, int] = {game: row.bot for game, row in left.items() if not row.benched}
        if len(set(bots.values())) == 1:
            bots = dict.fromkeys([None], *set(bots.values()))
        return [OverallTable(game, (OverallRow(bot, 1, 1.0, 1.0, 1.0, ()),)) for game, bot in bots.items()]

    def _earned(self, tables: list[OverallTable]) -> list[OverallTable]:
        """The tables without the bots that have yet to play in them."""
        earned = []
        for table in tables:
            scores = [score for division, score in self.divisions if table.game in (None, division.game)]
            rows = [row for score in scores for row in score.rows]
            if any(row.games for row in rows):
                earned.append(_only(table, {row.bot for row in rows if has_rank(row)}))
        return earned


def has_rank(row: Row) -> bool:
    """Whether it is ranked. A bot that has yet to play is neither ahead of another nor level."""
    return row.rating is not None or row.benched


def confined_by(tournament: Tournament) -> str | None:
    """What kept its bots from cheating. Without the sandbox, WebAssembly bots still run inside wasmtime."""
    if tournament.sandbox:
        return "sandbox"
    strangers = [e.main for e in tournament.entrants if e.sha256 and name_key(e.name) not in AUTHORLESS]
    return "wasmtime" if strangers and all(main.lower().endswith(".wasm") for main in strangers) else None


def load_standings(database: Database, tournament: Tournament) -> Standings:
    return Standings(tournament, format_of(database, tournament).score())


def standings_of(name: str | None, db: DatabasePath) -> Standings:
    """Open the database, and score the tournament of that name, or the latest."""
    with reading(db) as database:
        return load_standings(database, find_tournament(database, name))


def _only(table: OverallTable, bots: set[int]) -> OverallTable:
    rows = [row for row in table.rows if row.bot in bots]
    if len(rows) == len(table.rows):
        return table
    ranks = shared_ranks({row.bot: -row.rank for row in rows})
    kept = (
        replace(row, rank=ranks[row.bot], close_to=tuple(b for b in row.close_to if b in bots))
        for row in rows
    )
    return OverallTable(table.game, tuple(kept))
