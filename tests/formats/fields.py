"""Bots of a known order."""

from tests.desk import ROOT

STEAL = "--game steal-the-pile --players 2"


def slipping(share, more=""):
    """It plays as `greedy`, but for that share of random moves. `more` runs before each move."""
    return (ROOT / "bots/greedy.py").read_text() + (
        "\nimport random, time\ncareful = choose\ndef choose(view):\n"
        f"    {more or 'pass'}\n"
        f"    return random.choice(view.legal) if random.random() < {share} else careful(view)\n"
    )
