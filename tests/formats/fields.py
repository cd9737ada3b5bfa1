"""Bots of a known order."""

from contextlib import chdir
from types import SimpleNamespace

from arena.entries.field import enter
from arena.sources.intake import read_bot
from arena.store.database import writing
from tests.desk import ROOT

STEAL = "--game steal-the-pile --players 2"


def slipping(share, more=""):
    """It plays as `greedy`, but for that share of random moves. `more` runs before each move."""
    return (ROOT / "bots/greedy.py").read_text() + (
        "\nimport random, time\ncareful = choose\ndef choose(view):\n"
        f"    {more or 'pass'}\n"
        f"    return random.choice(view.legal) if random.random() < {share} else careful(view)\n"
    )


def enter_unchecked(desk, name, source):
    """As if it had behaved in its check."""
    passed = SimpleNamespace(ok=True, games=["steal-the-pile"], hears_game_over=False)
    with chdir(desk.folder), writing(create=True) as database:
        enter(database, read_bot(desk.write(f"{name}.py", source)), passed)
