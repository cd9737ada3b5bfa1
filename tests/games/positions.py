"""Positions for the tests: reached by random play, or from a stacked deck."""

import random
from dataclasses import dataclass, replace

import pytest
from hypothesis import strategies as st

from arena import JOKER
from arena.engine.registry import GAMES
from tests.games.referee import MISSIONS, RANKS, REFEREES, STEAL_DEALS

STEAL, PILI = "steal-the-pile", "pili-pili"
DIVISIONS = [(STEAL, players) for players in range(2, 13)] + [(PILI, players) for players in range(2, 9)]

every_division = pytest.mark.parametrize(("game", "players"), DIVISIONS)
every_mission = pytest.mark.parametrize("mission", range(1, 41))
seeds = st.integers(0, 2**32)


def start(game, players, shuffles, options=()):
    rules = GAMES[game]
    return rules.start(
        players, rules.read_options(dict(options)), lambda number: rules.import_shuffle(shuffles[number])
    )


def random_play(state, rng):
    """Yield the state before every move of a random game, and after the last."""
    yield state
    while not state.over:
        state.apply(rng.choice(state.legal))
        yield state


def all_views(state):
    return [state.view(seat) for seat in range(state.players)]


@dataclass(frozen=True)
class Position:
    """Shuffles as they are exported, and the `(seat, phase, move)` made so far."""

    game: str
    players: int
    options: dict
    shuffles: list
    moves: list

    def state(self):
        state = start(self.game, self.players, self.shuffles, self.options)
        for _, _, move in self.moves:
            state.advance(move)  # unchecked, as in a twin other cards may make a `high-low` play illegal
        return state

    def referee(self):
        referee = REFEREES[self.game](self.players, self.options, self.shuffles)
        referee.follow(self.moves)
        return referee

    def after(self, moves):
        return replace(self, moves=self.moves[:moves])

    def record(self, rng=None):
        """As an export. A game that is not over is played on at random."""
        state, moves = self.state(), list(self.moves)
        while not state.over:
            moves.append((state.seat, state.phase, rng.choice(state.legal)))
            state.apply(moves[-1][2])
        return {
            "tournament": "test",
            "id": 1,
            "game": self.game,
            "rules_version": 1,
            "options": self.options,
            "seats": [f"bot{seat}" for seat in range(self.players)],
            "shuffles": self.shuffles[: state.round + 1],
            "moves": [{"seat": seat, "phase": phase, "move": move} for seat, phase, move in moves],
            "faults": [],
            "scores": list(state.scores),
            "places": list(state.places),
        }

    def twin(self, seat, rng):
        """Where the same play would have led, had the cards that `seat` has not seen lain elsewhere."""
        referee, shuffles, renamed = self.referee(), [], []
        for number, shuffle in enumerate(self.shuffles[: referee.shuffles_used + 1]):
            cards = shuffle["cards"]
            hidden = [at for at in range(len(cards)) if (number, at) not in referee.seen[seat]]
            moved = dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))
            shuffles.append(shuffle | {"cards": [cards[moved.get(at, at)] for at in range(len(cards))]})
            renamed.append(dict(zip(cards, shuffles[-1]["cards"], strict=True)))

        state, moves = start(self.game, self.players, shuffles, self.options), []

        def make(move):
            moves.append((state.seat, state.phase, move))
            state.advance(move)

        for at, (_, phase, move) in enumerate(self.moves):
            if self.game == PILI and phase in ("play", "pass"):
                card, move = move, renamed[state.round][move]
                if phase == "play" and card == JOKER != move and at == len(self.moves) - 1:
                    break  # a hidden Joker without a value looks like a turn still to be taken
                make(move)
                if state.phase == "joker" and card != JOKER:
                    make(rng.choice(state.legal))
            elif phase == state.phase:  # which skips the value of a hidden Joker that is now another card
                make(move)
        return replace(self, shuffles=shuffles, moves=moves)


def random_game(game, players, rng, mission=None):
    """A whole game. With `mission`, it is one round of that Mission, and the Joker is probably dealt."""
    if game == STEAL:
        deck = [rank + suit for rank in RANKS for suit in "SHDC"] * STEAL_DEALS[players][0]
        options, shuffles = {}, [{"cards": rng.sample(deck, len(deck))}]
    else:
        options = {"missions": "all", "limit": 1 if mission else 7}
        missions = [mission] if mission else rng.sample(range(1, 41), 40)
        shuffles = [{"mission": number, "cards": rng.sample(range(1, 57), 56)} for number in missions]
        if mission and rng.random() < 0.7:
            cards = shuffles[0]["cards"]
            cards.remove(JOKER)
            cards.insert(rng.randrange(players * MISSIONS[mission][1]), JOKER)
    state, moves = start(game, players, shuffles, options), []
    while not state.over:
        moves.append((state.seat, state.phase, rng.choice(state.legal)))
        state.apply(moves[-1][2])
    return Position(game, players, options, shuffles, moves)


def random_positions(game, players, seed, mission=None, count=6):
    """Some positions of one random game, the last among them, each with a seat to look from."""
    rng = random.Random(seed)
    whole = random_game(game, players, rng, mission)
    lengths = [rng.randrange(len(whole.moves)) for _ in range(count - 1)] + [len(whole.moves)]
    return [(whole.after(length), rng.randrange(players)) for length in lengths]


def stacked_pili(mission, *hands, next_cards=(), before=(), limit=50):
    """A game that deals these hands, in this order, after any rounds in `before`."""
    assert all(len(hand) == MISSIONS[mission][1] for hand in hands)
    top = [card for hand in hands for card in hand] + list(next_cards)
    shuffle = {"mission": mission, "cards": top + [card for card in range(1, 57) if card not in top]}
    plain = {"mission": None, "cards": list(range(1, 57))}
    return start(PILI, len(hands), [*before, shuffle, plain], {"limit": limit})


def stacked_steal(centre, *hands):
    """A game with these open piles and first hands, as ranks such as "A77K"."""
    rest = [rank + suit for rank in RANKS for suit in "SHDC"]
    top = [rest.pop([card[0] for card in rest].index(rank)) for rank in centre + "".join(hands)]
    return start(STEAL, len(hands), [{"cards": top + rest}])


def play(state, *moves):
    for move in moves:
        state.apply(move)
    return state
