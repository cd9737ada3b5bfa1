"""A database of format 2 in which authors were renamed. `released/renamed.txt` says how it was made."""

import pytest

from tests.store.test_database import RELEASED

pytestmark = pytest.mark.slow


def test_every_grade_is_on_the_right_person_or_is_named_as_doubtful(desk, caplog):
    desk.write("results/arena.db", (RELEASED / "renamed.db").read_bytes())
    rows = desk("standings hw --overall --json").json["rows"]
    assert {row["bot"]: (row["name"], row["status"]) for row in rows} == {
        "stoat": ("Augusta Byron", "disqualified"),
        "heron": ("Boris Quill", "ranked"),
        "otter": ("Cyril Vane", "ranked"),
        "wren": ("Dorcas Wick", "missing"),
    }
    assert "OUTPUT OF cy" in desk("logs otter hw").out and "OUTPUT OF ada" in desk("logs stoat hw").out

    by_path = {row["bot"]: row for row in desk("standings loose --overall --json").json["rows"]}
    doubt = "it is doubtful whose bot this was: otter or stoat"
    assert (by_path["otter (earlier)"]["name"], by_path["otter (earlier)"]["reason"]) == (None, doubt)
    assert doubt in caplog.text and doubt in desk("authors").err

    for name in ("stoat", "heron", "otter"):
        (desk.folder / "bots").mkdir(exist_ok=True)
        desk(f"submit {name}@1 --replace")
    desk("ladder")
    pages = [path for path in (desk.folder / "results/site").rglob("*") if path.is_file()]
    assert [path for path in pages if "Quill" in f"{path} {path.read_text()}"] == []
    assert desk("standings ladder --json").json["disqualified"] == [{"bot": "stoat", "reason": "copied"}]
    desk("verify ladder")
