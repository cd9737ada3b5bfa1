"""The rules of Pili Pili, with the effects of its Missions, and what a seat sees of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal, Self

from arena.engine.state import Deal, Generator, Hands, Past, State, View, read_hands, sample_key
from arena.engine.values import Event, Options, See
from arena.games.pili.deal import PiliDeal
from arena.games.pili.events import JOKER, Bid, Joker, Name, Pass, Play, Played, Round, Score, Trick
from arena.games.pili.missions import MISSIONS, NO_MISSION, Mission
from arena.games.pili.sample import guess_round, recall, with_shuffle

if TYPE_CHECKING:
    from arena.engine.encoding import Mask, Observation

Phase = Literal["bid", "play", "joker", "pass", "name", "over"]

_JOKER_VALUES = tuple(range(JOKER + 1))
# What a card adds to the trick, by seat and card. Made once, as playouts spend most of their time on plays.
_PLAYS = [
    [(Play(seat, card, None if card == JOKER else card),) for card in _JOKER_VALUES] for seat in range(8)
]
_SEEN_WHILE_BIDDING = {"forehead": 0, "blind-bid": 0, "glance": 3}  # of one's own cards
_BANNED_BID = {"no-zero": 0, "no-one": 1}
_PASS_STEP = {"pass-left": 1, "pass-right": -1, "hand-left": 1, "hand-right": -1}


class PiliView(View, frozen=True):
    """One seat's view of Pili Pili. Cards are 1 to 55, and `JOKER`."""

    game = "pili-pili"

    phase: Phase
    history: tuple[See | Round | Bid | Pass | Name | Played | Joker | Trick | Score, ...]
    _missions: str
    _mission: int
    dealer: int
    leader: int
    limit: int
    tricks: int
    bids: tuple[int | None, ...]
    won: tuple[int, ...]
    pilis: tuple[int, ...]
    pending_pilis: tuple[int, ...]
    trick: tuple[Play, ...]
    visible_hands: tuple[tuple[int, ...] | None, ...]
    pass_to: int | None
    passing: tuple[int, ...]
    named: tuple[int | None, ...]

    @property
    def options(self) -> Options:
        return Options(missions=self._missions, limit=self.limit)

    @property
    def mission(self) -> Mission | None:
        return MISSIONS.get(self._mission)

    def encode(self) -> Observation:
        from arena.games.pili import encoding  # which needs NumPy

        return encoding.encode(self)

    def mask(self) -> Mask:
        from arena.games.pili import encoding

        return encoding.mask(self)

    def sample(self, rng: Generator | None = None, hands: Hands | None = None) -> PiliState:
        return PiliState._sampled(self, sample_key(rng), read_hands(self, hands))


