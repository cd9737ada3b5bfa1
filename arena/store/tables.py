"""The tables. Any change here needs a migration; docs/database.md describes them for readers of SQL."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy.orm import object_session
from sqlmodel import JSON, Field, Index, Relationship, SQLModel, UniqueConstraint, text

from arena.engine.registry import game_title
from arena.schedule.fixtures import Fixtures, division_key


def owned_by(column: str, **options: Any) -> Any:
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
    tournament_id: int = owned_by("tournament.id", primary_key=True)
    number: int = Field(primary_key=True)  # from 0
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
    retired: bool = False  # a later version has taken its place, or its bot has left the ladder
    # The rest is private, and fixed as it enters. With an author, `name` follows that author's.
    author_id: int | None = None
    members: list[int] = Field(default_factory=list, sa_type=JSON)  # the people whose grade it is
    handed_in: bool | None = None
    late: bool | None = None
    late_known: bool = False  # whether a course system said so, either way
    problem: str | None = None  # why its author's latest entry does not count, or why it has no author

    @property
    def label(self) -> str:
        """`ada@3`, which tells it from the other versions of its bot."""
        return self.name if self.version is None else f"{self.name}@{self.version}"


class Batch(SQLModel, table=True):
    """Tables of a division that are stored together, before they are played. A round is one."""

    __table_args__ = (Index("unfinished_batch", "division_id", sqlite_where=text("finished = 0")),)

    division_id: int = owned_by("division.id", primary_key=True)
    first_game: int = Field(primary_key=True)
    games: int
    swiss_round: int  # its number in the division, from which its deals are drawn
    tables: list[list[int]] = Field(sa_type=JSON)
    deals: int  # at each table
    same_deals: bool = False  # as those of the division's other batches
    finished: bool = False
    bye: int | None = None

    @property
    def ids(self) -> range:
        return range(self.first_game, self.first_game + self.games)


class Division(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    tournament_id: int = owned_by("tournament.id")
    game: str
    players: int
    options: dict[str, Any] = Field(sa_type=JSON)
    bots: list[int] = Field(sa_type=JSON)
    design: str
    rounds: int  # its first batches, whose games' ids are set aside from `first_game` on
    tables: int  # in each round
    deals: int  # at each table
    first_game: int
    job_games: int  # the caps that cut its games into jobs
    job_bots: int
    tiled: bool = False  # whether its jobs are blocks of the field, and not runs of tables in order
    rules_version: int = 1
    batch_count: int = 0  # these two count the batches beyond its rounds
    batch_games: int = 0

    batches: list[Batch] = _children("Batch.first_game")

    @property
    def title(self) -> str:
        return f"{game_title(self.game)} for {self.players}"

    @property
    def games(self) -> int:
        return len(self.scheduled_ids) + self.batch_games

    @property
    def scheduled_ids(self) -> range:
        """The games of its rounds, whether or not those are stored yet."""
        return range(self.first_game, self.first_game + self.rounds * self.tables * self.deals * self.players)

    @property
    def game_ids(self) -> "GameIds":
        return GameIds(self)

    def fixtures(self, seed: str, batch: Batch) -> Fixtures:
        key, players = division_key(seed, self.game, self.players), self.players
        return Fixtures(
            key, batch.swiss_round, batch.tables, players, batch.deals, batch.first_game, batch.same_deals
        )


@dataclass(frozen=True)
class GameIds:
    """The ids of a division's games: those of its rounds, and then those of each further batch."""

    division: Division

    def ranges(self) -> list[range]:
        """In rising order."""
        return [self.division.scheduled_ids, *self._batches("ORDER BY first_game")]

    @property
    def stop(self) -> int:
        """One past the last."""
        return self.ranges()[-1].stop

    def __contains__(self, id: int) -> bool:
        if id in self.division.scheduled_ids:
            return True
        nearest = self._batches("AND first_game <= ? ORDER BY first_game DESC LIMIT 1", id)
        return any(id in ids for ids in nearest)

    def _batches(self, clause: str, *parameters: int) -> list[range]:
        if not self.division.batch_count:
            return []
        session = object_session(self.division)
        if session is None:
            return [batch.ids for batch in self.division.batches[self.division.rounds :]]
        # A ladder has too many batches to load them all as objects.
        query = "SELECT first_game, first_game + games FROM batch WHERE division_id = ? AND swiss_round > ? "
        rows = session.connection().exec_driver_sql(
            query + clause, (self.division.id, self.division.rounds, *parameters)
        )
        return [range(*row) for row in rows]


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
    settling: dict[str, Any] | None = Field(default=None, sa_type=JSON(none_as_null=True))
    by_places: bool = False  # begun in format 1 or 2, whose overall table counts places

    entrants: list[Entrant] = _children("Entrant.number")
    divisions: list[Division] = _children("Division.id")

    @property
    def games(self) -> int:
        return sum(division.games for division in self.divisions)

    def entrant(self, number: int) -> Entrant:
        """Without loading all of them, as a ladder has thousands. Raises IndexError if there is none."""
        session = None if "entrants" in vars(self) else object_session(self)
        return (session and session.get(Entrant, (self.id, number))) or self.entrants[number]

    def division_of(self, id: int) -> Division:
        """The division that has a game of that id, which must be from 1 to `games`."""
        return next(division for division in self.divisions if id in division.game_ids)

    @property
    def status(self) -> str:
        return "finished" if self.finished_at else "unfinished"

    @property
    def names(self) -> list[str]:
        """By entrant's number."""
        return [entrant.name for entrant in self.entrants]


class GameRow(SQLModel, table=True):
    __tablename__ = "game"
    __table_args__ = (UniqueConstraint("tournament_id", "number"),)

    id: int = Field(default=None, primary_key=True)
    tournament_id: int = owned_by("tournament.id")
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

    game_id: int = owned_by("game.id", primary_key=True)
    number: int = Field(primary_key=True)
    seat: int
    phase: str
    move: int
    cpu_us: int


class FaultRow(SQLModel, table=True):
    __tablename__ = "fault"

    game_id: int = owned_by("game.id", primary_key=True)
    at: int = Field(primary_key=True)
    seat: int
    kind: str
    message: str
    traceback: str


class OutputRow(SQLModel, table=True):
    """What a bot printed in the sitting that began with `first_game`, or in its trial if that is 0."""

    __tablename__ = "output"

    tournament_id: int = owned_by("tournament.id", primary_key=True)
    entrant: int = Field(primary_key=True)
    first_game: int = Field(primary_key=True)
    text: str
