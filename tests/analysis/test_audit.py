"""`arena audit` finds what is planted, and leaves honest agreement alone."""

from itertools import combinations
from random import Random
from types import SimpleNamespace

import pytest

from arena.analysis.audit.collusion import Meetings, collusion_findings
from arena.analysis.audit.play import _Likeness, play_findings
from arena.analysis.audit.sources import source_findings
from arena.analysis.audit.tournament import starters
from arena.engine.record import Outcome
from arena.sources.house import HOUSE, house_entry
from arena.sources.source import Source
from benchmarks.classmates import GIVEN, Strategy, cheats, own_strategy, renamed, written
from tests.desk import ANY_LEGAL, FIRST_LEGAL

HOUSE_CODE = {name: house_entry(name).source for name in HOUSE}
COUNTER = HOUSE_CODE["counter"].files["bot.py"].decode()


def own(seed):
    return written(own_strategy(Random(seed)), Random(seed))


def same_source(**bots):
    sources = {
        name: Source(it if isinstance(it, dict) else {"bot.py": it.encode()}) for name, it in bots.items()
    }
    return [finding.bots for finding in source_findings(sources, HOUSE_CODE, starters())]


def test_a_copy_is_found_under_other_names_in_other_files_or_with_padding():
    split = {"bot.py": b"from brain import choose", "brain.py": renamed(own(1)).encode()}
    assert same_source(ada=own(1), bo=own(2), cy=split) == [["ada", "cy"]]
    assert same_source(ada=own(1), bo=own(1) + COUNTER + own(3)) == [["ada", "bo"]]


def test_given_and_trivial_code_links_nobody():
    assert (
        same_source(ada=GIVEN["starter"], bo=GIVEN["starter"], cy=GIVEN["tutorial"], di=GIVEN["tutorial"])
        == []
    )
    assert same_source(ada=FIRST_LEGAL, bo=FIRST_LEGAL, cy=ANY_LEGAL, di="def (", ed="(" * 10_000) == []
    assert same_source(ada=COUNTER + own(1), bo=COUNTER + own(2)) == []
    assert same_source(**{f"pupil{number}": own(1) for number in range(5)}) == []  # a handout


def test_each_copy_of_a_house_bot_is_found_but_does_not_link_its_authors():
    other_names = (
        COUNTER.replace("odds", "table").replace("self.effect", "self.rule").replace("after_", "if_")
    )
    assert same_source(ada=other_names, bo=f"# mine\n{COUNTER}") == [["ada", "counter"], ["bo", "counter"]]


def test_the_same_weights_are_found():
    bots = {
        name: {"bot.py": FIRST_LEGAL.encode(), f"{name}.npy": Random(len(name)).randbytes(2000)}
        for name in ("ada", "bob", "cy")
    }
    assert same_source(**bots) == [["ada", "bob"]]


def colluders(seed, bots, players, deals, gift, style=0.0):
    """Bot 1 gives `gift` to bot 0, and each pair's styles suit one of them by about `style`."""
    rng = Random(seed)
    skill = [rng.gauss(0, 0.5) for _ in range(bots)]
    suits = {(a, b): rng.gauss(0, style) for a in range(bots) for b in range(bots)} | {(0, 1): gift}
    games = []
    for table, seats in enumerate(combinations(range(bots), players)):
        for deal in range(deals):
            luck = [skill[a] + sum(suits[a, b] for b in seats if b != a) + rng.gauss(0, 1) for a in seats]
            games.append(Outcome(1, table, deal, seats, tuple(sum(x >= it for x in luck) for it in luck), ()))
    found = collusion_findings(
        {"Cards": [Meetings("Cards", games, bots)]}, list(map(str, range(bots))), range(bots)
    )
    return [finding.bots for finding in found]


@pytest.mark.parametrize(("bots", "players", "deals"), [(5, 2, 200), (12, 2, 100), (8, 4, 20)])
def test_a_bot_that_is_helped_is_found_in_small_and_large_fields(bots, players, deals):
    assert colluders(1, bots, players, deals, gift=2) == [["0", "1"]]


