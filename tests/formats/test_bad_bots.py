"""One table of bad bots, through every format. docs/scoring.md says what each must come to."""

import pytest

from tests.formats.fields import enter_unchecked, slipping

pytestmark = pytest.mark.slow

RULES = "--game steal-the-pile --players 2,3 --move-time 0.2 --time-bank 0"
BOTS = {
    "sound": slipping(0.2),
    "cheat": slipping(0.1),
    "rarely": slipping(0, "if random.random() < 0.005: __import__('os')._exit(1)"),
    "always": slipping(0, "__import__('os')._exit(1)"),
    "at_three": slipping(0, "if view.players == 3: __import__('os')._exit(1)"),
    "hangs": slipping(0, "sum(range(10**8))"),
    "illegal": "def choose(view):\n    return 99\n",
}
BENCHED = {2: {"always", "hangs"}, 3: {"always", "hangs", "at_three"}}
COMMANDS = {
    "round robin": "run bots --deals 6",
    "swiss": "run bots --deals 6 --format swiss --rounds 3",
    "settling": "run bots --deals 6 --settle 1 --settle-cap 300",
    "ladder": "ladder --precision 200",
    "gauntlet": "run bots --against greedy --deals 12",
}


@pytest.mark.parametrize("format", COMMANDS)
def test_each_bad_bot_comes_to_the_documented_result(desk, format):
    for name, source in BOTS.items():
        enter_unchecked(desk, name, source)
    desk(f"{COMMANDS[format]} {RULES} --seed 1 --no-site")
    desk("disqualify cheat --reason copied")
    standings = desk("standings --json").json

    assert standings["disqualified"] == [{"bot": "cheat", "reason": "copied"}]
    assert "cheat" not in {row["bot"] for row in standings["overall"]}
    for division in standings["divisions"]:
        rows, out = {row["bot"]: row for row in division["rows"]}, BENCHED[division["players"]]
        assert "cheat" not in rows
        assert rows["sound"]["faults"] == 0 and rows["rarely"]["faults"] < rows["rarely"]["games"] / 3
        for name in (*out, "illegal"):
            assert (rows[name]["faults"], rows[name]["wins"]) == (rows[name]["games"], 0), name
        if format == "gauntlet":
            assert {name for name, row in rows.items() if row["points"] == 0} == {*out, "illegal"}
            continue
        assert {name for name, row in rows.items() if row["benched"]} == out
        assert {name for name, row in rows.items() if row["rating"] is None} == out
        assert {row["bot"] for row in division["rows"][-len(out) - 1 :]} == {*out, "illegal"}
        if format == "ladder":
            assert sum(rows[name]["games"] for name in out) < sum(row["games"] for row in rows.values()) / 4
    assert "follow the rules" in desk("verify").out


@pytest.mark.parametrize("name", ["always", "hangs", "illegal"])
def test_a_bad_bot_loses_its_duel(desk, name):
    desk.write(f"{name}.py", BOTS[name])
    duel = desk(f"duel {name}.py greedy {RULES} --json").json
    assert (duel["winner"], duel["share"], duel["faults"][0]) == ("greedy", 0, duel["games"])


def test_a_duel_counts_a_rare_fault_and_one_at_a_single_table_size(desk):
    for name in ("rarely", "at_three"):
        desk.write(f"{name}.py", BOTS[name])
    duel = desk(f"duel at_three.py rarely.py {RULES} --seed 1 --max-deals 40 --json").json
    two, three = (division["share"] for division in duel["divisions"])
    assert three < 0.1 < 0.3 < two
    assert 0 < duel["faults"][1] < duel["games"] / 3
