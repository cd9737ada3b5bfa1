"""docs/rules.md and docs/reference.md say what the code does."""

import doctest
import re
from typing import get_args, get_type_hints

import pytest

from arena import GameResult, Mission, PiliView, StealView, new_game, play_game
from arena.engine.registry import GAMES
from arena.engine.rulebook import rules_of
from arena.games.pili.events import Play
from arena.games.pili.missions import MISSIONS
from arena.games.steal.rules import LAYOUTS
from tests.desk import ROOT, SMALL
from tests.docs import blocks, page
from tests.games.positions import PILI, STEAL
from tests.marks import stall_can_fail

RULES = "\n".join(rules_of(GAMES[name]) for name in (STEAL, PILI))
REFERENCE = page("reference")


def rows(text, heading, table=0):
    """The cells of a table under that heading, without its header."""
    section = re.split(r"\n#+ ", text.split(f"# {heading}\n")[1])[0]
    lines = re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE)[table].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


def quoted(cell):
    return re.findall(r"`(\w[\w-]*)", cell)


def listed(heading, table=0):
    return {name for row in rows(REFERENCE, heading, table) for name in quoted(row[0])}


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def commas(numbers):
    return ", ".join(map(str, numbers))


def test_the_rules_give_each_deal_of_steal_the_pile():
    assert rows(RULES, "The deal") == [
        [str(players), str(decks), str(open_piles), commas(sizes)]
        for players, (decks, open_piles, sizes) in LAYOUTS.items()
    ]


def test_the_rules_give_the_40_missions():
    assert rows(RULES, "The 40 Missions") == [
        [
            str(mission.number),
            f"`{mission.effect}`",
            str(mission.cards),
            f"pass {mission.count}" if mission.count else commas(mission.numbers),
            "expert" if mission.expert else "standard",
        ]
        for mission in MISSIONS.values()
    ]
    effects = [effect.strip("`") for effect, _ in rows(RULES, "What the effects do")]
    assert effects == list(dict.fromkeys(mission.effect for mission in MISSIONS.values()))


def test_the_rules_give_the_options():
    options, table = GAMES[PILI].options, rows(RULES, "Pili Pili")
    assert [row[:2] for row in table] == [[f"`{name}`", f"`{it.default}`"] for name, it in options.items()]
    assert tuple(quoted(table[0][2])[:3]) == options["missions"].allowed
    assert f"from {options['limit'].allowed[0]} to {options['limit'].allowed[-1]}" in table[1][2]


@pytest.mark.parametrize(
    ("view_type", "heading"), [(StealView, "In Steal the Pile"), (PiliView, "In Pili Pili")]
)
def test_the_reference_lists_every_field_of_a_view(view_type, heading):
    assert listed("In every game") | listed(heading) == public(view_type) - {"sample", "to_dict"}


@pytest.mark.parametrize(
    ("value", "heading"), [(Mission, "A Mission"), (Play, "A play"), (GameResult, "The result")]
)
def test_the_reference_lists_every_field_of_a_value(value, heading):
    assert listed(heading) == public(value) - {"to_dict"}


@pytest.mark.parametrize("game", [GAMES[STEAL], GAMES[PILI]], ids=[STEAL, PILI])
def test_the_reference_lists_every_event_with_its_fields(game):
    events = get_args(get_args(get_type_hints(game.view_type)["history"])[0])
    documented = {
        kind.strip("`"): quoted(fields) for kind, fields, _ in rows(REFERENCE, f"Events in {game.title}")
    }
    assert documented == {event.kind: list(event.__struct_fields__[2:]) for event in events}


def test_the_reference_lists_every_member_of_a_state():
    members = public(new_game(STEAL, 2)) | public(new_game(PILI, 2))
    for_the_rules = set(quoted(page("games").split("### State\n")[1].split("\n### ")[0]))
    assert listed("A state") <= members <= listed("A state") | for_the_rules


def test_the_reference_lists_every_phase():
    game = play_game(PILI, ["greedy"] * 2, seed=1, options={"limit": 50})
    assert listed("In every game", table=1) == {move["phase"] for move in game["moves"]} | {"over"}


def test_the_sessions_in_the_reference_run_as_shown():
    failed, tried = doctest.testfile(str(ROOT / "docs/reference.md"), module_relative=False)
    assert tried and not failed


@pytest.mark.slow
def test_the_bots_in_the_reference_play_without_a_fault(desk):
    for name, (_, code) in zip(("plain", "sampler"), blocks(REFERENCE, "python")[:2], strict=True):
        desk.write(f"{name}.py", code)
    desk("run plain.py sampler.py --players 2 --deals 1 --option limit=2 --seed 1 --workers 1 --no-site")
    assert [game["faults"] for game in desk.games()] == [[]] * 4
    assert re.search(r"pili-pili: place [12] of 2", desk("logs plain").out)


@pytest.mark.slow
@stall_can_fail("the bot uses four fifths of a short move time")
def test_the_loop_in_the_reference_uses_its_time_and_no_more(desk):
    desk.write("ada.py", blocks(REFERENCE, "python")[2][1])
    desk(f"run ada.py greedy {SMALL} --deals 1 --seed 1 --workers 1 --move-time 0.03 --time-bank 0.05")
    for game in desk.games(timings=True):
        spent = [move["cpu_us"] for move in game["moves"] if game["seats"][move["seat"]] == "ada"]
        assert not game["faults"] and max(spent) > 20_000


def test_the_reference_lists_every_habit():
    assert listed("Habits") == {habit.name for name in (STEAL, PILI) for habit in GAMES[name].coach.habits}
