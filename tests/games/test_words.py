"""What a replay says, with every hand shown and to each seat."""

import random
import re

import pytest

from arena import play_game
from arena.engine.story import story
from tests.games.positions import PILI, STEAL, random_game


def told(record, viewer=None):
    steps = (step.tellings[0] for step in story(record, [viewer]))
    return [line for telling in steps if telling for line in telling.lines]


def one_round(mission, players=3):
    return random_game(PILI, players, random.Random(mission), mission).record()


def test_a_passed_card_is_named_to_those_who_see_it():
    record = one_round(3)
    card = record["moves"][3]["move"]  # seat 0 passes to its right
    assert {f"bot0 picks {card} for bot2.", f"bot0 passes {card} to bot2."} <= {*told(record)} & {
        *told(record, 0)
    }
    assert {"bot0 picks a card for bot2.", f"bot0 passes {card} to bot2."} <= {*told(record, 2)}
    assert {"bot0 picks a card for bot2.", "bot0 passes a card to bot2."} <= {*told(record, 1)}


def test_a_swap_is_between_the_winner_and_the_player_named():
    record = one_round(39)
    name, first, second = record["moves"][[move["phase"] for move in record["moves"]].index("name") :][:3]
    winner, other = f"bot{name['seat']}", f"bot{name['move']}"
    assert {
        f"{winner} names {other} to swap with.",
        f"{winner} picks {first['move']} for {other}.",
        f"{other} passes {second['move']} to {winner}.",
    } <= {line.replace("Joker", "56") for line in told(record)}


def test_a_drawn_card_is_named_to_its_owner():
    record = one_round(13)
    draws = [
        f"bot{seat} draws {card}.".replace("56", "Joker")
        for seat, card in enumerate(record["shuffles"][0]["cards"][6:9])
    ]
    assert [line for line in told(record) if re.match(r"bot. draws", line)] == draws
    assert [line for line in told(record, 1) if re.match(r"bot. draws", line)] == [draws[1]]


@pytest.mark.parametrize("mission", range(1, 41))
def test_with_all_hands_shown_each_play_is_told_once_and_in_order(mission):
    record = one_round(mission, 4)
    plays = [f"bot{m['seat']} plays {m['move']}." for m in record["moves"] if m["phase"] == "play"]
    assert [line.replace("Joker", "56") for line in told(record) if re.match(r"bot. plays", line)] == plays


def test_the_words_of_steal_the_pile_add_up_to_its_scores():
    endings = set()
    for seed in range(150):
        record = random_game(STEAL, 2 + seed % 11, random.Random(seed)).record()
        piles = dict.fromkeys(record["seats"], 0)
        for line in told(record):
            if play := re.match(r"(\w+) plays \w+ (?:and takes (\d)|and steals (\w+)'s|(onto))", line):
                who, taken, victim, _ = play.groups()
                piles[who] += 1 + int(taken or 0) + piles.get(victim, 0)
                piles |= {victim: 0} if victim else {}
        ending = line.partition(". ")[2]
        share = re.search(r"gets the (\d+)|get (\d+) each", ending)
        for name in re.findall(r"bot\d+", ending) if share else ():
            piles[name] += int(share[1] or share[2])
        assert list(piles.values()) == record["scores"], ending
        endings.add(ending.rpartition(". ")[2].split()[-1].strip("0123456789"))
    assert endings >= {"any.", "cards.", "."}  # nobody gets any; all are given out; some are left


def test_after_a_fault_only_that_seats_moves_are_the_referees():
    record = play_game(STEAL, ["greedy", "random"], 1)
    record["faults"] = [{"seat": 1, "at": 5, "kind": "error", "message": ""}]
    subjects = [line.partition(" plays")[0] for line in told(record) if " plays " in line]
    assert subjects[:5] == ["greedy", "random", "greedy", "random", "greedy"]
    assert set(subjects[5:]) == {"greedy", "The referee, for random,"}
