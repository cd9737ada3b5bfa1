"""What bots printed at each move."""

from collections.abc import Sequence

from sqlmodel import Field, SQLModel

from arena.store.database import Database
from arena.store.tables import Entrant, Tournament
from arena.words import MAX_WORDS_BYTES, MOVE_COST_BYTES, Words, last_words, size_of

_OF_ENTRANT = "FROM words WHERE tournament_id = ? AND entrant = ?"


class WordsRow(SQLModel, table=True):
    __tablename__ = "words"

    tournament_id: int = Field(foreign_key="tournament.id", ondelete="CASCADE", primary_key=True)
    entrant: int = Field(primary_key=True)
    game: int = Field(primary_key=True)  # the `id` of the export
    at: int = Field(primary_key=True)  # an index into the game's moves, or one past them for `game_over`
    text: str


def add_words(database: Database, tournament: Tournament, spoken: Sequence[Words]) -> None:
    """Within a transaction. Past a bot's allowance, only the end of a game in which it faulted is kept."""
    used = {bot: _used(database, tournament, bot) for bot in {words.bot for words in spoken}}
    for words in spoken:
        if used[words.bot] >= MAX_WORDS_BYTES:
            words = words._replace(moves=last_words(words.moves) if words.faulted else {})
        used[words.bot] += size_of(words.moves)
        database.sql.executemany(
            "INSERT INTO words (tournament_id, entrant, game, at, text) VALUES (?, ?, ?, ?, ?)",
            [(tournament.id, words.bot, words.game, at, text) for at, text in words.texts().items()],
        )


def read_words(database: Database, tournament: Tournament, entrant: Entrant, game_id: int) -> dict[int, str]:
    """By index into the game's moves. The index after the last move is the bot's `game_over`."""
    query = f"SELECT at, text {_OF_ENTRANT} AND game = ? ORDER BY at"
    return dict(database.sql.execute(query, (tournament.id, entrant.number, game_id)))


def allowance_is_spent(database: Database, tournament: Tournament, entrant: Entrant) -> bool:
    return _used(database, tournament, entrant.number) >= MAX_WORDS_BYTES


def _used(database: Database, tournament: Tournament, bot: int) -> int:
    query = f"SELECT total(length(CAST(text AS BLOB)) + {MOVE_COST_BYTES}) {_OF_ENTRANT}"
    return int(database.sql.execute(query, (tournament.id, bot)).fetchone()[0])
