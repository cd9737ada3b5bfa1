"""Batches: tables that are added to a division while its tournament is played, or after."""

from collections.abc import Iterable, Sequence

from sqlmodel import col, select, text

from arena.store.database import Database
from arena.store.tables import Batch, Division, Tournament


def add_batch(
    database: Database | None,
    tournament: Tournament,
    division: Division,
    tables: Iterable[Sequence[int]],
    deals: int,
    same_deals: bool = False,
) -> Batch:
    """Within a transaction, or with no database for a tournament that is not stored yet.

    The batch takes the tournament's next game ids. It gets fresh deals, unless it has `same_deals`: all such
    batches of a division play the same deals from the same seats, table for table.
    """
    seated = [list(table) for table in tables]
    batch = Batch(
        division_id=division.id,
        first_game=tournament.games + 1,
        games=len(seated) * deals * division.players,
        swiss_round=division.rounds + 1 + (0 if same_deals else division.batch_count),
        tables=seated,
        deals=deals,
        same_deals=same_deals,
    )
    division.batch_count += 1
    division.batch_games += batch.games
    if database is None:
        division.batches.append(batch)
    else:  # appending would load every earlier batch
        database.session.add(batch)
        database.session.flush()
        database.session.expire(division, ["batches"])
    return batch


def unfinished_batches(database: Database, tournament: Tournament) -> list[tuple[Division, Batch]]:
    """Oldest first."""
    divisions = {division.id: division for division in tournament.divisions}
    query = select(Batch).where(col(Batch.division_id).in_(divisions), text("finished = 0"))
    batches = sorted(database.session.exec(query), key=lambda batch: batch.first_game)
    return [(divisions[batch.division_id], batch) for batch in batches]
