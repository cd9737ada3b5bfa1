"""Games that are added to a stored tournament."""

import pytest

from arena.runner.batch import OpenBatch
from arena.store.batches import NewBatch, add_batch
from arena.store.database import writing
from arena.store.tournaments import find_tournament
from tests.desk import ANY_LEGAL

pytestmark = pytest.mark.slow


def add(*batches, **options):
    """Each batch is the index of a division, tables and deals."""
    with writing() as database, database.transaction():
        tournament = find_tournament(database, None)
        tournament.finished_at = None
        for index, tables, deals in batches:
            add_batch(database, tournament, NewBatch(tournament.divisions[index], tables, deals, **options))


@pytest.fixture
def played(desk):
    desk.write("ada.py", "print('hello')\n" + ANY_LEGAL)
    desk("run ada.py greedy random --game steal-the-pile --players 2,3 --deals 1 --no-site")
    assert desk.stored_games() == 9
    return desk


def test_every_reader_sees_a_batch(played):
    add((1, [[0, 1, 2]], 2), (0, [[0, 1], [0, 2]], 1), (1, [[0, 1]], 1))
    played("resume")

    games = played.games()
    assert sorted(game["id"] for game in games) == list(range(1, 23))
    assert [len(played.games(f"--id {id}")[0]["seats"]) for id in (10, 16, 20)] == [3, 2, 3]
    assert len({str(game["shuffles"]) for game in games}) == 9
    standings = played("standings --json").json
    assert (standings["games"], standings["games_played"]) == (22, 22)
    ada = [row["games"] for each in standings["divisions"] for row in each["rows"] if row["bot"] == "ada"]
    assert ada == [8, 12]
    assert "game 16 (Steal the Pile for 2)" in played("logs ada").out
    played("replay 20")
    played("publish")
    played("verify")
    played.sql("DELETE FROM game WHERE number = 17")
    assert "Game 17 is missing" in played("verify", 1).out


def test_same_deals_give_any_bot_the_same_games(played):
    add((1, [[0, 1]], 4), (1, [[2, 1]], 4), same_deals=True)
    played("resume")

    games = [(game["shuffles"], game["seeds"], game["seats"]) for game in played.games() if game["id"] > 9]
    assert len(games) == 24
    assert str(games[:12]).replace("ada", "random") == str(games[12:])


def test_no_deal_is_stored_before_its_last_rotation(played, monkeypatch):
    add((1, [[0, 1, 2]], 2))
    stored, take = [], OpenBatch.take
    monkeypatch.setattr(
        OpenBatch, "take", lambda *given: stored.append(played.stored_games()) or take(*given)
    )
    played("resume")
    assert (stored, played.stored_games()) == ([9, 9, 9], 15)
