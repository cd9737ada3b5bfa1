"""The formats page names all that the commands print."""

import pytest

from tests.desk import SMALL
from tests.docs import page


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*(keys_of(inner) for key, inner in value.items() if key != "options"))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


@pytest.mark.slow
def test_every_key_is_described(desk):
    desk.write("ada.py", "def choose(view):\n    pass\n")
    desk(f"run ada.py greedy {SMALL} --season autumn")
    outputs = [desk.games(timings=True), desk("standings --json").json, desk("list --json").json]
    outputs.append(desk("duel ada.py greedy --max-deals 1 --players 2 --json").json)
    outputs.append(desk("check random --json").json)
    outputs += [desk(f"standings --json {choice}").json for choice in ("--overall", "--season autumn")]
    text = page("formats")
    names = keys_of(outputs)
    assert [name for name in names if f"`{name}`" not in text and f'"{name}"' not in text] == []
