"""counter: counts the cards, works out the odds, and looks one move ahead.

In Steal the Pile a capture is worth only as much as the chance of keeping it. So it prefers a top card that
nobody else is likely to hold, or one that it could steal back with a second card of that rank.

In Pili Pili it gives each of its cards a chance of winning a trick, from the cards still out and the others'
bids. Those give the odds of each total of tricks, and it makes the move with the fewest Pilis to expect.
"""

from collections import Counter
from collections.abc import Sequence
from math import comb

from arena import JOKER, PiliView, StealView


def choose(view: PiliView | StealView) -> int:
    if len(view.legal) == 1:
        return view.legal[0]
    if isinstance(view, StealView):
        unseen = unseen_ranks(view)
        return max(view.legal, key=lambda rank: lead_after(view, rank, unseen))
    odds = Odds(view)
    if view.phase == "bid":
        return min(view.legal, key=odds.after_bid)
    if view.phase == "play":
        return min(view.legal, key=odds.after_play)
    if view.phase == "joker":  # one end of its range wins the trick for certain, and the other loses it
        return min((0, JOKER), key=lambda value: odds.after_trick(JOKER, value))
    if view.phase == "pass":
        return min(view.legal, key=odds.after_pass)
    return min(view.legal, key=odds.need)  # name whoever needs the fewest tricks: they seldom miss by much


# Steal the Pile

TAKEN_LATER = 0.7  # how much to fear the cards still in the stock
TAKEN_BACK = 0.8  # the chance of winning a stolen pile back, with another card of its rank in hand


def unseen_ranks(view: StealView) -> Counter[int]:
    """How many cards of each rank are in the other hands or the stock."""
    seen = list(view.hand)
    for event in view.history:
        if event.kind == "open":
            seen += event.cards
        elif event.kind == "play":
            seen.append(event.card)
    return Counter(dict.fromkeys(range(1, 14), 4 * view.decks)) - Counter(seen)


def lead_after(view: StealView, rank: int, unseen: Counter[int]) -> float:
    """The cards that we can expect to keep after playing `rank`, less what the average rival gains."""
    rivals = view.players - 1
    pile, top, lead = view.piles[view.seat], view.tops[view.seat], 0.0
    if rank in view.centre:
        pile, top = pile + view.centre.count(rank) + 1, rank
    elif rank == top:
        pile += 1
    elif rank in view.tops:
        stolen = view.piles[view.tops.index(rank)]
        pile, top, lead = pile + stolen + 1, rank, stolen / rivals
    else:
        lead = -2 * risk(view, unseen[rank], view.hand.count(rank) > 1) / rivals
    if top is not None:
        lost = pile * risk(view, unseen[top], view.hand.count(top) > (top == rank))
        lead += pile - lost - lost / rivals
    return lead


def risk(view: StealView, copies: int, have_another: bool) -> float:
    """The chance of losing a pile to one of the unseen `copies` of its top card."""
    held = sum(view.hand_sizes) - len(view.hand)
    hidden = held + view.stock
    safe = comb(hidden - copies, held) / comb(hidden, held)
    if view.stock:
        safe *= 1 - TAKEN_LATER * copies / (copies + 1)
    return (1 - safe) * (1 - TAKEN_BACK if have_another else 1)


# Pili Pili

CONTROL = 1.5  # we choose when to play a card, so strong ones win and weak ones lose more often than by luck
PURPOSE = 0.9  # the chance that a rival plays for their bid, and not just any card


