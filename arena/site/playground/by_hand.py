"""A game between the reader and some bots."""

from collections.abc import Sequence
from typing import Any

from arena.engine.chance import derive_seed, root_key
from arena.engine.record import Fixture, GameRecord, export
from arena.engine.state import State, View, as_seat
from arena.referee.game import play
from arena.sandbox.failures import BotFault
from arena.site.frames import frames_of, pack
from arena.site.playground.chosen import Setup
from arena.site.playground.faults import describe

_HINTER = "searcher"
_CARD_PHASES = ("play", "pass")


class HandGame:
    """The referee cannot wait for a tap, so it plays the game from the start for each.

    The bots are asked only for the moves that they have not yet made. From the first move that the reader
    has still to choose, every seat takes its first legal one, and that ending is never shown.
    """

    def __init__(self, setup: Setup, seat: int, deal: str | None) -> None:
        self._setup, self._key, self._seat = setup, root_key(setup.seed), as_seat(seat, setup.players)
        self._game, self._options = setup.rules()
        if deal is not None:
            from arena.site.playground.deal import dealing  # which is slow to import

            self._game = dealing(self._game, setup.players, deal)
        seed = derive_seed(self._key, "import")
        self._bots = {it: setup.load(setup.rival, seed) for it in range(setup.players) if it != seat}
        self._names = [self._name(it) for it in range(setup.players)]
        self._begun: set[int] = set()
        self._answers: list[int | BotFault] = []  # all that the referee has been told, in order
        self._asked = 0
        self._wanted: list[int] = []  # the reader's moves that are still to be made
        self._waiting: State | None = None  # for the reader
        self._is_over = False
        self.moves: list[int] = []  # the reader's own

    def _name(self, seat: int) -> str:
        if seat == self._seat:
            return "Human"
        name = self._bots[seat].name
        return f"{name} {seat}" if len(self._bots) > 1 else name

    def play(self, moves: Sequence[int]) -> dict[str, Any]:
        """Make those further moves of the reader's, as far as they are legal. Return what the page shows."""
        self._wanted, self._asked, self._waiting = list(moves), 0, None
        players = self._setup.players
        fixture = Fixture(1, 1, 1, 1, tuple(range(players)))
        played = play(self._game, self._options, fixture, self._key, [self] * players)
        record = export(played, self._key, "", self._game, self._options, self._names)
        own = [at for at, move in enumerate(played.moves) if move[0] == self._seat]
        frames = frames_of(record, self._seat, own[len(self.moves)] if self._waiting else None)
        fault = describe(played.faults[0], self._setup.code) if played.faults else None
        shown = {"table": pack(record, frames, self._seat, {}), "moves": self.moves, "fault": fault}
        if self._waiting:
            view = self._waiting.view(self._seat)
            return shown | {"prompt": self._prompt(view), "topic": self._game.topic(view)}
        return shown | {"record": record, "notes": self._notes(played)}

    def hint(self) -> dict[str, Any] | None:
        """The move that the strongest house bot would make for the reader."""
        if not self._waiting:
            return None
        hinter = self._setup.load(_HINTER, derive_seed(self._key, "hint", len(self._answers)))
        move, _ = hinter.choose(self._waiting)
        label = self._label(self._waiting.phase, move)
        return {"move": move, "words": f"{_HINTER} would choose {label}."}

    def _notes(self, played: GameRecord) -> dict[int, str]:
        """The viewer shows one bot's words, so these are the first rival's."""
        return next(iter(self._bots.values())).notes(played)

    def _prompt(self, view: View) -> dict[str, Any]:
        question = self._game.presenter.prompt(view, self._names).question
        if view.phase not in _CARD_PHASES:
            return {"question": question, "choices": [(it, self._label(view.phase, it)) for it in view.legal]}
        # The table draws a hand in the same order.
        cards = [(it, self._label(view.phase, it)) if it in view.legal else None for it in view.hand]
        return {"question": f"{question}: choose a card", "cards": cards}

    def _label(self, phase: str, move: int) -> str:
        return self._names[move] if phase == "name" else self._game.presenter.move_name(phase, move)

    # As a `Player`, in every seat

    def begin(self, seat: int, seed: int) -> None:
        if seat in self._bots and seat not in self._begun:
            self._begun.add(seat)
            self._bots[seat].begin(seat, seed)

    def choose(self, state: State) -> tuple[int, int]:
        if self._asked == len(self._answers) and not self._waiting:
            self._ask(state)
        if self._waiting:
            return state.legal[0], 0
        answer = self._answers[self._asked]
        self._asked += 1
        if isinstance(answer, BotFault):
            raise answer
        return answer, 0

    def _ask(self, state: State) -> None:
        if state.seat != self._seat:
            try:
                self._answers.append(self._bots[state.seat].choose(state)[0])
            except BotFault as fault:
                self._answers.append(fault)
        elif self._wanted and self._wanted[0] in state.legal:
            self.moves.append(self._wanted.pop(0))
            self._answers.append(self.moves[-1])
        else:
            self._waiting = state.copy()

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        if not (self._waiting or self._is_over):
            self._is_over = True
            for bot in self._bots.values():
                bot.finish(state, places, faulted)
