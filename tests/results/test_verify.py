import pytest

from tests.desk import SMALL

FOURTH = "(SELECT id FROM game WHERE number = 4)"
TAMPERINGS = {
    "an illegal move": f"UPDATE move SET move = 99 WHERE game_id = {FOURTH} AND number = 5",
    "a move of text": f"UPDATE move SET move = 'x' WHERE game_id = {FOURTH} AND number = 5",
    "a move's time": f"UPDATE move SET cpu_us = cpu_us + 1 WHERE game_id = {FOURTH} AND number = 5",
    "a move's number": f"UPDATE move SET number = -1 WHERE game_id = {FOURTH} AND number = 47",
    "a lost move": f"DELETE FROM move WHERE game_id = {FOURTH} AND number = 47",
    "a shuffle": "UPDATE game SET shuffles = (SELECT shuffles FROM game WHERE number = 1) WHERE number = 4",
    "a shuffle of text": "UPDATE game SET shuffles = 'x' WHERE number = 4",
    "a score": "UPDATE game SET scores = '[53,0]' WHERE number = 4",
    "scores that are no list": "UPDATE game SET scores = 'x' WHERE number = 4",
    "the places": "UPDATE game SET places = '[2,2]' WHERE number = 4",
    "the seats": "UPDATE game SET seats = (SELECT seats FROM game WHERE number = 3) WHERE number = 4",
    "an added fault": f"INSERT INTO fault VALUES ({FOURTH}, 0, 0, 'error', '', '')",
    "a deleted game": "DELETE FROM game WHERE number = 4",
}


@pytest.fixture
def played(desk):
    desk(f"run random greedy {SMALL} --seed 1")
    assert "All 6 games" in desk("verify").out


@pytest.mark.slow
@pytest.mark.parametrize("tampering", TAMPERINGS)
def test_verify_names_the_game(desk, played, tampering):
    desk.sql(TAMPERINGS[tampering])
    named = [
        line.split()[1].rstrip(":") for line in desk("verify", 1).out.splitlines() if line[:5] == "Game "
    ]
    assert named == ["4"]


@pytest.mark.slow
def test_verify_notices_an_altered_source(desk, played):
    desk.sql("UPDATE source_file SET content = CAST('pass' AS BLOB)")
    assert "The source of random is missing or altered" in desk("verify", 1).out
