"""`arena replay`, in the terminal and as a page."""

import pytest

from tests.desk import Desk

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("replay")]

TALKS = """
    def choose(view):
        print("thinking of", view.legal[0])
        if view.round == 1:
            raise ValueError("private words")
        return view.legal[0]
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("replay"))
    desk.write("ada.py", TALKS)
    desk("run ada.py greedy --game steal-the-pile --players 2 --deals 1 --seed 1 --workers 1 --no-site")
    desk.id = next(game["id"] for game in desk.games() if game["seats"][0] == "ada")
    return desk


def test_a_bots_words_come_before_its_moves_and_only_when_asked_for(played):
    lines = played(f"replay {played.id} --logs ADA").out.splitlines()
    following = [lines[at + 1] for at, line in enumerate(lines) if "| thinking of" in line]
    assert [line.split()[0] for line in following] == ["0", "2", "4", "6", "!"]
    assert "thinking" not in played(f"replay {played.id}").out


@pytest.mark.parametrize(
    ("flags", "words", "message"),
    [("", False, False), ("--seat 1", False, False), ("--logs ada", True, True)],
)
def test_a_page_holds_a_bots_text_only_for_its_author(played, flags, words, message):
    played(f"replay {played.id} --html pages/game.html {flags}")
    page = (played.folder / "pages/game.html").read_text(encoding="utf-8")
    assert ("thinking of" in page, "private words" in page) == (words, message)


def test_mistakes_are_refused(played):
    played.write("games.jsonl", played("export").out.encode())
    played.refuses(f"replay {played.id} --logs adda", 2, "Did you mean 'ada'")
    played.refuses(f"replay {played.id} --logs ada --seat 1", 2, "had seat 0")
    played.refuses("replay 1 --from games.jsonl --html games.jsonl", 2, "Name another file")
    played.refuses("replay 1 --html results", 1, "results")
