"""How a game is shown to people: its words, prompts, drawing and figures. Each has a plain default."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from arena.engine.cards import colour_of, face_of
from arena.engine.drawing import Card, Notice, Position, Seat, seen_by
from arena.engine.state import State, View
from arena.engine.values import Event, See

_SUIT_LETTERS = str.maketrans("♠♥♦♣", "shdc")


class Prompt(NamedTuple):
    """What `arena play` asks a person."""

    question: str
    choices: str
    answers: Mapping[str, int]  # the move for each thing that may be typed, in lower case


class Figure(NamedTuple):
    label: str
    value: str
    note: str = ""


class Feat(NamedTuple):
    """A figure of one bot's, for which a ceremony has an award."""

    title: str  # of the award
    merit: float  # the bot with the most gets it
    words: str  # the figure in a phrase


class FigureRow(NamedTuple):
    name: str
    aside: str
    detail: str  # the second column, which a narrow screen leaves out
    cells: Sequence[str]
    meter: float  # from 0 to 1: the length of the bar beside the first cell


class Figures(NamedTuple):
    """A panel on a bot's page: a few figures, and perhaps a table."""

    title: str
    about: str
    headline: Sequence[Figure]
    columns: Sequence[str] = ()
    rows: Sequence[FigureRow] = ()


class Painter(Protocol):
    """Draws the positions of one game, in order."""

    def draw(self, state: State, events: Sequence[Event]) -> Position:
        """The position that `events` led to."""

    def draw_round_end(self, state: State, events: Sequence[Event]) -> Position:
        """The table after a round's last move. `state` is past it, as the rules deal again at once."""


class Presenter:
    """Subclass it, and override what the game can do better. `names` are always by seat."""

    score_unit = "point"
    style = ""  # CSS for the replay viewer, for the classes in a `Card.style`
    card_phases: Collection[str] = ("play", "pass", "discard")  # those in which a move is a card
    card_fields: Collection[str] = ("card", "cards", "trick")  # those of events and views that hold cards

    @property
    def score_label(self) -> str:
        return f"{self.score_unit.capitalize()}s"

    # Words

    def card_name(self, card: int) -> str:
        return str(card)

    def card_names(self, cards: Iterable[int]) -> str:
        return " ".join(map(self.card_name, cards))

    def move_name(self, phase: str, move: int) -> str:
        return self._as_card(move) if phase in self.card_phases else str(move)

    def _as_card(self, number: int) -> str:
        with suppress(LookupError, ValueError):  # a game may mean something else by those words
            return self.card_name(number)
        return str(number)

    def _in_words(self, name: str, value: object) -> str:
        """A field's value. A `trick` that is one number is taken for a count."""
        if name in self.card_fields and isinstance(value, tuple):
            value = tuple([self._as_card(each) if type(each) is int else each for each in value])
        elif name in self.card_fields and type(value) is int and name != "trick":
            value = self._as_card(value)
        return _shown(value)

    def _listed(self, fields: Mapping[str, Any]) -> str:
        return ", ".join(f"{name.replace('_', ' ')} {self._in_words(name, fields[name])}" for name in fields)

    def describe(self, event: Event, names: Sequence[str]) -> str:
        """An event in a sentence."""
        if isinstance(event, See):
            return f"{names[event.seat]} holds {self.card_names(event.cards)}."
        details = self._listed({name: getattr(event, name) for name in event.__struct_fields__[2:]})
        what = f"{event.kind} ({details})." if details else f"{event.kind}."
        return what[0].upper() + what[1:] if event.seat is None else f"{names[event.seat]}: {what}"

    def narrator(self, names: Sequence[str], viewer: int | None) -> Narrator:
        """For a game whose words for an event depend on the events before it."""
        return Narrator(self, names, viewer)

    # Prompts

    def describe_table(self, view: Any, names: Sequence[str]) -> list[str]:
        """The lines that `arena play` shows above a person's hand."""
        return [f"{name}: {self._in_words(name, value)}" for name, value in _own_fields(view).items()]

    def prompt(self, view: Any, names: Sequence[str]) -> Prompt:
        labels = {move: self.move_name(view.phase, move) for move in view.legal}
        answers = {str(move): move for move in labels} | {text.lower(): m for m, text in labels.items()}
        choices = ", ".join(labels.values())
        # No keyboard has the suits.
        if suited := [text for text in labels.values() if text != text.translate(_SUIT_LETTERS)]:
            answers |= {text.lower().translate(_SUIT_LETTERS): move for move, text in labels.items()}
            choices += f"; type {suited[0].lower().translate(_SUIT_LETTERS)} for {suited[0]}"
        return Prompt(view.phase.title(), choices, answers)

    # Drawing

    def card_style(self, card: int) -> str:
        """The CSS classes of a card in the plain drawing."""
        return ""

    def draw(self, state: State) -> Position:
        """The table: by default the hands, the scores, and the fields that all seats' views agree on."""
        views = [state.view(seat) for seat in range(state.players)]
        seats = []
        for view, hand, score in zip(views, state.hands, state.scores, strict=True):
            cards = [
                Card(self.card_name(card), seen_by([view.seat] * (card in view.hand)), self.card_style(card))
                for card in hand
            ]
            seats.append(Seat(tuple(cards), (), ((self.score_label, str(score)),)))
        first, *others = map(_own_fields, views)
        shared = {name: value for name, value in first.items() if all(it[name] == value for it in others)}
        return Position(Notice(f"Round {state.round + 1}", self._listed(shared)), (), tuple(seats))

    def painter(self, record: Mapping[str, Any]) -> Painter:
        """For a game whose drawing needs more than the state: `record` is the exported game."""
        return _PlainPainter(self)

    # Figures

    def count_figures(self, history: Sequence[Event], counts: Sequence[Counter[Any]]) -> None:
        """Add a finished game to each seat's counts. `history` is seat 0's."""

    def figures(self, counts: Counter[Any], played: int, games: str) -> Figures | None:
        """A panel from one bot's counts over `played` games, which `games` describes in words."""
        return None

    def feats(self, counts: Counter[Any], played: int) -> Sequence[Feat]:
        """What those counts could win an award for."""
        return ()


