"""Pili Pili in words. All is worked out from the viewer's own events, so nothing can leak."""

from collections.abc import Sequence

from arena.engine.presenter import Narrator, Presenter
from arena.engine.values import Event, See
from arena.games.pili.events import JOKER, Bid, Joker, Name, Pass, Played, Round, Score, Trick
from arena.games.pili.missions import NO_MISSION

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven")


class PiliNarrator(Narrator):
    def __init__(self, presenter: Presenter, names: Sequence[str], viewer: int | None) -> None:
        super().__init__(presenter, names, viewer)
        self._pilis = (0,) * len(names)
        self._mission = NO_MISSION
        self._bids: dict[int, int] = {}
        self._named: dict[int, int] = {}
        self._tricks: list[Trick] = []

    def tell(self, event: Event) -> str:
        who = "" if event.seat is None else self.names[event.seat]
        match event:
            case Played():
                return f"{who} plays {self.presenter.card_name(event.card)}."
            case Trick():
                self._tricks.append(event)
                self.is_veiled = False
                return f"{who} wins the trick{', which is hot' * self._is_hot(event)}."
            case Bid():
                self._bids[event.seat] = event.value
                draws = self._mission.effect == "extra-card" and len(self._bids) == len(self.names)
                return f"{who} bids {event.value}.{' Everyone draws a card.' * draws}"
            case See() if len(self._bids) == len(self.names):
                verb = {"extra-card": "draws", "open-hands": "shows"}.get(self._mission.effect, "now sees")
                return f"{who} {verb} {self.presenter.card_names(event.cards)}."
            case Round():
                return self._round(event)
            case Pass():
                return f"{who} passes {self._passed(event)} to {self.names[event.to]}."
            case Name() if self._mission.effect == "swap":
                self._named = {event.seat: event.to, event.to: event.seat}
                return f"{who} names {self.names[event.to]} to swap with."
            case Name():
                self._named[event.seat] = event.to
                return f"{who} names {self.names[event.to]}."
            case Joker():
                return f"{who} makes the Joker worth {event.value}."
            case Score():
                return self._score(event)
        return super().tell(event)

    def tell_move(self, seat: int, phase: str, move: int, events: Sequence[Event]) -> str | None:
        who, is_seen = self.names[seat], self.viewer in (None, seat)
        if phase == "pass":
            step = 1 if self._mission.effect == "pass-left" else -1
            to = self.names[self._named.get(seat, (seat + step) % len(self.names))]
            return f"{who} picks {self.presenter.card_name(move) if is_seen else 'a card'} for {to}."
        if events or is_seen:
            return ""
        # Under `simultaneous`. A Joker takes two moves, which must pass for one.
        self.is_veiled = True
        return None if (phase, move) == ("play", JOKER) else f"{who} plays a card face down."

    def _round(self, event: Round) -> str:
        self._mission, self._bids, self._named, self._tricks = event.mission or NO_MISSION, {}, {}, []
        words = f"Round {event.round + 1}: {self.names[event.dealer]} deals."
        if mission := event.mission:
            words += f" Mission {mission.number} ({mission.effect}): {mission.text}"
        return words

    def _passed(self, event: Pass) -> str:
        if event.cards is not None:
            return self.presenter.card_names(event.cards)
        if self._mission.effect in ("hand-left", "hand-right"):
            return "their hand"
        return f"{self._mission.count} cards" if self._mission.count > 1 else "a card"

    def _is_hot(self, trick: Trick) -> bool:
        return any(play.card in self._mission.numbers for play in trick.plays)

    def _score(self, event: Score) -> str:
        lines = []
        for seat, (name, total) in enumerate(zip(self.names, event.pilis, strict=True)):
            gain = total - self._pilis[seat]
            lines.append(f"{name} {gain:+}: {', '.join(self._reasons(seat, gain))}.")
        self._pilis = event.pilis
        totals = ", ".join(f"{name} {total}" for name, total in zip(self.names, event.pilis, strict=True))
        return "\n".join([*lines, f"Pilis: {totals}."])

    def _miss(self, seat: int) -> int:
        return abs(self._bids[seat] - sum(trick.seat == seat for trick in self._tricks))

    def _reasons(self, seat: int, gain: int) -> list[str]:
        effect, miss = self._mission.effect, self._miss(seat)
        reasons = [f"missed by {miss}" if miss else "bid exactly"]
        if hot := sum(trick.seat == seat and self._is_hot(trick) for trick in self._tricks):
            reasons.append(f"{_NUMBERS[hot]} hot trick{'s' * (hot > 1)}")
        elif effect == "first-last":
            ends = {"first": self._tricks[0], "last": self._tricks[-1]}
            reasons += [f"won the {end} trick" for end, trick in ends.items() if trick.seat == seat]
        elif effect == "tether":
            other = self._named[seat]
            outcome = f"missed by {self._miss(other)}" if self._miss(other) else "bid exactly"
            reasons.append(f"tethered to {self.names[other]}, who {outcome}")
        elif effect == "shed" and not miss and self._bids[seat]:
            all_there_was = ", which was all they had" * (-gain < self._bids[seat])
            reasons.append(f"gave back {-gain}{all_there_was}" if gain else "had no Pilis to give back")
        return reasons
