"""A second implementation of docs/rules.md, which shares no code with the arena.

`Referee.turns` is a generator: it yields `(seat, phase, legal)` and is sent each move. On the way it notes
what each seat is entitled to know, so that the tests of secrecy need not take the engine's word for it.
"""

STEAL_DEALS = {  # players: decks, open piles, hand sizes
    2: (1, 4, "444444"), 3: (1, 4, "4444"), 4: (1, 4, "444"), 5: (1, 2, "3331"), 6: (1, 4, "332"),
    7: (2, 6, "4442"), 8: (2, 8, "444"), 9: (2, 5, "443"), 10: (2, 4, "442"), 11: (2, 5, "441"),
    12: (2, 8, "44"),
}  # fmt: skip
RANKS = "A23456789TJQK"

EFFECTS = {  # in the order of the cards, each with its hand size
    "pass-left": "56", "pass-right": "56", "hand-left": "4", "hand-right": "3", "no-zero": "46",
    "no-one": "35", "forehead": "13", "extra-card": "24", "open-hands": "47", "simultaneous": "46",
    "shed": "56", "blind-bid": "35", "inverted": "567", "glance": "56", "blind-play": "34",
    "first-last": "56", "no-repeat": "56", "high-low": "56", "hot-cards": "556", "swap": "5", "tether": "5",
}  # fmt: skip
MISSIONS = {None: (None, 5)} | dict(
    enumerate(((effect, int(size)) for effect, sizes in EFFECTS.items() for size in sizes), start=1)
)
PASSED = {1: 1, 2: 2, 3: 1, 4: 2}
HOT = {36: range(1, 9), 37: (10, 20, 30, 40, 50), 38: range(48, 56)}
JOKER = 56


class Referee:
    def __init__(self, players, options, shuffles):
        self.players, self.options, self.shuffles = players, options, shuffles
        self.seats = range(players)
        self.scores = [0] * players
        self.shuffles_used = 0
        self.seen = [set() for _ in self.seats]  # by seat: (shuffle, position) of each card that it has seen

    def round_from(self, first):
        return [(first + step) % self.players for step in self.seats]

    def follow(self, moves):
        """Check each `(seat, phase, move)`, and return the next turn, or None if the game is over."""
        turns = self.turns()
        turn = next(turns)
        for at, (seat, phase, move) in enumerate(moves):
            assert turn is not None, f"move {at} comes after the end"
            assert (seat, phase) == turn[:2], f"move {at} is out of turn"
            assert move in turn[2], f"move {at} is illegal"
            try:
                turn = turns.send(move)
            except StopIteration:
                turn = None
        return turn


class StealReferee(Referee):
    best = staticmethod(max)

    def turns(self):
        decks, open_piles, sizes = STEAL_DEALS[self.players]
        cards, self.shuffles_used = self.shuffles[0]["cards"], 1
        assert sorted(cards) == sorted([rank + suit for rank in RANKS for suit in "SHDC"] * decks)
        stock = [(RANKS.index(card[0]) + 1, position) for position, card in enumerate(cards)]
        centre = [self.show(stock.pop(0), self.seats)[0] for _ in range(open_piles)]
        piles = [[] for _ in self.seats]
        for number, size in enumerate(map(int, sizes)):
            hands = [[self.show(stock.pop(0), [seat]) for _ in range(size)] for seat in self.seats]
            for seat in self.round_from(number) * size:
                rank = yield seat, "play", sorted({rank for rank, _ in hands[seat]})
                card = next(card for card in hands[seat] if card[0] == rank)
                hands[seat].remove(self.show(card, self.seats))
                matches = [pile for pile in piles if pile[-1:] == [rank]]
                assert len(matches) + (rank in centre) <= 1, "a rank shows in two places"
                if rank in centre:
                    piles[seat] += [rank] * (centre.count(rank) + 1)
                    centre = [other for other in centre if other != rank]
                elif matches:
                    taken = matches[0][:]
                    matches[0].clear()
                    piles[seat] += [*taken, rank]
                else:
                    centre.append(rank)
                self.scores = [len(pile) for pile in piles]
        assert not stock
        poorest = [seat for seat in self.seats if self.scores[seat] == min(self.scores)]
        for seat in poorest:
            self.scores[seat] += len(centre) // len(poorest)

    def show(self, card, seats):
        for seat in seats:
            self.seen[seat].add((0, card[1]))
        return card


