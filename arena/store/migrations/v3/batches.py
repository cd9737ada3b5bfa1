"""Format 3: a round is a batch, and a ladder counts forfeits as a tournament does."""

import sqlalchemy as sa
from alembic import op

_ROUNDS = """
INSERT INTO batch (division_id, first_game, games, swiss_round, deals, tables, same_deals, finished, bye)
SELECT id, first, games, swiss_round, deals, tables, 0, games = (
  SELECT count(*) FROM game WHERE tournament_id = round.tournament_id
    AND number >= first AND number < first + games
), bye
FROM (
  SELECT id, tournament_id, swiss_round, deals, pairing.tables, bye,
    division.tables * deals * players AS games,
    first_game + (swiss_round - 1) * division.tables * deals * players AS first
  FROM pairing JOIN division ON id = division_id
) AS round
"""

_FORFEITS = """
CREATE TEMP TABLE forfeit AS
SELECT game_id, seat FROM fault WHERE kind NOT IN ('error', 'illegal')
  AND (substr(message, 1, 9) = 'benched: ' OR substr(message, 1, 11) = 'forfeited: ')
"""

# For each seat of a ladder's game that had a forfeit: whether it forfeited, and whether it won a walkover.
_SEATS = """
CREATE TEMP TABLE correction AS
SELECT division.id AS division_id, seat.value AS entrant,
  sum(instr(forfeited, ',' || seat.key || ',') > 0) AS forfeits,
  sum(count = players - 1 AND seat.key NOT IN (SELECT fault.seat FROM fault WHERE game_id = game.id))
    AS walkovers
FROM (
  SELECT game_id, count(*) AS count, ',' || group_concat(seat) || ',' AS forfeited
  FROM forfeit GROUP BY game_id
) AS marked
JOIN game ON game.id = marked.game_id
JOIN division ON division.tournament_id = game.tournament_id AND design = 'ladder' AND number < (
  SELECT first_game + games FROM batch WHERE division_id = division.id AND first_game <= number
  ORDER BY first_game DESC LIMIT 1
)
JOIN json_each(game.seats) AS seat
GROUP BY 1, 2
"""

_TOTALS = """
INSERT INTO ladder_totals (division_id, entrant, deals, games, faults, forfeits, wins, seconds, pace)
SELECT division_id, entrant, deals, games, faults, coalesce(forfeits, 0),
  wins - coalesce(walkovers, 0), seconds, pace
FROM ladder_form LEFT JOIN correction USING (division_id, entrant)
"""


def upgrade() -> None:
    op.add_column("batch", sa.Column("bye", sa.Integer))
    op.execute(_ROUNDS)
    op.drop_table("pairing")

    owner = sa.ForeignKey("division.id", ondelete="CASCADE")
    op.create_table(
        "ladder_totals",
        sa.Column("division_id", sa.Integer, owner, primary_key=True),
        sa.Column("entrant", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("deals", "games", "faults", "forfeits")),
        *(sa.Column(name, sa.Float, nullable=False) for name in ("wins", "seconds", "pace")),
    )
    for statement in (_FORFEITS, _SEATS, _TOTALS):
        op.get_bind().exec_driver_sql(statement)
    for table in ("forfeit", "correction", "ladder_form"):
        op.drop_table(table)