def test_a_lucky_handful_of_deals_is_no_evidence():
    """All other pairs are level, so a few deals that one bot sweeps look far out."""

    def found(deals):
        games = [
            Outcome(1, table, deal, seats, (1, 2) if seats == (0, 1) or turn else (2, 1), ())
            for table, seats in enumerate(combinations(range(8), 2))
            for deal in range(deals)
            for turn in (deal % 4 < 1, deal % 4 < 3)
        ]
        return list(collusion_findings({"Cards": [Meetings("Cards", games, 8)]}, "abcdefgh", range(8)))

    assert found(8) == [] and [finding.bots for finding in found(60)] == [["a", "b"]]


@pytest.mark.parametrize(("share", "is_found"), [(0.63, False), (0.8, True)])
def test_a_weaker_bot_that_is_a_little_over_even_against_one_rival_is_no_evidence(share, is_found):
    """Bot 0 takes a third from every other bot, and those are level."""
    games = [
        Outcome(1, table, deal, seats, (1, 2) if deal < 300 * ahead else (2, 1), ())
        for table, seats in enumerate(combinations(range(8), 2))
        for ahead in [share if seats == (0, 1) else 1 / 3 if seats[0] == 0 else 0.5]
        for deal in range(300)
    ]
    found = collusion_findings({"Cards": [Meetings("Cards", games, 8)]}, "abcdefgh", range(8))
    assert [finding.bots for finding in found] == [["a", "b"]] * is_found


@pytest.mark.parametrize(
    ("pili", "steal", "is_found"),
    [
        ((1500, 0), (1487, 226), False),
        ((1490, 88), (1500, 7), False),
        ((1500, 70), (1490, 0), True),
        ((1490, 60), (1487, 60), True),
        ((1500, 100), (900, 0), False),
        ((1500, 160), (900, 0), True),
    ],
)
def test_bots_that_differ_need_more_quirks_or_quirks_in_both_games(pili, steal, is_found):
    """Each pair is the same choices and the shared quirks, among 1,500 positions."""

    def answers(same, shared):
        likeness = _Likeness("Cards", 1500, same, shared, 0.1, same > 1470)
        return SimpleNamespace(bots=["ada", "bo"], house=[], likeness=lambda *_: likeness)

    assert bool(list(play_findings([answers(*pili), answers(*steal)]))) == is_found


@pytest.mark.slow
def test_luck_and_honest_styles_are_allowed_for():
    assert [colluders(seed, 12, 2, 3, gift=0) for seed in range(10)] == [[]] * 10
    assert [colluders(seed, 12, 2, 300, gift=0, style=0.3) for seed in range(3)] == [[]] * 3
    assert colluders(1, 2, 2, 50, gift=3) == []  # with nobody else to go by, it is just the better bot


@pytest.mark.slow
def test_the_command_finds_each_planted_cheat_and_nobody_else(desk):
    rng, plain = Random(1), Strategy({"centre": 1, "steal": 1}, {"high": 1}, 40, True)
    field = cheats(Random(2)) | {"plain": written(plain, rng), "also-plain": written(plain, rng)}
    field["broken"] = "def choose(view):\n    return 1 / 0\n"
    for name, code in field.items():
        desk.write(f"bots/{name}.py", code)
    desk("run --game pili-pili --players 2 --deals 40 --seed 1 --no-site")
    result = desk("audit --json").json
    assert [(finding["kind"], *finding["bots"]) for finding in result["findings"]] == [
        ("source", "author", "renamer"),
        ("play", "author", "renamer"),
        ("play", "inventor", "rewriter"),
        ("collusion", "partner", "thrower"),
    ]
    assert result["notes"][0] == "Too slow or too faulty in Pili Pili to compare well: broken."
    assert "two bots met in about 40 deals" in result["notes"][1]


@pytest.mark.slow
def test_house_bots_are_not_suspects(desk):
    desk("run greedy random --deals 1 --players 2 --no-site --name spring")
    assert desk("audit").out == "spring: nothing found among 0 entrants.\n"
