"""A ladder's scores: from its running sums, or from the standings that it last stored."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from math import isclose
from typing import Any

import numpy as np

from arena.results.scores import Divisions, Scores
from arena.scoring import DivisionScore, OverallRow, OverallTable, Row, overall
from arena.scoring.pairs import Form, PairTally, sum_up
from arena.sources.names import name_key
from arena.store.database import Database
from arena.store.games import read_outcomes
from arena.store.tables import Division, Tournament
from arena.store.tallies import Meetings, ladder_row, read_forms, read_pairs
from arena.tournaments.ladder.board import Board, is_ranked, load_boards

_ROW_KEYS = ("version", "provisional", "provisional_because")


def score(database: Database, tournament: Tournament, boards: Sequence[Board] | None = None) -> Scores:
    """Rank the current versions. A ladder that is being played passes the `boards` that it holds."""
    held, boards = boards, boards or load_boards(database, tournament)
    ladder, entrants = ladder_row(database, tournament), tournament.entrants
    divisions = [_scored(database, board.division, board.rows()) for board in boards]
    if not held:  # these scores may be read after the database is closed
        divisions = [(each, replace(it, head_to_head=dict(it.head_to_head))) for each, it in divisions]
    by_row: dict[tuple[int | None, int], dict[str, Any]] = {}
    for board, (division, scored) in zip(boards, divisions, strict=True):
        provisional = board.provisional()
        for row in scored.rows:
            own = {"version": entrants[row.bot].version, "provisional": row.bot in provisional}
            by_row[division.id, row.bot] = own | {"provisional_because": provisional.get(row.bot)}
            by_row.setdefault((None, row.bot), own)["provisional"] |= own["provisional"]

    current = [entrant for entrant in entrants if not entrant.retired and entrant.disqualified is None]
    excluded = {entrant.name: entrant.excluded for entrant in current if entrant.excluded} | ladder.left_out
    more = {
        "bots": [
            {"bot": each.name, "sha256": each.sha256, "games": list(each.games), "version": each.version}
            for each in current
            if is_ranked(each)
        ],
        "excluded": [{"bot": name, "reason": reason} for name, reason in excluded.items()],
        "ladder": {
            "at_rest": ladder.at_rest,
            "precision": ladder.precision,
            "budget": ladder.budget,
            "anchors": [
                entrants[board.playing[board.pinned.anchor]].name if board.pinned else None
                for board in boards
            ],
        },
    }
    tables = overall([(division.game, scored) for division, scored in divisions])
    return Scores(divisions, tables, more=more, more_by_row=by_row)


def stored_scores(database: Database, tournament: Tournament, standings: dict[str, Any]) -> Scores:
    """The scores that those standings were made from, as far as pages need them. It fits nothing."""
    versions = {(name_key(each.name), each.version): each.number for each in tournament.entrants}
    numbers = {bot["bot"]: versions[name_key(bot["bot"]), bot["version"]] for bot in standings["bots"]}
    by_row: dict[tuple[int | None, int], dict[str, Any]] = {}

    def rows(kind: type[Any], table: int | None, stored: list[dict[str, Any]]) -> tuple[Any, ...]:
        found = []
        for row in stored:
            bot, close_to = numbers[row["bot"]], tuple(numbers[name] for name in row["close_to"])
            by_row[table, bot] = {key: row[key] for key in _ROW_KEYS if key in row}
            values = {field.name: row.get(field.name) for field in fields(kind)}
            found.append(
                kind(**values | {"bot": bot, "close_to": close_to, "rank": row["rank"] or len(stored)})
            )
        return tuple(found)

    divisions: Divisions = [
        _scored(database, division, rows(Row, division.id, stored["rows"]))
        for division, stored in zip(tournament.divisions, standings["divisions"], strict=True)
    ]
    stored_tables = {None: standings["overall"], **standings["overall_by_game"]}
    tables = [
        OverallTable(game, rows(OverallRow, None, each)) for game, each in stored_tables.items() if each
    ]
    more = {key: standings[key] for key in ("bots", "excluded", "ladder")}
    return Scores(divisions, tables, more=more, more_by_row=by_row)


def _scored(database: Database, division: Division, rows: tuple[Row, ...]) -> tuple[Division, DivisionScore]:
    bots = [row.bot for row in rows]
    return division, DivisionScore(rows, Meetings(database, division, bots), dict.fromkeys(bots, ()), (), {})


def check_sums(database: Database, tournament: Tournament) -> Iterator[str]:
    """Yield a sentence for each division whose running sums are not those of its games."""
    for division in tournament.divisions:
        pairs, forms = PairTally(), dict[int, Form]()
        for batch in division.batches:
            more_pairs, more_forms = sum_up(read_outcomes(database, tournament, batch.ids))
            pairs.add(more_pairs)
            forms |= {bot: forms.get(bot, Form()) + form for bot, form in more_forms.items()}
        ours, stored = (_sorted(tally) for tally in (pairs, read_pairs(database, division)))
        stored_forms = read_forms(database, division)
        if not (
            ours.shape == stored.shape
            and np.allclose(ours, stored, rtol=1e-9, atol=1e-6)
            and all(
                _agree(forms.get(bot, Form()), stored_forms.get(bot, Form()))
                for bot in {*forms, *stored_forms}
            )
        ):
            yield f"The sums from which {division.title} is rated are not those of its games."


def _sorted(tally: PairTally) -> Any:
    return tally.rows[np.lexsort(tally.rows[:, :2].T)]


def _agree(one: Form, other: Form) -> bool:
    """But for the time taken, which the games do not record."""
    names = [field.name for field in fields(Form) if field.name != "seconds"]
    return all(isclose(getattr(one, name), getattr(other, name), abs_tol=1e-6) for name in names)
