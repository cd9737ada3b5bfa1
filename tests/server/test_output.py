"""What a ladder keeps of a version's output, and what its review is made from."""

import pytest

from arena.engine.record import MAX_OUTPUT_BYTES
from arena.results.logs import game_words
from arena.server.background import review_version
from arena.store.database import database_path
from arena.words import MAX_WORDS_BYTES

pytestmark = pytest.mark.slow

TALKER = """\
def choose(view):
    print("my reason", "x" * 1500)
    return view.legal[0]
"""


def test_a_version_keeps_its_newest_output_of_each_card_game_and_its_review_takes_them_alike(
    desk, monkeypatch
):
    desk.write("bots/ada.py", TALKER)
    desk("ladder --players 2 --precision 130 --workers 1 --no-site --seed 1")
    games, db = [game for game in desk.games("ladder") if "ada" in game["seats"]], database_path()
    for card_game in ("steal-the-pile", "pili-pili"):
        own = sorted((game for game in games if game["game"] == card_game), key=lambda game: game["id"])
        oldest, newest = ("".join(game_words(own[at], "ada", db).values()) for at in (0, -1))
        assert "No output was kept" in oldest and "my reason" in newest
    assert desk.sql("SELECT sum(length(text)) FROM words")[0][0] < 1.2 * MAX_WORDS_BYTES
    ((logged, first_game),) = desk.sql("SELECT sum(length(text)), max(first_game) FROM output")
    assert logged <= MAX_OUTPUT_BYTES and first_game > games[len(games) // 2]["id"]
    assert "bytes were cut" in desk("logs ada ladder").out

    monkeypatch.setattr("arena.server.background._GAMES_REVIEWED", 4)
    review = review_version(
        db, *desk.sql("SELECT tournament_id, author_id, 1 FROM entrant WHERE name = 'ada'")[0]
    )
    assert [each["reviewed"] for each in review["games"]] == [4, 4] and review["worst"]
    assert all("my reason" in review["output"][row["id"]][row["at"]] for row in review["worst"])
