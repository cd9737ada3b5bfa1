"""Cards and events in words, for replays and for people at the table."""

from collections.abc import Iterable, Iterator, Sequence

from arena.engine.record import Exported, replay
from arena.engine.state import State
from arena.engine.view import Event, See
from arena.games import steal
from arena.games.pili import view as pili
from arena.text import counted

# Of the events that one move can set off.
_ORDER = ("round", "open", "bid", "name", "play", "joker", "pass", "trick", "score", "see")


def card_name(game: str, card: int) -> str:
    if game == steal.StealView.game:
        return steal.RANKS[card - 1].replace("T", "10")
    return "Joker" if card == pili.JOKER else str(card)


def card_names(game: str, cards: Iterable[int]) -> str:
    return " ".join(card_name(game, card) for card in cards)


def story(record: Exported, seat: int | None = None) -> Iterator[tuple[State, list[Event]]]:
    """Each position of an exported game with the events that led to it, as `seat` saw them or in full."""
    told = [0] * len(record["seats"])
    for state in replay(record):
        news = [events[count:] for events, count in zip(state.events, told, strict=True)]
        told = [len(events) for events in state.events]
        if seat is not None:
            yield state, news[seat]
            continue
        # Whoever acts sees all of what they do, so take each event from its actor's history.
        events = [event for owner, new in enumerate(news) for event in new if (event.seat or 0) == owner]
        yield state, sorted(events, key=lambda event: (event.round, _ORDER.index(event.kind)))


def narrate(game: str, event: Event, names: Sequence[str]) -> str:
    """One sentence for an event. `names` are by seat."""
    who = "" if event.seat is None else names[event.seat]
    match event:
        case See():
            return f"{who} holds {card_names(game, event.cards)}."
        case steal.Open():
            return f"The open piles are {card_names(game, event.cards)}."
        case steal.Played(stolen_from=int(victim)):
            stolen = f"{names[victim]}'s pile of {event.took}"
            return f"{who} plays {card_name(game, event.card)} and steals {stolen}."
        case steal.Played(took=0) | pili.Played():
            return f"{who} plays {card_name(game, event.card)}."
        case steal.Played():
            return f"{who} plays {card_name(game, event.card)} and takes {counted(event.took, 'open pile')}."
        case pili.Round(mission=None):
            return f"Round {event.round + 1}: {names[event.dealer]} deals."
        case pili.Round() if event.mission:
            mission = f"Mission {event.mission.number} ({event.mission.effect}): {event.mission.text}"
            return f"Round {event.round + 1}: {names[event.dealer]} deals. {mission}"
        case pili.Bid():
            return f"{who} bids {event.value}."
        case pili.Pass():
            cards = "face down" if event.cards is None else card_names(game, event.cards)
            return f"{who} passes {cards} to {names[event.to]}."
        case pili.Name():
            return f"{who} names {names[event.to]}."
        case pili.Joker():
            return f"{who} makes the Joker worth {event.value}."
        case pili.Trick():
            return f"{who} wins the trick."
        case pili.Score():
            return "Pilis: " + ", ".join(f"{names[s]} {n}" for s, n in enumerate(event.pilis)) + "."
    raise ValueError(f"no words for {event!r}")
