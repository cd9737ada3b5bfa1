"""The bot reference for the games that are played. A plugin's part is made from its own classes."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import dedent
from typing import Any, get_args, get_type_hints

from arena.engine.game import Game
from arena.engine.starter import games_line, starter_for
from arena.engine.state import View
from arena.engine.values import Event, See, Value
from arena.files import resource
from arena.site.rules import Rules, from_markdown

# The parts of docs/reference.md that hold for any game.
_OF_ANY_BOT = ("What it may do", "Libraries", "Time and faults", "The result")
_BUILT_IN_ROWS = ("| `game` |", "| `phase` |", "| `hand` |", "| `history` |", "| `encode()`")


def read_reference(games: Sequence[Game]) -> Rules:
    """The manual's page, and a part for each plugin. With only plugins, it names no built-in game."""
    manual = resource("docs/reference.md").read_text(encoding="utf-8")
    start = manual if any(game.built_in for game in games) else "\n".join(_for_plugins(manual, games))
    parts = (line for game in games if not game.built_in for line in _plugin(game))
    return from_markdown("\n".join([start, *parts]))


def _for_plugins(manual: str, games: Sequence[Game]) -> Iterator[str]:
    yield "# Bot reference\n\n## A bot\n"
    yield (
        "A bot is a `.py` file, or a folder or zip with a `bot.py`. Its `choose(view)` is called for each of"
        f" its decisions, and returns one of `view.legal`. It needs the line `{games_line(games)}`. If it has"
        " a `game_over(result)`, that is called after each game. [The rules](rules.md) explain the moves.\n"
    )
    yield f"~~~~python\n{starter_for(games)}\n~~~~\n"
    yield from (f"### {heading}\n{_section(manual, heading)}" for heading in _OF_ANY_BOT)
    yield "## The view\n\nA view is all that one seat may know. *By seat* means indexed by seat number.\n"
    fields = _section(manual, "In every game").strip().split("\n\n")[0].split("\n")
    yield from (row for row in fields if not row.startswith(_BUILT_IN_ROWS))
    yield "| `game`, `phase` | The game's name, and what is being asked. |"
    yield "| `hand` | The cards of yours that you can see, ascending. |"
    yield "| `history` | The events that you have witnessed in this game, oldest first. |"


def _section(manual: str, heading: str) -> str:
    """A section's text, without its pointers to sections that the page will not have."""
    text = re.split(r"\n#{2,} ", manual.partition(f"\n### {heading}\n")[2])[0]
    return re.sub(r"\[([^]]*)\]\(#[^)]*\)", r"\1", re.sub(r": see \[[^]]*\]\(#[^)]*\)", "", text))


def _plugin(game: Game) -> Iterator[str]:
    view = game.view_type
    yield f"\n## {game.title}\n\n{_about(view)}\n"
    if own := _fields(view, View):
        yield "Its view also has these fields.\n\n| Field | Type | Meaning |\n|---|---|---|"
        yield from (f"| `{name}` | `{_cell(kind)}` | {_cell(meaning)} |" for name, kind, meaning in own)
    cards = ", ".join(
        f"`{card}` is {game.presenter.card_name(card)}" for card in sorted(set(game.deck(game.players[-1])))
    )
    yield f"\n### Cards in {game.title}\n\n{cards}.\n"
    yield f"### Events in {game.title}\n"
    yield "Each has a `kind`, a `round`, and the `seat` that it is about or `None`.\n"
    yield "| Kind | Other fields | Meaning |\n|---|---|---|"
    for event in _events(game):
        fields = _fields(event, Event)
        named = ", ".join(f"`{name}`" + f" ({meaning})" * bool(meaning) for name, _, meaning in fields)
        yield f"| `{event.kind}` | {_cell(named)} | {_cell(_about(event))} |"
    if view.sample is not View.sample:
        yield "\n`view.sample()` gives a whole game that agrees with all that you have seen. Play it on with"
        yield "`state.apply(move)`, for `state.seat` and from `state.legal`, until `state.over`."


def _events(game: Game) -> list[type[Event]]:
    """Those that its view's `history` is declared to hold, or else those of its package."""

    def within(hint: Any) -> Iterator[type[Event]]:
        if isinstance(hint, type) and issubclass(hint, Event) and hint is not Event:
            yield hint
        yield from (event for inner in get_args(hint) for event in within(inner))

    with suppress(NameError):  # an annotation that only a type checker can resolve
        if declared := list(within(get_type_hints(game.view_type)["history"])):
            return declared
    package = type(game).__module__.partition(".")[0]
    return [See, *(each for each in Event.__subclasses__() if each.__module__.partition(".")[0] == package)]


def _fields(kind: type[Value], base: type[Value]) -> list[tuple[str, str, str]]:
    """The public fields and properties that a class adds: each one's name, type and meaning."""
    notes = {name: note for each in reversed(kind.__mro__) for name, note in _notes(each).items()}
    names = [name for name in kind.__struct_fields__ if name not in base.__struct_fields__]
    found = [(name, *notes.get(name, ("", ""))) for name in names]
    for name, member in vars(kind).items():
        if isinstance(member, property) and not hasattr(base, name):
            returns = getattr(member.fget, "__annotations__", {}).get("return", "")
            found.append((name, getattr(returns, "__name__", str(returns)), _about(member)))
    return [each for each in found if not each[0].startswith("_")]


def _notes(kind: type) -> dict[str, tuple[str, str]]:
    """Each field's type as written, and the comment after it or the string under it."""
    try:
        source = dedent(inspect.getsource(kind))
    except (OSError, TypeError):
        return {}
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.ClassDef)
    notes, lines = {}, source.split("\n")
    for node, following in zip(definition.body, [*definition.body[1:], None], strict=True):
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            after = lines[(node.end_lineno or 1) - 1].encode()[node.end_col_offset :].decode()
            under = following.value if isinstance(following, ast.Expr) else None
            text = str(under.value) if isinstance(under, ast.Constant) else after.partition("#")[2]
            notes[node.target.id] = ast.unparse(node.annotation), text.strip()
    return notes


def _about(thing: object) -> str:
    """Its own docstring, and none that it inherits."""
    return inspect.cleandoc(thing.__doc__ or "")


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")