class Odds:
    """What one view says about the cards, and the Pilis to expect after each kind of move."""

    def __init__(self, view: PiliView) -> None:
        self.view = view
        self.effect = view.mission.effect if view.mission else ""
        self.hot = view.mission.numbers if view.mission else ()
        self.rivals = [seat for seat in range(view.players) if seat != view.seat]
        self.known, self.unseen = locate_cards(view)
        self.chances = {card: self.chance_later(card) for card in view.hand if card != JOKER}

    def after_bid(self, bid: int) -> float:
        view = self.view
        hand = () if self.effect in ("hand-left", "hand-right") else view.hand
        chance = 1 / view.players
        if self.effect == "forehead":
            chance = sum(map(self.chance_later, self.unseen)) / len(self.unseen)
        return self.expected_pilis(bid, hand, [chance] * (view.tricks - len(hand)))

    def after_play(self, card: int) -> float:
        return min(self.after_trick(card, value) for value in ((0, JOKER) if card == JOKER else (card,)))

    def after_trick(self, card: int, value: int) -> float:
        view, need, chance = self.view, self.need(self.view.seat), self.chance_now(value)
        hand = [other for other in view.hand if other != card]
        fine = card in self.hot or any(play.card in self.hot for play in view.trick)
        fine |= self.effect == "first-last" and not (any(view.won) and hand)
        if_won, if_lost = fine + self.expected_pilis(need - 1, hand), self.expected_pilis(need, hand)
        return chance * if_won + (1 - chance) * if_lost

    def after_pass(self, card: int) -> float:
        view = self.view
        hand = [other for other in view.hand if other != card]
        return self.expected_pilis(self.need(view.seat), hand, [1 / view.players] * (len(view.passing) + 1))

    def expected_pilis(self, need: int, hand: Sequence[int], unseen_chances: Sequence[float] = ()) -> float:
        """For wanting `need` more tricks from this hand, and from any cards of ours that we have not seen."""
        view = self.view
        totals = [1.0]  # the chance of winning no tricks, one trick, and so on
        for chance in (*(self.chances[card] for card in hand if card != JOKER), *unseen_chances):
            totals = [a * (1 - chance) + b * chance for a, b in zip([*totals, 0], [0, *totals], strict=True)]
        bid = need if view.phase == "bid" else view.bids[view.seat] or 0
        refund = min(bid, view.pilis[view.seat]) if self.effect == "shed" else 0
        pilis = 0.0
        for won, chance in enumerate(totals):
            miss = abs(need - won - (JOKER in hand and won < need))  # the Joker wins only if we want it to
            pilis += chance * (miss or -refund)
        return pilis

    def chance_later(self, card: int) -> float:
        """The chance that `card` wins a trick still to come."""
        view, chance = self.view, 1.0
        tricks_left = view.tricks - sum(view.won)
        for seat in self.rivals:
            # A rival who wants more than an even share of the tricks probably has the cards for them.
            eager = 0 if view.bids[seat] is None else max(0, self.need(seat)) / tricks_left - 1 / view.players
            chance *= self.share_beaten(card, seat) ** ((1 + view.players / 2) ** (2 * min(eager, 1)))
        wins, loses = pow(chance, CONTROL), pow(1 - chance, CONTROL)
        return float(wins / (wins + loses))

    def chance_now(self, value: int) -> float:
        """The chance that `value` wins this trick."""
        view, chance = self.view, 1.0
        played = {play.seat: play.value or 0 for play in view.trick}
        for seat in self.rivals:
            if seat in played:
                chance *= self.beats(value, played[seat])
                continue
            beaten, size = self.share_beaten(value, seat), view.hand_sizes[seat]
            # A rival who needs a trick will take it with any card that can, and the others will duck.
            on_purpose = beaten**size if self.need(seat) > 0 else 1 - (1 - beaten) ** size
            purpose = 0 if self.effect in ("simultaneous", "blind-play") else PURPOSE
            chance *= purpose * on_purpose + (1 - purpose) * beaten
        return chance

    def share_beaten(self, value: int, seat: int) -> float:
        """The fraction of `seat`'s hand that `value` can expect to beat."""
        known = self.known[seat]
        size = max(self.view.hand_sizes[seat], len(known), 1)
        others = sum([self.beats(value, card) for card in self.unseen]) / max(len(self.unseen), 1)
        return (sum([self.beats(value, card) for card in known]) + (size - len(known)) * others) / size

    def beats(self, value: int, other: int) -> bool:
        return value < other if self.effect == "inverted" else value > other

    def need(self, seat: int) -> int:
        return (self.view.bids[seat] or 0) - self.view.won[seat]


def locate_cards(view: PiliView) -> tuple[list[set[int]], set[int]]:
    """The cards last seen in each rival's hand, by seat, and those that we have not seen this round."""
    known = [set(hand or ()) for hand in view.visible_hands]
    placed = set(view.hand).union(view.passing, *known)
    for event in reversed(view.history):
        if event.round < view.round:
            break
        if event.kind == "play":
            placed.add(event.card)
        elif event.kind == "pass" and event.cards:
            known[event.to].update(set(event.cards) - placed)
            placed.update(event.cards)
    return known, set(range(1, JOKER + 1)) - placed
