"""Storing batches, and finding those that are still to be played."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import col, func, select, text

from arena.store.database import Database
from arena.store.tables import Batch, Division, Tournament


class NewBatch(NamedTuple):
    """Tables of entrants' numbers, and the deals that each is to play."""

    division: Division
    tables: Sequence[Sequence[int]]
    deals: int
    bye: int | None = None
    # All such batches of a division play the same deals from the same seats, table for table.
    same_deals: bool = False


def add_batch(database: Database | None, tournament: Tournament, new: NewBatch) -> Batch:
    """Add a batch, within a transaction, or with no database to a tournament that is not stored yet.

    It is the division's next round, if that has any left. Otherwise it takes the tournament's next game ids.
    """
    division = new.division
    games = len(new.tables) * new.deals * division.players
    if (stored := rounds_stored(database, division)) < division.rounds:
        number, first_game = stored + 1, division.first_game + stored * games
    else:
        number = division.rounds + 1 + (0 if new.same_deals else division.batch_count)
        first_game = tournament.games + 1
        division.batch_count += 1
        division.batch_games += games
    batch = Batch(
        division_id=division.id,
        first_game=first_game,
        games=games,
        swiss_round=number,
        tables=[list(table) for table in new.tables],
        deals=new.deals,
        same_deals=new.same_deals,
        bye=new.bye,
    )
    if database is None:
        division.batches.append(batch)
    else:  # appending would load every earlier batch
        database.session.add(batch)
        database.session.flush()
        database.session.expire(division, ["batches"])
    return batch


def rounds_stored(database: Database | None, division: Division) -> int:
    if division.batch_count or not division.rounds:
        return division.rounds
    if database is None:
        return len(division.batches)
    return database.session.exec(select(func.count()).where(Batch.division_id == division.id)).one()


def unfinished_batches(database: Database, tournament: Tournament) -> list[tuple[Division, Batch]]:
    """Oldest first."""
    divisions = {division.id: division for division in tournament.divisions}
    query = select(Batch).where(col(Batch.division_id).in_(divisions), text("finished = 0"))
    batches = sorted(database.session.exec(query), key=lambda batch: batch.first_game)
    return [(divisions[batch.division_id], batch) for batch in batches]
