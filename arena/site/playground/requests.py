"""The page's requests, as JSON.

The page keeps all that it would need to ask again, as it may have to end this interpreter at any moment.
"""

import logging
import signal
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec

from arena.errors import ArenaError
from arena.site.frames import frames_of, pack
from arena.site.playground.bots import Bot
from arena.site.playground.by_hand import HandGame
from arena.site.playground.chosen import DraftFailed, Setup
from arena.site.playground.faults import describe

if TYPE_CHECKING:
    from arena.site.playground.duel import Duel


class _Request(msgspec.Struct, tag=str.lower):
    pass


class Hand(_Request):
    """Play by hand, as far as the reader's `moves` go."""

    setup: Setup
    seat: int
    deal: str | None
    moves: list[int]
    hint: bool = False


class Run(_Request):
    setup: Setup
    games: int


class More(_Request):
    """Go on with the last `Run`."""


class Watch(_Request):
    record: dict[str, Any]
    notes: dict[int, str]


class Playground:
    def __init__(self) -> None:
        self._hand: tuple[object, HandGame] | None = None  # with what it was made from
        self._duel: Duel

    def answer(self, text: str) -> str:
        request = msgspec.json.decode(text, type=Hand | Run | More | Watch)
        try:
            answer = self._answer(request)
        except DraftFailed as failure:
            answer = {"unloaded": describe(failure.fault, request.setup.code, failure.output)}
        except ArenaError as error:
            answer = {"refused": str(error)}
        return msgspec.json.encode(answer).decode()

    def _answer(self, request: Hand | Run | More | Watch) -> dict[str, Any]:
        match request:
            case Hand():
                return self._play(request)
            case Watch(record, notes):
                return pack(record, frames_of(record), None, notes)
            case Run(setup, games):
                from arena.site.playground.duel import Duel  # which a first move need not wait for

                self._duel = Duel(setup, games)
        return self._duel.play_on()

    def _play(self, request: Hand) -> dict[str, Any]:
        made_from = request.setup, request.seat, request.deal
        earlier, game = self._hand or (None, None)
        if not (game and earlier == made_from and request.moves[: len(game.moves)] == game.moves):
            game = HandGame(*made_from)
            self._hand = made_from, game
        shown = game.play(request.moves[len(game.moves) :])
        return {"hint": game.hint()} if request.hint else shown


def start(is_alive: Callable[[], object]) -> Callable[[str], str]:
    """Return what answers requests. The worker must send SIGINT several times a second.

    `is_alive` is called before some calls to a bot, so that the page can tell a slow game from a stuck bot.
    """
    signal.signal(signal.SIGINT, lambda *_: Bot.interrupt_if_late())
    logging.root.setLevel(logging.DEBUG)  # as in the sandbox
    Bot.is_alive = is_alive
    return Playground().answer
