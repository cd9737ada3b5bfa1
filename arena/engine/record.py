"""A played game: its compact form, its export, and playing it again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import msgspec

from arena.engine.chance import seat_seed
from arena.engine.game import Game
from arena.engine.registry import find_game, require_rules
from arena.engine.state import State, View, as_integer, as_seat
from arena.errors import ArenaError

MAX_OUTPUT_BYTES = 64 * 1024  # kept for each bot in a tournament

FaultKind = Literal["error", "illegal", "timeout", "memory", "crash"]
Move = tuple[int, str, int, int]  # seat, phase, move, CPU microseconds
DealId = tuple[int, int, int]  # round, table and deal: what a division's games on the same cards share
Exported = Mapping[str, Any]  # one line of `arena export`


class Fault(msgspec.Struct, frozen=True):
    seat: int
    at: int  # an index into the game's moves
    kind: str
    message: str
    traceback: str = ""

    @property
    def is_absence(self) -> bool:
        """Whether the bot had been stopped before this game, and so never played it."""
        # A bot words its own `error` and `illegal` faults, so their messages prove nothing.
        return self.kind not in ("error", "illegal") and self.message.startswith(("benched: ", "forfeited: "))


class Fixture(msgspec.Struct, frozen=True, gc=False):
    """A game's place in its division's schedule. `seats` holds entrants' numbers, and None for a stand-in."""

    id: int
    swiss_round: int
    table: int
    deal: int
    seats: tuple[int | None, ...]

    @classmethod
    def of(cls, record: Exported) -> "Fixture":
        """The fixture of an exported game, without its seats. One that names no deal has its own."""
        id = record["id"]
        return cls(id, record.get("swiss_round", 1), record.get("table", 1), record.get("deal", id), ())

    @property
    def deal_id(self) -> DealId:
        return self.swiss_round, self.table, self.deal


class GameRecord(msgspec.Struct, frozen=True, gc=False):
    fixture: Fixture
    rules_version: int
    shuffles: bytes
    moves: Sequence[Move]
    faults: Sequence[Fault]
    scores: tuple[int, ...]
    places: tuple[int, ...]

    @property
    def outcome(self) -> "Outcome":
        at, faulted = self.fixture, tuple(fault.seat for fault in self.faults)
        absent = tuple(fault.seat for fault in self.faults if fault.is_absence)
        return Outcome(*at.deal_id, at.seats, self.places, faulted, absent)

    def digest(self) -> bytes:
        """A checksum of the whole record. Stored ones must keep matching, so the layout is spelt out."""
        at = self.fixture
        faults = [(fault.seat, fault.at, fault.kind, fault.message) for fault in self.faults]
        head = (at.id, at.swiss_round, at.table, at.deal, at.seats, self.rules_version)
        whole = (head, self.shuffles, self.moves, faults, self.scores, self.places)
        return blake2b(msgspec.msgpack.encode(whole), digest_size=16).digest()


class BadRecord(ArenaError, ValueError):
    """A recorded game that does not follow the rules."""


def export(
    record: GameRecord,
    key: bytes,
    tournament: str,
    game: Game,
    options: Mapping[str, Any],
    names: Sequence[str],
) -> dict[str, Any]:
    at = record.fixture
    return {
        "tournament": tournament,
        "id": at.id,
        "game": game.name,
        "rules_version": record.rules_version,
        "options": dict(options),
        "swiss_round": at.swiss_round,
        "table": at.table,
        "deal": at.deal,
        "seats": [None if bot is None else names[bot] for bot in at.seats],
        "seeds": [seat_seed(key, seat) for seat in range(len(at.seats))],
        "shuffles": list(map(game.export_shuffle, game.split_shuffles(record.shuffles, len(at.seats)))),
        "moves": [{"seat": s, "phase": p, "move": m, "cpu_us": us} for s, p, m, us in record.moves],
        "faults": [{"seat": f.seat, "at": f.at, "kind": f.kind, "message": f.message} for f in record.faults],
        "scores": list(record.scores),
        "places": list(record.places),
    }


@contextmanager
def _reading() -> Iterator[None]:
    """Turn whatever a malformed export sets off into a `BadRecord`."""
    try:
        yield
    except IndexError:
        raise BadRecord("a shuffle is missing") from None
    except KeyError as error:
        raise BadRecord(f"it has no {error}") from None
    except (TypeError, ValueError) as error:
        raise BadRecord(str(error)) from None


def follow(state: State, moves: Iterable[Sequence[Any]]) -> Iterator[State]:
    """Make a whole game's moves, yielding `state` before each and after the last.

    A move starts with its seat, phase and number. Raises BadRecord unless they are just those of the rules.
    """
    for at, made in enumerate(moves):
        move = as_integer(made[2])
        if made[0] != state.seat or made[1] != state.phase or move is None or move not in state.legal:
            raise BadRecord(f"move {at} breaks the rules")
        yield state
        state.advance(move)
    if not state.over:
        raise BadRecord("its moves stop before the end")
    yield state


def replay(record: Exported) -> Iterator[State]:
    """Yield one state, changing in place: before each move of an exported game, and after the last."""
    with _reading():
        game, players = find_game(record["game"]), len(record["seats"])
        if record["rules_version"] > game.rules_version and game.built_in:
            raise BadRecord(f"its rules are version {record['rules_version']}: upgrade card-arena")
        require_rules(game.name, record["rules_version"])
        game.check_players(players)
        shuffles = [game.import_shuffle(shuffle) for shuffle in record["shuffles"]]
        state = game.start(players, game.read_options(record["options"]), shuffles.__getitem__)
        yield from follow(state, map(itemgetter("seat", "phase", "move"), record["moves"]))


def views(record: Exported, seat: int) -> Iterator[View]:
    """The views that `seat` was given in an exported game: up to its fault, if it had one."""
    with _reading():
        players = len(record["seats"])
        last = min((f["at"] for f in record["faults"] if f["seat"] == seat), default=len(record["moves"]))
    seat = as_seat(seat, players)
    for at, state in enumerate(replay(record)):
        if state.seat == seat and not state.over and at <= last:
            yield state.view(seat)


def seat_names(seats: Sequence[str | None]) -> list[str]:
    return [f"stand-in {seat}" if name is None else name for seat, name in enumerate(seats)]


class Outcome(NamedTuple):
    """One game, as scoring sees it."""

    swiss_round: int
    table: int
    deal: int
    seats: tuple[int | None, ...]
    places: tuple[int, ...]  # By seat, from 1, with faulted seats already last.
    faulted: tuple[int, ...]  # Seats, not bots.
    absent: tuple[int, ...] = ()  # Those of the faulted seats whose bot was never asked to play.

    @property
    def deal_id(self) -> DealId:
        return self[:3]
