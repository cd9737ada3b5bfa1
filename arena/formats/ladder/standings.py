"""A ladder's scores, from its running sums. It stores them, for readers who cannot wait for a fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import isclose
from typing import Self, TypeVar

import msgspec
import numpy as np

from arena.formats.ladder.division import LadderDivision
from arena.formats.scores import Detail, Divisions, Json, Participation, Scores, Table, rank_overall
from arena.scoring import DivisionScore, OverallRow, OverallTable, Row
from arena.scoring.estimate import Order, Rivals
from arena.scoring.sums import PairSums, Totals, sum_up
from arena.sources.house import AUTHORLESS
from arena.sources.names import name_key
from arena.store.database import Database
from arena.store.games import read_outcomes
from arena.store.ladder import stored_standings
from arena.store.tables import Entrant, Tournament
from arena.store.tallies import Meetings, ladder_row, put_ratings, put_standings, read_pairs, read_totals
from arena.text import listed

_BECAUSE = {
    "playing": "Provisional, until more games are played",
    "time": "Provisional, having used up the time budget",
    "distance": "Too far from 1500 for a narrow interval to be worth its games",
}

_Row = TypeVar("_Row", Row, OverallRow)


@dataclass(frozen=True)
class LadderState(Detail):
    """The dicts are by division's id."""

    participation: Participation
    versions: dict[int, int | None]  # of the ranked, by number
    rows: dict[int, tuple[Row, ...]]
    overall: list[OverallTable]
    by_game: list[OverallTable]
    provisional: dict[int, dict[int, str]]  # why, by bot
    anchors: dict[int, str | None]
    at_rest: bool
    precision: float
    budget: float

    @classmethod
    def of(cls, database: Database, tournament: Tournament, parts: Sequence[LadderDivision]) -> Self:
        ladder, entrants = ladder_row(database, tournament), tournament.entrants
        participation = Participation.of(tournament, ladder.left_out)
        boards = {part.division.id: part.board for part in parts}
        scores = rank_overall(participation, [(part.division, part.board.score()) for part in parts])
        return cls(
            participation,
            {bot: entrants[bot].version for bot in participation.bots},
            {division.id: score.rows for division, score in scores.divisions},
            scores.overall,
            scores.by_game,
            {part.division.id: part.provisional() for part in parts},
            {id: entrants[it.playing[it.anchor]].name if it.playing else None for id, it in boards.items()},
            ladder.at_rest,
            ladder.precision,
            ladder.budget,
        )

    @classmethod
    def load(cls, database: Database, tournament: Tournament) -> Self:
        """Read it as it was last stored, by a ladder that is being played."""
        it = msgspec.json.decode(stored_standings(database, tournament.name), type=cls)
        overall, by_game = (
            [OverallTable(table.game, _unpacked(table.rows)) for table in tables]
            for tables in (it.overall, it.by_game)
        )
        rows = {id: _unpacked(rows) for id, rows in it.rows.items()}
        return replace(it, rows=rows, overall=overall, by_game=by_game)

    def store(self, database: Database, tournament: Tournament) -> None:
        """Store it, and add to the ratings' histories. Within a transaction."""
        for division in tournament.divisions:
            put_ratings(database, division, self.rows[division.id])
        text = msgspec.json.encode(self, enc_hook=lambda rivals: rivals.edges).decode()
        put_standings(database, tournament, text)

    def scores(self, database: Database, tournament: Tournament, lazy: bool = False) -> Scores:
        """With `lazy`, head-to-head results are read when asked for, so the database must stay open."""
        divisions: Divisions = []
        for division in tournament.divisions:
            rows = self.rows[division.id]
            met, by_seat = (
                Meetings(database, division, [row.bot for row in rows]),
                {row.bot: () for row in rows},
            )
            divisions.append((division, DivisionScore(rows, met if lazy else dict(met), by_seat, (), {})))
        return Scores(self.participation, divisions, self.overall, self.by_game, self, "rating")

    def is_provisional(self, table: int | None, bot: int) -> bool:
        return any(bot in bots for id, bots in self.provisional.items() if table in (None, id))

    def is_doubtful(self, table: int | None, bot: int) -> bool:
        """Whether to mark it for readers. One that is provisional only by its distance has its place."""
        reasons = (bots.get(bot) for id, bots in self.provisional.items() if table in (None, id))
        return any(reason not in (None, "distance") for reason in reasons)

    @property
    def has_doubtful(self) -> bool:
        return any(reason != "distance" for bots in self.provisional.values() for reason in bots.values())

    @cached_property
    def house_bots(self) -> set[int]:
        """They are known by name, as no other code may use theirs."""
        return {bot for bot, name in self.participation.bots.items() if name_key(name) in AUTHORLESS}

    def is_house(self, bot: int) -> bool:
        return bot in self.house_bots

    def keys(self) -> Json:
        remembered = {"at_rest": self.at_rest, "precision": self.precision, "budget": self.budget}
        return {"ladder": {**remembered, "anchors": list(self.anchors.values())}}

    def bot_keys(self, entrant: Entrant) -> Json:
        return {"house": self.is_house(entrant.number)}

    def row_keys(self, table: int | None, bot: int) -> Json:
        keys = {"version": self.versions[bot], "provisional": self.is_provisional(table, bot)}
        return keys if table is None else {**keys, "provisional_because": self.provisional[table].get(bot)}

    def mark(self, table: int | None, bot: int) -> str:
        return f"@{self.versions[bot]}{' (house)' * self.is_house(bot)}{' ?' * self.is_doubtful(table, bot)}"

    def remarks(self) -> Iterator[str | Table]:
        if anchors := list(dict.fromkeys(filter(None, self.anchors.values()))):
            yield f"Ratings are measured from {listed(anchors)}, at 1500."
        if self.has_doubtful:
            yield f"? marks a rating that is not yet known to within {self.precision:g} Elo."
        for because, words in _BECAUSE.items():
            bots = (
                it.bot
                for id, rows in self.rows.items()
                for it in rows
                if self.provisional[id].get(it.bot) == because
            )
            if names := [self.participation.bots[bot] for bot in dict.fromkeys(bots)]:
                yield f"{words}: {listed(names, 10)}."

    def status(self, tournament: Tournament) -> str:
        state = "at rest at" if self.at_rest else "still playing towards"
        return f"{state} a precision of {self.precision:g} Elo, {tournament.games_played:,} games"


