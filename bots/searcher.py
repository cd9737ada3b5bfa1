"""searcher: tries each move in many imagined deals, and makes the one that turns out best.

`view.sample()` deals the hidden cards at random. In each sample it tries every move, and plays the round out
for all seats by a rule of thumb. The sample knows the rules, so the Missions mostly take care of themselves.
Moves that fall far behind are dropped, which leaves more work for the close ones. In the last round of Steal
the Pile for two, counting leaves nothing hidden, so it works out the best line exactly.

Its work is counted in imagined moves, and never by the clock, so its games repeat exactly.
"""

from collections.abc import Sequence
from math import sqrt, tanh

from arena import JOKER, PiliState, PiliView, State, StealState, StealView

WORK = {"steal-the-pile": 6400, "pili-pili": 10_000}  # the most imagined moves for one decision
OVERHEAD = 15  # what it costs to set up a playout, in moves
DROP = 0.4  # how far a move may trail, in square roots of the number of samples
PATIENCE = 8  # if this many samples all end the same way whatever we do, the choice does not matter


def choose(view: PiliView | StealView) -> int:
    if isinstance(view, StealView) and view.players == 2 and not view.stock:
        return best_line(view.sample())[1]
    totals = dict.fromkeys(candidates(view), 0.0)
    budget = WORK[view.game] * min(view.players / 4, 1) ** 2  # a small table has shorter, surer playouts
    work = samples = 0
    while len(totals) > 1 and work < budget:
        sample = likely_sample(view)
        samples += 1
        for move in totals:
            state = sample.copy()
            state.apply(move)
            work += OVERHEAD + play_out(state, view, blunt_rivals=samples % 2 == 0)
            totals[move] += standing(view, state.scores, state.over)
        best = max(totals.values())
        if samples == PATIENCE and min(totals.values()) == best:
            break
        totals = {move: total for move, total in totals.items() if best - total <= DROP * sqrt(samples + 3)}
    return max(totals, key=totals.__getitem__)


def candidates(view: PiliView | StealView) -> Sequence[int]:
    """The moves worth trying. The first wins a tie."""
    if isinstance(view, StealView):
        return view.legal
    if view.phase == "joker":
        return (0, JOKER)  # one wins the trick for certain, and the other loses it
    if view.phase == "bid":
        return bids_by_promise(view, view.hand, view.legal)[:3]
    return view.legal


def likely_sample(view: PiliView | StealView) -> PiliState | StealState:
    """A sample ignores the bids. A lone rival's bid says a lot, so keep the best fit of three."""
    if isinstance(view, StealView) or view.players > 2 or (bid := view.bids[1 - view.seat]) is None:
        return view.sample()
    need = max(0, bid - view.won[1 - view.seat])
    samples = [view.sample() for _ in range(3)]
    return min(samples, key=lambda state: abs(need - likely_tricks(view, state.hands[1 - view.seat])))


def standing(view: PiliView | StealView, scores: Sequence[int], over: bool) -> float:
    """From -1 (behind everyone) to 1 (ahead of all). A lead counts for less while it can still be lost."""
    final, early = (2, 20) if isinstance(view, StealView) else (-1, -3)  # fewer Pilis are better
    safe_lead = final if over else early
    return sum([tanh((scores[view.seat] - score) / safe_lead) for score in scores]) / (view.players - 1)


def best_line(state: State) -> tuple[int, int]:
    """Minimax for two: seat 0's final lead if both play perfectly, and the move that starts that line."""
    if state.over:
        return state.scores[0] - state.scores[1], 0
    lines = []
    for move in state.legal:
        after = state.copy()
        after.apply(move)
        lines.append((best_line(after)[0], move))
    return max(lines) if state.seat == 0 else min(lines)


# The rules of thumb. They read the state directly, which is far quicker than asking it for views.


def play_out(state: PiliState | StealState, view: PiliView | StealView, blunt_rivals: bool) -> int:
    """Play to the end of the round, and return the number of moves.

    We cannot know the rivals' style, so half of the samples have `blunt_rivals`, who grab tricks early.
    """
    moves = 0
    if isinstance(state, StealState):
        while state.round == view.round and not state.over:
            state.apply(capture(state) if len(state.legal) > 1 else state.legal[0])
            moves += 1
        return moves

    assert isinstance(view, PiliView)
    effect = effect_of(view)
    while state.round == view.round and not state.over:
        if len(state.legal) == 1 or state.phase == "name":
            state.apply(state.legal[0])
        elif state.phase == "bid":
            state.apply(bids_by_promise(view, state.hands[state.seat], state.legal)[0])
        else:
            state.apply(aim_for_bid(state, effect, blunt_rivals and state.seat != view.seat))
        moves += 1
    return moves


def capture(state: StealState) -> int:
    """Steal the Pile: take as many cards as possible."""
    best = state.legal[0]
    centre, tops, most = state.centre, state.tops, 0
    for rank in state.legal:
        if rank in tops:
            gain = 1 if rank == tops[state.seat] else 1 + state.piles[tops.index(rank)]
        else:
            gain = 2 if rank in centre else 0
        if gain > most:
            best, most = rank, gain
    return best


def aim_for_bid(state: PiliState, effect: str, blunt: bool) -> int:
    """Pili Pili: save the strongest cards for the tricks still needed, and lose with the others."""
    legal, phase = state.legal, state.phase
    sign = -1 if effect == "inverted" else 1
    cards = (legal[:-1] if legal[-1] == JOKER and phase != "joker" else legal)[::sign]  # weakest first
    need = (state.bids[state.seat] or 0) - state.won[state.seat]
    if phase == "pass":
        return cards[0] if need > 0 else cards[-1]
    if phase == "joker" or (blunt and need > 0):
        return cards[-1] if need > 0 else cards[0]

    spare = len(cards) - need if need < len(cards) else 0  # the cards that are meant to lose
    if not state.trick or effect == "simultaneous":
        return cards[spare - 1] if need > 0 and spare else cards[0]
    to_beat = max([sign * (play.value or 0) for play in state.trick])
    losers = len([card for card in cards if sign * card < to_beat])
    if need > 0:
        return cards[max(losers, spare)] if losers < len(cards) else cards[max(0, spare - 1)]
    if losers:
        return cards[losers - 1]
    return cards[-1] if len(state.trick) == state.players - 1 else cards[0]


def bids_by_promise(view: PiliView, hand: Sequence[int], bids: Sequence[int]) -> list[int]:
    kept = () if effect_of(view) in ("hand-left", "hand-right") else hand
    tricks = likely_tricks(view, kept) + (view.tricks - len(kept)) / view.players
    return sorted(bids, key=lambda bid: abs(bid - tricks))


def likely_tricks(view: PiliView, hand: Sequence[int]) -> float:
    """How many of these cards would beat one random card from each rival."""
    if effect_of(view) == "inverted":
        hand = [JOKER - card or JOKER for card in hand]
    return sum([(card / JOKER) ** (view.players - 1) for card in hand])


def effect_of(view: PiliView) -> str:
    mission = view.mission
    return mission.effect if mission else ""