class StandardPresenter(Presenter):
    """For a game that is played with `STANDARD_DECK`. A card is named and drawn as in "10♥"."""

    def card_name(self, card: int) -> str:
        return face_of(card)

    def card_style(self, card: int) -> str:
        return colour_of(card)


class Narrator:
    """Tells one game in order, to the seat `viewer`, or with every hand shown if that is None."""

    # Whether moves may have been made that the viewer does not know of, so that their number is a secret.
    is_veiled = False

    def __init__(self, presenter: Presenter, names: Sequence[str], viewer: int | None) -> None:
        self.presenter, self.names, self.viewer = presenter, names, viewer

    def tell(self, event: Event) -> str:
        return self.presenter.describe(event, self.names)

    def tell_move(self, seat: int, phase: str, move: int, events: Sequence[Event]) -> str | None:
        """What the `events` of a move, which are told next, leave unsaid about it.

        None means that the viewer cannot even know that a move was made.
        """
        if any(event.seat == seat and not isinstance(event, See) for event in events):
            return ""
        if self.viewer in (None, seat):
            return f"{self.names[seat]} chooses {self.presenter.move_name(phase, move)}."
        return f"{self.names[seat]} makes a hidden choice."


class _PlainPainter:
    def __init__(self, presenter: Presenter) -> None:
        self._presenter = presenter

    def draw(self, state: State, events: Sequence[Event]) -> Position:
        self._last = self._presenter.draw(state)
        return self._last

    def draw_round_end(self, state: State, events: Sequence[Event]) -> Position:
        """The last position, with the counts of the next."""
        pairs = zip(self._last.seats, self._presenter.draw(state).seats, strict=True)
        return replace(self._last, seats=tuple(replace(old, counts=new.counts) for old, new in pairs))


def _own_fields(view: View) -> dict[str, Any]:
    names = view.__struct_fields__[len(View.__struct_fields__) :]
    return {name: getattr(view, name) for name in names if not name.startswith("_")}


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_shown, value)) or "none"
    return "\N{EN DASH}" if value is None else str(value)
