from collections import Counter
from itertools import combinations
from random import Random

import networkx
import pytest

from arena.schedule import Seating, default_rounds, swiss_round, swiss_table_count


def tournament(bots, seats, count, seed=0):
    """Rounds with random results."""
    rng, rounds, points = Random(seed), [], dict.fromkeys(bots, 0.0)
    for _ in range(count):
        paired = swiss_round(bots, seats, points, {}, rounds, str(seed).encode())
        rounds.append(paired)
        for table in paired.tables:
            for beaten, bot in enumerate(sorted(table, key=lambda _: rng.random())):
                points[bot] += beaten / (len(table) - 1)
        if paired.bye is not None:
            points[paired.bye] += 1
    return rounds


def pairs(rounds):
    return [pair for played in rounds for table in played.tables for pair in combinations(sorted(table), 2)]


def fewest_rematches(field, earlier):
    """By another route: the largest matching among those that have not met, with the bye as a player."""
    graph = networkx.complete_graph(field)
    graph.remove_edges_from(pairs(earlier))
    if field % 2:
        byes = Counter(played.bye for played in earlier)
        fewest = min(byes[bot] for bot in range(field))
        graph.add_edges_from((("bye", bot) for bot in range(field) if byes[bot] == fewest), weight=2)
    return (field + 1) // 2 - len(networkx.max_weight_matching(graph, maxcardinality=True))


def check_two_seats(field, rounds):
    for number, played in enumerate(rounds):
        rematches = len(set(pairs([played])) & set(pairs(rounds[:number])))
        assert rematches == 0 or rematches == fewest_rematches(field, rounds[:number])
    if field % 2:
        byes = [played.bye for played in rounds]
        for start in range(0, len(byes), field):
            assert max(Counter(byes[start : start + field]).values()) == 1


@pytest.mark.long
def test_two_seats_make_no_avoidable_rematch_or_second_bye():
    for field in range(5, 65):
        check_two_seats(field, tournament(range(field), 2, default_rounds(field, 2), seed=field))


@pytest.mark.parametrize("field", range(3, 13))
def test_two_seats_go_on_after_everyone_has_met(field):
    for seed in range(3):
        check_two_seats(field, tournament(range(field), 2, 2 * field + 1, seed))


def test_the_lowest_bot_without_a_bye_gets_it():
    points = {1: 4, 2: 3, 3: 2, 4: 1, 5: 0}
    assert swiss_round(list(points), 2, points, {}, [], b"") == Seating(((1, 2), (3, 4)), 5)
    assert swiss_round(list(points), 2, points, {}, [Seating((), 5)], b"") == Seating(((1, 2), (3, 5)), 4)


def test_the_bye_moves_up_to_save_a_rematch():
    paired = swiss_round([1, 2, 3], 2, {1: 2, 2: 1, 3: 0}, {}, [Seating(((1, 2),), None)], b"")
    assert paired == Seating(((1, 3),), 2)


@pytest.mark.parametrize("lonely", [0, 65])
def test_a_rematch_is_avoided_across_blocks(lonely):
    stranger = 65 - lonely
    earlier = [Seating(((lonely, bot),), None) for bot in range(1, 65)]
    paired = swiss_round(range(66), 2, {bot: -bot for bot in range(66)}, {}, earlier, b"")
    assert tuple(sorted((lonely, stranger))) in paired.tables


def test_buchholz_orders_bots_level_on_points():
    paired = swiss_round(range(4), 2, dict.fromkeys(range(4), 1), {0: 1, 1: 4, 2: 2, 3: 3}, [], b"")
    assert paired.tables == ((1, 3), (2, 0))


@pytest.mark.slow
def test_sixteen_bots_at_four_seats_never_meet_twice_in_three_rounds():
    for seed in range(100):
        assert len(set(pairs(tournament(range(16), 4, 3, seed)))) == 3 * 4 * 6


def test_repeats_are_undone_without_mixing_unlike_points():
    points = {bot: bot // 9 for bot in range(27)}
    earlier = [Seating(tuple((bot, bot + 1, bot + 2) for bot in range(0, 27, 3)), None)]
    paired = swiss_round(range(27), 3, points, {bot: bot for bot in range(27)}, earlier, b"")
    assert not set(pairs([paired])) & set(pairs(earlier))
    assert [{points[bot] for bot in table} for table in paired.tables] == [{2}] * 3 + [{1}] * 3 + [{0}] * 3


@pytest.mark.parametrize(("field", "seats"), [(7, 2), (4, 3), (5, 4), (14, 4), (13, 12), (31, 6)])
def test_everyone_is_seated_once_at_tables_of_nearly_one_size(field, seats):
    bots = range(3, 3 + 2 * field, 2)
    for played in tournament(bots, seats, 4):
        sizes = [len(table) for table in played.tables]
        seated = [bot for table in played.tables for bot in table]
        assert sorted(seated + ([] if played.bye is None else [played.bye])) == list(bots)
        assert len(sizes) == swiss_table_count(field, seats)
        assert max(2, max(sizes) - 1) <= min(sizes) <= max(sizes) <= seats


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 4])
def test_a_thousand_bots_are_paired_without_a_repeat(seats):
    met = pairs(tournament(range(1000), seats, 3))
    assert len(set(met)) == len(met) == 3 * 1000 * (seats - 1) // 2


@pytest.mark.parametrize("seats", [2, 3])
def test_the_seed_fixes_the_pairing(seats):
    assert tournament(range(12), seats, 3) == tournament(range(11, -1, -1), seats, 3)
    assert tournament(range(12), seats, 1, seed=1) != tournament(range(12), seats, 1, seed=2)


@pytest.mark.parametrize(
    ("field", "seats", "rounds"), [(4, 4, 1), (4, 2, 3), (5, 4, 3), (16, 2, 6), (16, 4, 5), (1000, 2, 12)]
)
def test_default_rounds(field, seats, rounds):
    assert default_rounds(field, seats) == rounds
