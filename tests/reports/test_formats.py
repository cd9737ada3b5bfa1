"""The formats page names all that the commands print and store."""

from sqlmodel import SQLModel

from tests.desk import SMALL
from tests.docs import blocks, page


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*(keys_of(inner) for key, inner in value.items() if key != "options"))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def test_every_key_and_table_is_described(desk):
    desk.write("ada.py", "def choose(view):\n    pass\n")
    desk(f"run ada.py greedy {SMALL}")
    outputs = [desk.games(timings=True), desk("standings --json").json]
    outputs.append(desk("duel ada.py greedy --max-deals 1 --players 2 --json").json)
    outputs.append(desk("check random --json").json)
    text = page("formats")
    names = keys_of(outputs) | set(SQLModel.metadata.tables)
    assert [name for name in names if f"`{name}`" not in text and f'"{name}"' not in text] == []
    assert desk.sql(blocks(text, "sql")[0][1])[0][:2] == ("play", 6 * 48)