def _unpacked(rows: Sequence[_Row]) -> tuple[_Row, ...]:
    """Turn each stored `close_to`, which holds the edges of `Rivals`, back into bots."""
    order = Order([row.bot for row in rows])
    return tuple(replace(row, close_to=Rivals(order, row.close_to)) for row in rows)


def check_sums(database: Database, tournament: Tournament) -> Iterator[str]:
    """Yield a sentence for each division whose running sums are not those of its games."""
    for division in tournament.divisions:
        pairs, totals = PairSums(), dict[int, Totals]()
        for batch in division.batches:
            more_pairs, more_totals = sum_up(read_outcomes(database, tournament, batch.ids))
            pairs.add(more_pairs)
            totals |= {bot: totals.get(bot, Totals()) + own for bot, own in more_totals.items()}
        ours, stored = pairs.rows, read_pairs(database, division).rows
        stored_totals = read_totals(database, division)
        if not (
            ours.shape == stored.shape
            and np.allclose(ours, stored, rtol=1e-9, atol=1e-6)
            and all(
                _agree(totals.get(bot, Totals()), stored_totals.get(bot, Totals()))
                for bot in {*totals, *stored_totals}
            )
        ):
            yield f"The sums from which {division.title} is rated are not those of its games."


def _agree(one: Totals, other: Totals) -> bool:
    """Compare all but the time taken, which the games do not record."""
    names = [field.name for field in fields(Totals) if field.name != "seconds"]
    return all(isclose(getattr(one, name), getattr(other, name), abs_tol=1e-6) for name in names)
