"""Whatever a config or an export holds, the answer is a result or one clear error."""

import copy
import json
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

import arena
from arena.engine.story import story
from arena.results.exports import find_in_file
from arena.settings.config import parse_toml, read_values
from arena.settings.groups import Grading, Machine, Publishing, Rules, Schedule, Settle
from arena.settings.play import settings_of
from arena.site.viewer import standalone_page

TOML_VALUES = [
    *("0", "-1", "1e400", "nan", "9" * 400, "0x" + "f" * 9000, "true", "1979-05-27", "07:32:00", "[]", "{}"),
    *(
        '""',
        '" "',
        '"~nobody-here/x"',
        '"\\u0000"',
        '"\\u00b2"',
        '"a@1"',
        '"1-999999999"',
        f'"{"x/" * 3000}"',
    ),
    *(f'"{"x" * 5000}"', f'"{"9" * 5000}"', "[[1]]", '[1, "a", {}]', "{ limit = [] }", '["="]'),
    *("{ limit = 0x" + "f" * 9000 + " }", "{ missions = { a = 1 } }"),
]
JSON_VALUES = [None, True, -1, 0, 7, 300, 10**30, 0.5, float("nan"), "", "x", "\ud800", [], [[]], [None], {}]


GROUPS = Schedule, Grading, Settle, Publishing, Rules, Machine
SETTINGS = [setting for group in GROUPS for setting in group.settings()]


def checked(path):
    config = read_values(path, parse_toml(path), SETTINGS)
    *_, rules, machine = (group(*(config.get(it.name) for it in group.settings())) for group in GROUPS)
    return settings_of(rules, machine)


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda setting: setting.key)
def test_every_key_of_a_config_with_every_odd_value(setting, tmp_path):
    path, refusals = tmp_path / "odd.toml", []
    for value in TOML_VALUES:
        path.write_text(f"{setting.key} = {value}\n")
        try:
            checked(path)
        except arena.ArenaError as error:
            refusals.append(str(error).replace(str(path), ""))
    assert refusals
    assert [text[:80] for text in refusals if "\n" in text or len(text) > 1000] == []


def test_a_config_with_bytes_changed_at_random(tmp_path):
    clean = b'name = "spring"\nbots = ["a", "greedy"]\nplayers = "2-3"\n[option]\nlimit = 2\n'
    rng, path, read = Random(0), tmp_path / "odd.toml", 0
    for _ in range(400):
        data = bytearray(clean)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.choice(b"\"'[]{}.=\\\n\r\0 #~9e\xff\xfe")
        path.write_bytes(data)
        with suppress(arena.ArenaError):
            read += bool(checked(path))
    assert 0 < read < 400


def places_in(value, path=()):
    yield path
    keys = value if isinstance(value, dict) else range(min(len(value), 2)) if isinstance(value, list) else ()
    for key in keys:
        yield from places_in(value[key], (*path, key))


@pytest.mark.slow
def test_every_field_of_an_export_with_every_odd_value(desk):
    desk.write("flaky.py", "def choose(view):\n    1 / (view.round - 1)\n    return view.legal[0]\n")
    desk("run flaky.py random --players 2 --deals 1 --option limit=2 --no-site --seed 1")
    path, refused = Path("odd.jsonl"), 0
    for game in desk.games(timings=True)[::2]:
        for *parents, last in list(places_in(game))[1:]:
            for value in JSON_VALUES:
                odd = holder = copy.deepcopy(game)
                for key in parents:
                    holder = holder[key]
                holder[last] = value
                path.write_text(json.dumps(odd))
                try:
                    record = find_in_file(path, None, game["id"])
                    list(story(record, [None, 0]))
                    list(arena.views(record, 0))
                    standalone_page(record).encode()
                except arena.ArenaError:
                    refused += 1
    assert refused > 1000
