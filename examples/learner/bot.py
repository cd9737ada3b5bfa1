"""learner: a small network gives each legal move a value, and the bot makes the best.

train.py makes the weights, and copies this file beside them. The columns of `view.encode()` that are named
here are those of docs/reference.md.
"""

from functools import cache
from pathlib import Path

import numpy as np

from arena import JOKER, StealView


def steal_features(views, moves):
    """One row for each encoded view and move: the table after it, with ranks described and never named."""
    hand, centre, unseen = (views[:, :39].reshape(-1, 3, 13) * [[4], [8], [8]]).transpose(1, 0, 2)
    tops, piles = views[:, 39:195].reshape(-1, 12, 13), views[:, 195:207] * 104
    held, stock = views[:, 208:219].sum(1, keepdims=True) * 4, views[:, 243:] * 104
    loot = np.einsum("nsr,ns->nr", tops[:, 1:], piles[:, 1:])  # the rivals' piles, by the rank on top

    card = np.eye(13)[moves - 1]
    stolen = card * loot * (centre == 0)
    gain = (card * (centre + tops[:, 0] + stolen > 0) * (1 + centre) + stolen).sum(1, keepdims=True)
    hand, loot, pile = hand - card, loot - stolen, piles[:, :1] + gain
    top, centre = np.where(gain, card, tops[:, 0]), np.where(gain, centre * (1 - card), centre + card)

    risk = 1 - (stock / (held + stock).clip(1)) ** unseen  # that a rival holds the rank
    last = unseen == 0
    traits = [hand >= 0, hand > 0, hand > 1, risk, risk * (hand == 0), last, unseen == 1, last & (hand > 0)]
    groups = [top, top * pile / 15, loot > 0, loot / 15, centre / 2, hand / 2]
    described = np.stack(groups, 1) @ np.stack(traits, 2)
    leads, players = views[:, 231], views[:, 219:231].sum(1)
    return np.column_stack(
        [described.reshape(len(moves), -1), stock / 20, stock == 0, held / 4, leads, players / 4]
    )


def pili_features(views, moves):
    """Cards are described by the share of the cards still out that they beat."""
    rows, card = np.arange(len(moves)), np.maximum(moves - 1, 0)
    hand, unseen, _, trick, _, hot = views[:, :336].reshape(-1, 6, 56).transpose(1, 0, 2)
    seats = views[:, 728:824].reshape(-1, 12, 8).transpose(1, 0, 2)
    seated, _, leader, has_bid, bids, won, sizes, _, _, _, has_played, values = seats
    phase, effect = views[:, 904:909], views[:, 909:930]
    bidding, holding = phase[:, 0], phase[:, 1] + phase[:, 3]
    inverted = effect[:, 12:13] > 0

    out = unseen + views[:, 336:728].reshape(-1, 7, 56).sum(1)
    below = out.cumsum(1) / out.sum(1, keepdims=True).clip(1)
    strength = np.where(inverted, 1 - below, below)
    rest = hand - np.eye(56, dtype=np.float32)[card] * holding[:, None]
    bands = (strength[:, :55] * 7.99).astype(int) + 8 * rows[:, None]
    kept = np.bincount(bands.ravel(), rest[:, :55].ravel(), 8 * len(rows)).reshape(-1, 8)

    sign = np.where(inverted, -1, 1)
    leads = np.all((sign * (moves[:, None] - values * 56) > 0.5) | (has_played == 0), axis=1)
    is_joker = (moves == JOKER) * holding
    need = (bids - won) * 7
    need[:, 0] += moves * bidding
    rivals = seated[:, 1:].sum(1)
    return np.column_stack([
        phase, effect, kept / 2, rest[:, 55], is_joker,
        np.column_stack([strength[rows, card], leads, hot[rows, card]]) * ((1 - bidding - is_joker)[:, None]),
        (hot * trick).sum(1) > 0, (hot * rest).sum(1),
        np.eye(7)[need[:, 0].round().clip(-1, 5).astype(int) + 1], need[:, 0] / 3,
        need[:, 1:].clip(0).sum(1) / 3, need[:, 1:].clip(None, 0).sum(1) / 3, need[:, 1] / 3,
        sizes[:, 0] * 2, views[:, 931] * 2, leader[:, 0], rivals / 3,
        (rivals - has_bid[:, 1:].sum(1)) / 2, (rivals - has_played[:, 1:].sum(1)) / 2,
    ])  # fmt: skip


FEATURES = {"steal-the-pile": steal_features, "pili-pili": pili_features}


def forward(weights, rows):
    """Every layer's output. The last holds the values."""
    layers = [rows.astype(np.float32)]
    for matrix, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        layers.append(np.maximum(layers[-1] @ matrix + bias, 0))
    return [*layers, layers[-1] @ weights[-2] + weights[-1]]


@cache
def trained(game):
    return list(np.load(Path(__file__).with_name(f"{game}.npz")).values())


def choose(view):
    if isinstance(view, StealView) and view.players == 2 and view.stock == 0:
        # The rival holds every unseen card, so the sample is the truth.
        state = view.sample()
        return max(view.legal, key=lambda move: final_lead(state, move, view.seat))
    moves = np.flatnonzero(view.mask())
    rows = FEATURES[view.game](np.tile(view.encode(), (len(moves), 1)), moves)
    return moves[forward(trained(view.game), rows)[-1].argmax()]


def final_lead(state, move, seat):
    """By how many cards `seat` wins after that move, if both play perfectly."""
    state = state.copy()
    state.apply(move)
    if state.over:
        return state.scores[seat] - state.scores[1 - seat]
    best = max if state.seat == seat else min
    return best(final_lead(state, reply, seat) for reply in state.legal)
