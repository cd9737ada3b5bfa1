from itertools import permutations

import pytest
from arena.plugin.testing import Conformance

from kuhn_poker import BET, PASS, KuhnState


class TestKuhnPoker(Conformance):
    game = "kuhn-poker"
    options = ({}, {"hands": 1})


@pytest.mark.parametrize(
    ("moves", "with_the_better_card", "with_the_worse"),
    [
        ((PASS, PASS), 1, -1),
        ((PASS, BET, PASS), -1, -1),
        ((PASS, BET, BET), 2, -2),
        ((BET, PASS), 1, 1),
        ((BET, BET), 2, -2),
    ],
)
def test_what_the_first_player_wins(moves, with_the_better_card, with_the_worse):
    for cards in permutations((1, 2, 3)):
        state = KuhnState(2, 1, [bytes(cards)].__getitem__)
        for move in moves:
            state.apply(move)
        won = with_the_better_card if cards[0] > cards[1] else with_the_worse
        assert state.over and state.scores == (won, -won)
