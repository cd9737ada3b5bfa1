"""What bots printed at each move. A tournament keeps the earliest, and a ladder the newest."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from sqlmodel import Field, SQLModel

from arena.engine.record import MAX_OUTPUT_BYTES
from arena.store.database import Database
from arena.store.tables import Entrant, Tournament
from arena.store.tournaments import add_output
from arena.words import MAX_WORDS_BYTES, MOVE_COST_BYTES, Words, last_words, size_of

_OF_ENTRANT = "FROM words WHERE tournament_id = ? AND entrant = ?"
_SIZE = f"total(length(CAST(text AS BLOB)) + {MOVE_COST_BYTES})"
_FAULTS_SPARED = 10  # the latest games in which a version faulted, whose last words stay
# Each game that has words, oldest first: its size, its card game, and whether the bot faulted in it.
_GAMES_WITH_WORDS = f"""
SELECT said.game, size,
  (SELECT division.game FROM ladder_seat JOIN division ON division.id = division_id
   WHERE ladder_seat.tournament_id = :ladder AND entrant = :bot AND ladder_seat.first_game <= said.game
   ORDER BY ladder_seat.first_game DESC LIMIT 1),
  EXISTS (SELECT 1 FROM game JOIN fault ON game_id = game.id
   WHERE tournament_id = :ladder AND number = said.game AND json_extract(seats, '$[' || seat || ']') = :bot)
FROM (SELECT game, {_SIZE} AS size FROM words WHERE tournament_id = :ladder AND entrant = :bot GROUP BY game)
  AS said ORDER BY said.game
"""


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
        _insert(database, tournament, words)


def add_newest_words(database: Database, ladder: Tournament, spoken: Sequence[Words]) -> None:
    """Within a transaction. Past a version's allowance, its oldest words make room."""
    for words in spoken:
        _insert(database, ladder, words)
    for bot in {words.bot for words in spoken}:
        if (excess := _used(database, ladder, bot) - MAX_WORDS_BYTES) > 0:
            _drop_oldest(database, ladder, bot, excess)


def _drop_oldest(database: Database, ladder: Tournament, bot: int, excess: float) -> None:
    """Drop whole games, from whichever card game holds the most. The allowance stays spent."""
    rows = database.sql.execute(_GAMES_WITH_WORDS, {"ladder": ladder.id, "bot": bot}).fetchall()
    spared = [game for game, _, _, faulted in rows if faulted][-_FAULTS_SPARED:]
    games: dict[str, deque[tuple[int, int]]] = defaultdict(deque)
    held = Counter[str]()
    for game, size, card_game, _ in rows:
        games[card_game].append((game, int(size)))
        held[card_game] += int(size)
    while held.total():
        ((card_game, _),) = held.most_common(1)
        game, size = games[card_game].popleft()
        held[card_game] -= size
        kept = {}
        if game in spared:
            texts = _read(database, ladder, bot, game)
            kept = last_words({at: text.encode() for at, text in texts.items()})
        if (excess := excess - size + size_of(kept)) < 0:
            return
        database.sql.execute(f"DELETE {_OF_ENTRANT} AND game = ?", (ladder.id, bot, game))
        _insert(database, ladder, Words(game, bot, True, kept))


def add_newest_output(
    database: Database, entrant: Entrant, first_game: int, data: bytes, dropped: int
) -> None:
    """Add a sitting's output, within a transaction. The oldest sittings make room, but the trial stays."""
    database.session.flush()
    key, of_entrant = (
        (entrant.tournament_id, entrant.number),
        "FROM output WHERE tournament_id = ? AND entrant = ?",
    )
    query = (
        f"SELECT first_game, length(CAST(text AS BLOB)) {of_entrant} AND first_game > 0 ORDER BY first_game"
    )
    if entrant.output_kept + len(data) > MAX_OUTPUT_BYTES:
        for oldest, size in database.sql.execute(query, key).fetchall():
            database.sql.execute(f"DELETE {of_entrant} AND first_game = ?", (*key, oldest))
            entrant.output_kept = max(0, entrant.output_kept - size)
            entrant.output_dropped += size
            if entrant.output_kept + len(data) <= MAX_OUTPUT_BYTES:
                break
    add_output(database, entrant, first_game, data, dropped)


def _insert(database: Database, tournament: Tournament, words: Words) -> None:
    database.sql.executemany(
        "INSERT INTO words (tournament_id, entrant, game, at, text) VALUES (?, ?, ?, ?, ?)",
        [(tournament.id, words.bot, words.game, at, text) for at, text in words.texts().items()],
    )


def read_words(database: Database, tournament: Tournament, entrant: Entrant, game_id: int) -> dict[int, str]:
    """By index into the game's moves. The index after the last move is the bot's `game_over`."""
    return _read(database, tournament, entrant.number, game_id)


def _read(database: Database, tournament: Tournament, bot: int, game_id: int) -> dict[int, str]:
    query = f"SELECT at, text {_OF_ENTRANT} AND game = ? ORDER BY at"
    return dict(database.sql.execute(query, (tournament.id, bot, game_id)))


def allowance_is_spent(database: Database, tournament: Tournament, entrant: Entrant) -> bool:
    return _used(database, tournament, entrant.number) >= MAX_WORDS_BYTES


def _used(database: Database, tournament: Tournament, bot: int) -> int:
    query = f"SELECT {_SIZE} {_OF_ENTRANT}"
    return int(database.sql.execute(query, (tournament.id, bot)).fetchone()[0])