class PiliState(State):
    """A whole game of Pili Pili. `bids`, `won` and `trick` are as in a view, but hide nothing."""

    __slots__ = (
        "_bids", "_deal", "_dealer", "_dealt", "_effect", "_leader", "_limit", "_mission", "_missions",
        "_named", "_partner", "_passing", "_pending", "_pilis", "_tricks", "_undealt", "_won", "trick",
    )  # fmt: skip

    view_type = PiliView
    lowest_wins = True
    phase: Phase

    def __init__(
        self, players: int, options: Options, deal: Deal, round: int = 0, pilis: Sequence[int] = ()
    ) -> None:
        super().__init__(players)
        self.round = round
        self._missions: str = options["missions"]
        self._limit: int = options["limit"]
        self._deal = deal
        self._pilis = tuple(pilis) or (0,) * players
        self._start_round()

    @property
    def bids(self) -> tuple[int | None, ...]:
        return tuple(self._bids)

    @property
    def won(self) -> tuple[int, ...]:
        return tuple(self._won)

    @property
    def scores(self) -> tuple[int, ...]:
        return self._pilis

    if TYPE_CHECKING:

        def view(self, seat: int) -> PiliView: ...

    def copy(self) -> Self:
        return self._shallow_copy()

    def advance(self, move: int) -> None:
        phase = self.phase
        if phase == "play":
            self._play(move)
        elif phase == "bid":
            self._bid(move)
        elif phase == "joker":
            self._value_joker(move)
        elif phase == "pass":
            self._pass(move)
        else:
            self._name(move)

    # Dealing and bidding

    def _start_round(self) -> None:
        players, shuffle = self.players, self._deal(self.round)
        self.shuffles += shuffle
        self._mission = MISSIONS.get(shuffle[0], NO_MISSION)
        self._effect, size = self._mission.effect, self._mission.cards
        end = 1 + players * size
        self._dealt = [shuffle[start : start + size] for start in range(1, end, size)]
        self._undealt = shuffle[end:]
        self.held = list(map(sorted, self._dealt))
        self._tricks = size + (self._effect == "extra-card")
        self._dealer = self._leader = self.round % players
        self._bids: list[int | None] = [None] * players
        self._won = [0] * players
        self._pending = [0] * players
        self._named: list[int | None] = [None] * players
        self._passing: list[tuple[int, ...]] = [()] * players
        self._partner = 0  # of the leader, in a swap
        self.trick: tuple[Play, ...] = ()

        self.announce(Round(self.round, None, MISSIONS.get(shuffle[0]), self._dealer))
        seen = _SEEN_WHILE_BIDDING.get(self._effect)
        for seat, hand in enumerate(self.held):
            if seen is None:
                self.events[seat].append(See(self.round, seat, tuple(hand)))
            elif seen:
                self._show(seat, self._dealt[seat][:seen])
        if self._effect == "forehead":
            self._open_hands()
        self._ask_bid(self._dealer)

    def _show(self, seat: int, cards: bytes) -> None:
        self.events[seat].append(See(self.round, seat, tuple(sorted(cards))))

    def _open_hands(self) -> None:
        for seat, hand in enumerate(self.held):
            self._tell_others(seat, See(self.round, seat, tuple(hand)))

    def _tell_others(self, seat: int, event: Event) -> None:
        for other, events in enumerate(self.events):
            if other != seat:
                events.append(event)

    def _ask_bid(self, seat: int) -> None:
        banned = self._bids[seat - 1] if self._effect == "no-repeat" else _BANNED_BID.get(self._effect)
        is_last = (seat + 1) % self.players == self._dealer
        balancing = self._tricks - sum(filter(None, self._bids)) if is_last else None
        self.seat, self.phase = seat, "bid"
        self.legal = _bids_allowed(self._tricks, banned, balancing)

    def _bid(self, bid: int) -> None:
        self._bids[self.seat] = bid
        self.announce(Bid(self.round, self.seat, bid))
        left = (self.seat + 1) % self.players
        if left == self._dealer:
            self._after_bids()
        else:
            self._ask_bid(left)

    def _after_bids(self) -> None:
        effect = self._effect
        if effect in _SEEN_WHILE_BIDDING:
            for seat, cards in enumerate(self._dealt):
                self._show(seat, cards[_SEEN_WHILE_BIDDING[effect] :])
        elif effect == "extra-card":
            for seat, hand in enumerate(self.held):
                hand[:] = sorted([*hand, self._undealt[seat]])
                self._show(seat, self._undealt[seat : seat + 1])
        elif effect == "open-hands":
            self._open_hands()
        elif effect in ("hand-left", "hand-right"):
            self._passing = [tuple(hand) for hand in self.held]
            self.held = [[] for _ in self.held]
            self._deliver()

        if effect in ("pass-left", "pass-right"):
            self._ask_pass(self._dealer)
        elif effect == "tether":
            self._ask_name(self._dealer)
        else:
            self._ask_play(self._dealer)

    # Naming and passing

    def _ask_name(self, seat: int) -> None:
        self.seat, self.phase = seat, "name"
        self.legal = tuple([other for other in range(self.players) if other != seat])

    def _name(self, other: int) -> None:
        self.announce(Name(self.round, self.seat, other))
        if self._effect == "swap":
            self._partner = other
            self._ask_pass(self.seat)
            return
        self._named[self.seat] = other
        left = (self.seat + 1) % self.players
        if left == self._dealer:
            self._ask_play(left)
        else:
            self._ask_name(left)

    def _receiver(self, giver: int) -> int:
        if self._effect == "swap":
            return self._partner if giver == self._leader else self._leader
        return (giver + _PASS_STEP[self._effect]) % self.players

    def _ask_pass(self, seat: int) -> None:
        self.seat, self.phase, self.legal = seat, "pass", tuple(self.held[seat])

    def _pass(self, card: int) -> None:
        seat = self.seat
        self.held[seat].remove(card)
        self._passing[seat] = tuple(sorted((*self._passing[seat], card)))
        following = self._receiver(seat) if self._effect == "swap" else (seat + 1) % self.players
        if len(self._passing[seat]) < self._mission.count:
            self._ask_pass(seat)
        elif following != self._leader:
            self._ask_pass(following)
        else:
            self._deliver()
            self._ask_play(self._leader)

    def _deliver(self) -> None:
        for step in range(self.players):
            giver = (self._leader + step) % self.players
            if cards := self._passing[giver]:
                to = self._receiver(giver)
                self.held[to] = sorted([*self.held[to], *cards])
                seen, unseen = Pass(self.round, giver, to, cards), Pass(self.round, giver, to, None)
                for seat, events in enumerate(self.events):
                    events.append(seen if seat in (giver, to) else unseen)
        self._passing = [()] * self.players

    # Tricks and scoring

    def _ask_play(self, seat: int) -> None:
        hand, effect = self.held[seat], self._effect
        self.seat, self.phase = seat, "play"
        if effect == "blind-play":
            self.legal = (self._dealt[seat][-len(hand)],)
        elif effect == "high-low":
            numbered = [card for card in hand if card != JOKER]
            self.legal = tuple(sorted({*numbered[:1], *numbered[-1:], hand[-1]}))
        else:
            self.legal = tuple(hand)

    def _play(self, card: int) -> None:
        seat = self.seat
        self.held[seat].remove(card)
        event = Played(self.round, seat, card)
        for events in (self.events[seat],) if self._effect == "simultaneous" else self.events:
            events.append(event)
        self.trick += _PLAYS[seat][card]
        if card == JOKER:
            self.phase, self.legal = "joker", _JOKER_VALUES
        elif len(self.trick) < self.players:
            self._ask_play((seat + 1) % self.players)
        else:
            self._end_trick()

    def _value_joker(self, value: int) -> None:
        self.trick = (*self.trick[:-1], Play(self.seat, JOKER, value))
        event = Joker(self.round, self.seat, value)
        self.events[self.seat].append(event)
        if self._effect != "simultaneous":
            self._tell_others(self.seat, event)
        if len(self.trick) < self.players:
            self._ask_play((self.seat + 1) % self.players)
        else:
            self._end_trick()

    def _end_trick(self) -> None:
        plays, effect = self.trick, self._effect
        if effect == "simultaneous":
            for play in plays:
                self._tell_others(play.seat, Played(self.round, play.seat, play.card))
                if play.card == JOKER:
                    self._tell_others(play.seat, Joker(self.round, play.seat, play.value or 0))
        winner = _winner(plays, -1 if effect == "inverted" else 1)
        self._won[winner] += 1
        self.trick, self._leader = (), winner
        self.announce(Trick(self.round, winner, plays))

        is_last = not self.held[winner]
        if effect == "first-last":
            self._pending[winner] += is_last or sum(self._won) == 1
        elif effect == "hot-cards":
            self._pending[winner] += any(play.card in self._mission.numbers for play in plays)

        if is_last:
            self._score()
        elif effect == "swap":
            self._ask_name(winner)
        else:
            self._ask_play(winner)

    def _score(self) -> None:
        bids, won, pilis = self._bids, self._won, list(self._pilis)
        for seat, named in enumerate(self._named):
            pilis[seat] += abs((bids[seat] or 0) - won[seat]) + self._pending[seat]
            if named is not None:
                pilis[seat] += abs((bids[named] or 0) - won[named])
            elif self._effect == "shed" and bids[seat] == won[seat]:
                pilis[seat] = max(0, pilis[seat] - won[seat])
        self._pilis, self._pending = tuple(pilis), [0] * self.players
        self.announce(Score(self.round, None, self._pilis))
        if max(pilis) >= self._limit:
            self.finish()
        else:
            self.round += 1
            self._start_round()

    # What a seat sees

    def _seen_while_bidding(self, seat: int) -> bytes:
        return self._dealt[seat][: _SEEN_WHILE_BIDDING.get(self._effect)]

    def build_view(self, seat: int, history: Any, move_time: float, bank_left: float) -> PiliView:
        effect, phase, trick = self._effect, self.phase, self.trick
        hand, sizes = tuple(self.held[seat]), tuple(map(len, self.held))
        visible: tuple[tuple[int, ...] | None, ...] = (None,) * self.players
        if phase == "bid" and effect in _SEEN_WHILE_BIDDING:
            hand = tuple(sorted(self._seen_while_bidding(seat)))
        if effect == "forehead" or (effect == "open-hands" and phase != "bid"):
            visible = tuple([None if s == seat else tuple(cards) for s, cards in enumerate(self.held)])
        elif effect == "simultaneous":
            trick = tuple([play for play in trick if play.seat == seat])
            if phase == "joker" and seat != self.seat:
                # The phase would give the hidden card away: until it has a value, it is not yet played.
                phase, sizes = "play", tuple([n + (s == self.seat) for s, n in enumerate(sizes)])
        return PiliView(
            self.players,
            seat,
            self.round,
            phase,
            self.legal if seat == self.seat else (),
            hand,
            sizes,
            history,
            move_time,
            bank_left,
            self._missions,
            self._mission.number,
            self._dealer,
            self._leader,
            self._limit,
            self._tricks,
            tuple(self._bids),
            tuple(self._won),
            self._pilis,
            tuple(self._pending),
            trick,
            visible,
            self._receiver(self.seat) if phase == "pass" else None,
            self._passing[seat],
            tuple(self._named),
        )

    @classmethod
    def _sampled(cls, view: PiliView, key: bytes, fixed: Mapping[int, Sequence[int]]) -> PiliState:
        """Invent a round that this seat could have witnessed, and play it again."""
        rounds = [(at, event) for at, event in enumerate(view.history) if type(event) is Round]
        earlier, events = view.history[: rounds[-1][0]], view.history[rounds[-1][0] :]
        mission = view.mission or NO_MISSION
        shuffle, moves = guess_round(view, mission, view.tricks, view.passing, events, key, fixed)

        drawn = [(event.mission or NO_MISSION).number for _, event in rounds]
        deal = partial(with_shuffle, PiliDeal(key, view._missions, drawn), view.round, shuffle)
        pilis = earlier[-1].pilis if earlier and isinstance(earlier[-1], Score) else ()
        state = cls(view.players, view.options, deal, view.round, pilis)
        state._past = Past(partial(recall, view.seat, earlier))
        while own := moves[state.seat]:
            move = own.pop(0)
            state.advance(shuffle[1 + ~move] if move < 0 else move)
        return state


@cache
def _bids_allowed(tricks: int, *banned: int | None) -> tuple[int, ...]:
    return tuple([bid for bid in range(tricks + 1) if bid not in banned])


def _winner(plays: Sequence[Play], sign: int) -> int:
    winner, best = 0, -JOKER - 1
    for play in plays:
        strength = sign * (play.value or 0)
        if strength > best or (strength == best and play.card != JOKER):  # the Joker loses a tie
            winner, best = play.seat, strength
    return winner
