"""Who sat in a game, as a replay's page names them and links to them."""

from arena.site.paths import bot_page
from arena.store.database import Database

# A bot has a page while one of its versions plays, or is disqualified.
_SEATS = """
SELECT entrant.name, EXISTS (
  SELECT 1 FROM entrant AS own WHERE own.tournament_id = game.tournament_id AND own.name = entrant.name
  AND NOT own.retired AND (own.excluded IS NULL OR own.disqualified NOT NULL))
FROM game, json_each(game.seats) AS seat
LEFT JOIN entrant ON entrant.tournament_id = game.tournament_id AND entrant.number = seat.value
WHERE game.tournament_id = ? AND game.number = ? ORDER BY seat.key
"""


def seat_pages(database: Database, tournament: int, game: int) -> tuple[tuple[str | None, str | None], ...]:
    """Each seat's name today, and its page in the tournament's folder. A bot that has left has no page."""
    rows = database.sql.execute(_SEATS, (tournament, game))
    return tuple((name, bot_page(name) if has_page else None) for name, has_page in rows)
