"""The tables. Any change here needs a migration; docs/formats.md describes them for readers of SQL."""

from datetime import UTC, datetime
from typing import Any

from sqlmodel import JSON, Field, Relationship, SQLModel, UniqueConstraint

from arena.engine.registry import GAMES
from arena.schedule import Round
from arena.schedule.fixtures import Fixtures, division_key


def _owner(column: str, **options: Any) -> Any:
    return Field(default=None, foreign_key=column, ondelete="CASCADE", nullable=False, **options)


def _children(order_by: str) -> Any:
    return Relationship(
        cascade_delete=True, passive_deletes=True, sa_relationship_kwargs={"order_by": order_by}
    )


class SourceFile(SQLModel, table=True):
    __tablename__ = "source_file"

    sha256: str = Field(primary_key=True)  # of the whole bot
    path: str = Field(primary_key=True)
    content: bytes


class Entrant(SQLModel, table=True):
    tournament_id: int = _owner("tournament.id", primary_key=True)
    number: int = Field(primary_key=True)  # its place in the roster, from 0
    name: str
    sha256: str | None = None
    main: str = ""
    games: list[str] = Field(default_factory=list, sa_type=JSON)
    benched: list[str] = Field(default_factory=list, sa_type=JSON)
    hears_game_over: bool = True
    excluded: str | None = None  # the reason
    output_kept: int = 0  # bytes
    output_dropped: int = 0
    version: int | None = None  # of its author's bot, if the source is a recorded one
    disqualified: str | None = None  # the reason, which may be empty
    reference: bool = False  # one of a gauntlet's reference bots
    after_feedback: bool = False  # added to a gauntlet after its feedback went out


class Pairing(SQLModel, table=True):
    """The tables of one round. A round robin has one round."""

    division_id: int = _owner("division.id", primary_key=True)
    swiss_round: int = Field(primary_key=True)
    tables: list[list[int]] = Field(sa_type=JSON)
    bye: int | None = None


class Division(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    tournament_id: int = _owner("tournament.id")
    game: str
    players: int
    options: dict[str, Any] = Field(sa_type=JSON)
    bots: list[int] = Field(sa_type=JSON)
    design: str
    rounds: int
    tables: int  # in each round
    deals: int  # at each table
    first_game: int
    job_games: int  # the caps that cut its games into jobs
    job_bots: int
    tiled: bool = False  # whether its jobs are blocks of the field, and not runs of tables in order
    rules_version: int = 1

    pairings: list[Pairing] = _children("Pairing.swiss_round")

    @property
    def is_swiss(self) -> bool:
        return self.design == "Swiss"

    @property
    def paired_rounds(self) -> list[Round]:
        return [Round(tuple(map(tuple, pairing.tables)), pairing.bye) for pairing in self.pairings]

    @property
    def title(self) -> str:
        return f"{GAMES[self.game].title} for {self.players}"

    @property
    def games(self) -> int:
        return self.rounds * self.tables * self.deals * self.players

    @property
    def game_ids(self) -> range:
        return range(self.first_game, self.first_game + self.games)

    def fixtures(self, seed: str, pairing: Pairing) -> Fixtures:
        """The games of one of its rounds."""
        first_game = self.first_game + (pairing.swiss_round - 1) * (self.games // self.rounds)
        key = division_key(seed, self.game, self.players)
        return Fixtures(key, pairing.swiss_round, pairing.tables, self.players, self.deals, first_game)


class Tournament(SQLModel, table=True):
    # Ids are never used twice, because lock files are named after them.
    __table_args__ = (UniqueConstraint("name"), {"sqlite_autoincrement": True})

    id: int = Field(default=None, primary_key=True)
    name: str
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    finished_at: datetime | None = None
    seed: str
    practice: bool
    private: bool
    sandbox: bool  # true only if every game was played in it
    format: str
    limits: dict[str, Any] = Field(sa_type=JSON)
    stand_in: str  # the hash of its source
    site: str | None = None  # where to publish at the end, from the database's folder
    games_played: int = 0
    season: str | None = None
    feedback_at: datetime | None = None  # when its feedback first went out

    entrants: list[Entrant] = _children("Entrant.number")
    divisions: list[Division] = _children("Division.first_game")

    @property
    def games(self) -> int:
        return sum(division.games for division in self.divisions)

    @property
    def status(self) -> str:
        return "finished" if self.finished_at else "unfinished"

    @property
    def names(self) -> list[str]:
        """By roster number."""
        return [entrant.name for entrant in self.entrants]


class GameRow(SQLModel, table=True):
    __tablename__ = "game"
    __table_args__ = (UniqueConstraint("tournament_id", "number"),)

    id: int = Field(default=None, primary_key=True)
    tournament_id: int = _owner("tournament.id")
    number: int  # the `id` of the export
    swiss_round: int
    table_number: int
    deal: int
    seats: list[int | None] = Field(sa_type=JSON)
    rules_version: int
    shuffles: bytes
    scores: list[int] = Field(sa_type=JSON)
    places: list[int] = Field(sa_type=JSON)
    digest: bytes


class MoveRow(SQLModel, table=True):
    __tablename__ = "move"
    __table_args__ = ({"sqlite_with_rowid": False},)

    game_id: int = _owner("game.id", primary_key=True)
    number: int = Field(primary_key=True)
    seat: int
    phase: str
    move: int
    cpu_us: int


class FaultRow(SQLModel, table=True):
    __tablename__ = "fault"

    game_id: int = _owner("game.id", primary_key=True)
    at: int = Field(primary_key=True)
    seat: int
    kind: str
    message: str
    traceback: str


class OutputRow(SQLModel, table=True):
    """What a bot printed in the sitting that began with `first_game`, or in its trial if that is 0."""

    __tablename__ = "output"

    tournament_id: int = _owner("tournament.id", primary_key=True)
    entrant: int = Field(primary_key=True)
    first_game: int = Field(primary_key=True)
    text: str
