"""JSON that is written a piece at a time, and CSV."""

import json

import pytest

import arena
from arena.results import standings_json
from arena.results.writing import to_csv
from tests.desk import ANY_LEGAL


@pytest.mark.slow
@pytest.mark.parametrize("pairs_at_once", [1, 4, 1000])
def test_the_pieces_make_the_text_of_json_dumps(desk, monkeypatch, pairs_at_once):
    monkeypatch.setattr(standings_json, "_PAIRS_AT_ONCE", pairs_at_once)
    desk.write('zoë "z".py', ANY_LEGAL)
    desk("""run 'zoë "z".py' greedy random counter --players 2 --deals 1 --name n""")
    desk.sql("DELETE FROM game WHERE number > 12")  # so that one division has no pairs
    whole = arena.read_standings()
    assert [len(division["head_to_head"]) for division in whole["divisions"]] == [6, 0]
    pieces = list(arena.standings_text(json=True))
    assert "".join(pieces) == json.dumps(whole, indent=2) + "\n"
    assert max(piece.count('"opponent"') for piece in pieces) == min(6, pairs_at_once)
    desk("publish")
    assert (desk.folder / "results/site/n/standings.json").read_text() == json.dumps(whole) + "\n"


def test_no_csv_holds_what_a_terminal_would_obey():
    assert to_csv(["\x1b[1m"], [{"\x1b[1m": "=\x07\r\u202eé"}]) == "\\x1b[1m\n'=\\x07\\r\\u202eé\n"
