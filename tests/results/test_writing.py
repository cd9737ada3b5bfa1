"""CSV, and JSON that is written a piece at a time."""

import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.results.writing import json_pieces, to_csv

LEAVES = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)


def lazily(value):
    if isinstance(value, dict):
        return {key: lazily(item) for key, item in value.items()}
    return map(lazily, value) if isinstance(value, list) else value


@pytest.mark.slow
@settings(max_examples=40)
@given(VALUES, st.sampled_from([None, 2]), st.sampled_from([1, 101]))
def test_the_text_is_that_of_json_dumps(value, indent, copies):
    value = {"many": [value] * copies, "odd": [["\udc80"]]}
    expected = json.dumps(value, indent=indent)
    assert "".join(json_pieces(value, indent)) == "".join(json_pieces(lazily(value), indent)) == expected


def test_an_iterator_is_never_held_whole():
    pairs = ({"bot": "ada", "opponent": f"bot-{number}"} for number in range(20_000))
    tracemalloc.start()
    size = sum(map(len, json_pieces({"divisions": [{"head_to_head": pairs}]}, indent=2)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < size / 5


def test_no_csv_holds_what_a_terminal_would_obey():
    assert to_csv(["\x1b[1m"], [{"\x1b[1m": "=\x07\r\u202eé"}]) == "\\x1b[1m\n'=\\x07\\r\\u202eé\n"
