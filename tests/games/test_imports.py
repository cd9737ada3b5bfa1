"""What a bot's process holds of the arena."""

import json

import pytest

TELLS = """
    import json
    import sys

    def choose(view):
        view.sample()
        return view.legal[0]

    def game_over(result):
        print("modules", json.dumps(sorted(sys.modules)))
"""
ENGINE = {"chance", "game", "plugins", "registry", "state", "values"}
RULES = {
    "steal",
    "steal.rules",
    "pili",
    "pili.deal",
    "pili.events",
    "pili.missions",
    "pili.rules",
    "pili.sample",
}
REFEREES_SIDE = {"doctor", "helpers", "launch", "output", "process", "watchdog"}


@pytest.mark.slow
def test_a_bots_process_imports_the_rules_and_its_side_of_the_sandbox(desk):
    desk.write("tells.py", TELLS)
    desk("run tells.py random --players 2 --deals 1 --workers 1 --no-site")
    lists = [
        line.partition("modules ")[2] for line in desk("logs tells").out.splitlines() if "modules [" in line
    ]
    modules = {name for text in lists if text.endswith("]") for name in json.loads(text)}

    def under(package):
        return {name.removeprefix(f"{package}.") for name in modules if name.startswith(f"{package}.")}

    assert {name.partition(".")[0] for name in under("arena")} == {
        "engine",
        "errors",
        "games",
        "limits",
        "sandbox",
    }
    assert (under("arena.engine"), under("arena.games")) == (ENGINE, RULES)
    assert "child" in under("arena.sandbox") and not under("arena.sandbox") & REFEREES_SIDE
    assert not modules & {"click", "importlib.metadata", "jinja2", "numpy", "rich", "sqlalchemy", "sqlite3"}
