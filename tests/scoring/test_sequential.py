from itertools import islice, repeat
from math import nan
from random import Random

import pytest

from arena.scoring import SequentialTest


def duel(shares, margin=0.02, cap=5000):
    test = SequentialTest(margin)
    for share in islice(shares, cap):
        test.add(share)
        if test.verdict:
            break
    return test


def coin(chance, seed):
    rng = Random(seed)
    while True:
        yield float(rng.random() < chance)


def test_nothing_is_known_at_first():
    test = SequentialTest(0.02)
    assert (test.units, test.edge, test.interval, test.verdict) == (0, 0, (-0.5, 0.5), None)


def test_identical_bots_are_soon_level():
    test = duel(repeat(0.5))
    assert (test.verdict, test.edge) == ("level", 0)
    # Had one deal in 25 been won outright, an edge of 0.02, 73 splits in a row would still be plausible.
    assert 73 < test.units < 100


@pytest.mark.parametrize(("share", "verdict"), [(1.0, "first"), (0.0, "second")])
def test_a_whitewash_ends_quickly(share, verdict):
    test = duel(repeat(share))
    assert (test.verdict, test.edge) == (verdict, share - 0.5)
    assert 5 <= test.units <= 10


def test_a_small_edge_is_found():
    tests = [duel(coin(0.56, seed)) for seed in range(10)]
    assert {test.verdict for test in tests} == {"first"}
    assert all(0 < test.interval[0] <= test.edge <= test.interval[1] for test in tests)


@pytest.mark.slow
def test_looking_after_every_unit_seldom_names_a_false_winner():
    winners = [duel(coin(0.5, seed), cap=250).verdict for seed in range(200)]
    assert sum(verdict is not None for verdict in winners) <= 10


def test_a_long_split_run_does_not_hide_a_rare_decisive_deal():
    """One deal in 16 is won outright and the rest are split: an edge of 0.03, beyond the margin."""
    verdicts = [duel(0.5 + won / 2 for won in coin(1 / 16, seed)).verdict for seed in range(60)]
    assert verdicts.count("first") >= 57


def test_the_interval_survives_results_that_contradict_each_other():
    test = SequentialTest(0.02)
    for share in [1.0] * 50 + [0.0] * 500:
        test.add(share)
    assert test.interval[0] <= test.edge <= test.interval[1]


@pytest.mark.parametrize("share", [-0.1, 1.1, nan])
def test_an_impossible_share_is_refused(share):
    with pytest.raises(ValueError, match="between 0 and 1"):
        SequentialTest(0.02).add(share)


@pytest.mark.parametrize("margin", [0, -1, nan])
def test_an_impossible_margin_is_refused(margin):
    with pytest.raises(ValueError, match="above 0"):
        SequentialTest(margin)


def test_an_estimate_never_sits_on_its_own_bound():
    """A poor start rules out the edge that the later deals come to show."""
    test = SequentialTest(0.02)
    for share in [0.0, 0.5] * 15 + [1.0, 0.5] * 60:
        test.add(share)
        assert test.units < 5 or test.interval[0] + 0.02 < test.edge < test.interval[1] - 0.02