class PiliReferee(Referee):
    best = staticmethod(min)

    def turns(self):
        deck = {"all": range(1, 41), "standard": range(1, 23), "none": [None]}[self.options["missions"]]
        undrawn = []
        while max(self.scores) < self.options["limit"]:
            shuffle = self.shuffles[self.shuffles_used]
            self.mission, self.cards = shuffle["mission"], shuffle["cards"]
            undrawn = undrawn or list(deck)
            assert self.mission in undrawn, "a Mission came back too soon"
            undrawn.remove(self.mission)
            assert sorted(self.cards) == list(range(1, 57))
            order = self.round_from(self.shuffles_used)
            self.shuffles_used += 1
            yield from self.play_round(order)

    def play_round(self, order):
        self.effect, size = MISSIONS[self.mission]
        self.hands = [self.cards[seat * size : seat * size + size] for seat in self.seats]
        self.located = [set() for _ in self.seats]  # by seat: the cards whose holder it knows
        self.choosing = set()  # the seats that have put cards aside to pass
        tricks = size + 1 if self.effect == "extra-card" else size
        for seat, hand in enumerate(self.hands):
            if self.effect == "forehead":
                self.show(hand, set(self.seats) - {seat})
            elif self.effect != "blind-bid":
                self.show(hand[:3] if self.effect == "glance" else hand, [seat])

        bids = yield from self.bid(order, tricks)
        named = yield from self.after_bids(order, size)
        winners, fines = [], [0] * self.players
        for number in range(1, tricks + 1):
            winner, cards = yield from self.play_trick(self.round_from(winners[-1]) if winners else order)
            winners.append(winner)
            fines[winner] += any(card in HOT.get(self.mission, ()) for card in cards)
            if self.effect == "swap" and number < tricks:
                other = yield from self.name(winner)
                yield from self.give({winner: other, other: winner}, 1)

        if self.effect == "first-last":
            fines[winners[0]] += 1
            fines[winners[-1]] += 1
        misses = [abs(bids[seat] - winners.count(seat)) for seat in self.seats]
        assert any(misses)
        for seat in self.seats:
            self.scores[seat] += misses[seat] + fines[seat] + (misses[named[seat]] if named else 0)
            if self.effect == "shed" and misses[seat] == 0:
                self.scores[seat] -= min(bids[seat], self.scores[seat])

    def bid(self, order, tricks):
        bids, previous = {}, None
        for seat in order:
            legal = set(range(tricks + 1))
            legal.discard({"no-zero": 0, "no-one": 1, "no-repeat": previous}.get(self.effect))
            if seat == order[-1]:
                legal.discard(tricks - sum(bids.values()))
            bids[seat] = previous = yield seat, "bid", sorted(legal)
        return bids

    def after_bids(self, order, size):
        for seat, hand in enumerate(self.hands):
            if self.effect == "extra-card":
                hand.append(self.cards[self.players * size + seat])
            self.show(hand, self.seats if self.effect == "open-hands" else [seat])
        named = {}
        if self.effect in ("pass-left", "pass-right", "hand-left", "hand-right"):
            step = 1 if self.effect.endswith("left") else -1
            yield from self.give({s: (s + step) % self.players for s in order}, PASSED.get(self.mission))
        elif self.effect == "tether":
            for seat in order:
                named[seat] = yield from self.name(seat)
        return named

    def name(self, seat):
        return (yield seat, "name", [other for other in self.seats if other != seat])

    def give(self, receivers, count):
        """Each giver in turn chooses `count` cards, or with None gives them all."""
        gifts = {seat: [] for seat in receivers}
        for seat, gift in gifts.items():
            hand = self.hands[seat]
            for _ in range(count or len(hand)):
                gift.append((yield seat, "pass", sorted(hand)) if count else hand[0])
                hand.remove(gift[-1])
                self.choosing.add(seat)
        self.choosing.clear()
        for seat, to in receivers.items():
            for onlooker in set(self.seats) - {seat, to}:
                self.located[onlooker] -= {*self.hands[seat], *gifts[seat]}
        for seat, to in receivers.items():
            self.hands[to] += gifts[seat]
            self.show(gifts[seat], [seat, to])

    def play_trick(self, order):
        cards, values = {}, {}
        for seat in order:
            hand = self.hands[seat]
            legal = hand[:1] if self.effect == "blind-play" else hand
            if self.effect == "high-low":
                numbers = [card for card in hand if card != JOKER]
                legal = [card for card in hand if card == JOKER or card in (min(numbers), max(numbers))]
            cards[seat] = values[seat] = yield seat, "play", sorted(legal)
            hand.remove(cards[seat])
            self.show([cards[seat]], [seat] if self.effect == "simultaneous" else self.seats)
            if cards[seat] == JOKER:
                values[seat] = yield seat, "joker", list(range(57))
        self.show(cards.values(), self.seats)
        best = (min if self.effect == "inverted" else max)(values.values())
        level = [seat for seat in order if values[seat] == best]
        return min(level, key=lambda seat: cards[seat] == JOKER), cards.values()

    def show(self, cards, seats):
        for seat in seats:
            self.seen[seat].update((self.shuffles_used - 1, self.cards.index(card)) for card in cards)
            self.located[seat].update(cards)


REFEREES = {"steal-the-pile": StealReferee, "pili-pili": PiliReferee}


def check_export(game):
    """Assert that one line of `arena export` follows the rules."""
    referee = REFEREES[game["game"]](len(game["seats"]), game["options"], game["shuffles"])
    turn = referee.follow((move["seat"], move["phase"], move["move"]) for move in game["moves"])
    assert turn is None, "the moves stop before the end"
    assert referee.shuffles_used == len(game["shuffles"]), "a shuffle is left over"
    assert referee.scores == game["scores"], "the scores are wrong"

    faulted = {fault["seat"] for fault in game["faults"]}
    sound = [score for seat, score in enumerate(referee.scores) if seat not in faulted]
    places = [
        1 + sum(seat in faulted or referee.best(score, other) != score for other in sound)
        for seat, score in enumerate(referee.scores)
    ]
    assert places == game["places"], "the places are wrong"
