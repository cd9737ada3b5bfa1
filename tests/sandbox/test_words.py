"""What a bot prints is kept by move, within its allowance."""

import os
import threading

import pytest

from arena.results.logs import game_words
from arena.sandbox.marks import MARK
from arena.sandbox.output import Output
from arena.words import MAX_WORDS_BYTES
from tests.desk import SMALL

DB = "results/arena.db"
TALKER = """
import logging, os
print("imported")

def choose(view):
    if len(view.history) % 3:  # it is silent at some moves
        print("chose", view.legal[-1], "é")
        logging.warning("after %d", len(view.history))
    else:
        os.write(1, b"raw\\n")
    return view.legal[-1]

def game_over(result):
    print("scored", result.scores[result.seat])
"""


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["", "--no-sandbox"])
def test_words_lie_at_the_moves_that_they_explain(desk, flag):
    from arena import views

    desk.write("ada.py", TALKER)
    desk(f"run ada.py greedy {SMALL} {flag}")
    for game in desk.games():
        seat = game["seats"].index("ada")
        own = [(at, move["move"]) for at, move in enumerate(game["moves"]) if move["seat"] == seat]
        expected = {
            at: f"chose {move} é\nWARNING:root:after {len(view.history)}\n"
            for (at, move), view in zip(own, views(game, seat), strict=True)
            if len(view.history) % 3
        }
        assert game_words(game, "ada", DB) == expected | {48: f"scored {game['scores'][seat]}\n"}
        assert game_words(game, "greedy", DB) == {}
    logs = desk("logs ada").out
    assert "imported" in logs and "raw" in logs and "\ufffd" not in logs


@pytest.mark.slow
def test_a_flood_spends_the_allowance_but_each_fault_keeps_its_last_words(desk):
    desk.write(
        "ada.py",
        """
        import os
        print("trial " * 50_000)

        def choose(view):
            print("x" * 9000)
            if view.round == 5 and view.seat == 1:
                print("giving up on", view.hand)
                os._exit(3) if view.hand[0] % 2 else 1 / 0
            return view.legal[0]
        """,
    )
    desk(f"run ada.py greedy {SMALL} --deals 20 --seed 1")
    spent = 0
    for game in desk.games():
        words = game_words(game, "ada", DB)
        for fault in game["faults"]:
            assert "giving up on" in words[fault["at"]]
        spent += "No output was kept" in "".join(words.values())
    assert 5 < spent < 20
    assert desk.sql("SELECT sum(length(text)) FROM words")[0][0] < 1.2 * MAX_WORDS_BYTES
    logs = desk("logs ada").out
    assert "Its last output" in logs and "giving up on" in logs
    assert "Output in the sitting" in logs


def heard(*writes):
    output, (ours, theirs) = Output(), os.pipe()
    reader = threading.Thread(target=output.drain, args=(ours,))
    reader.start()
    with os.fdopen(theirs, "wb", buffering=0) as pipe:
        for data in writes:
            pipe.write(data)
            reader.join(0.002)
    reader.join()
    os.close(ours)
    return output


def test_a_mark_may_arrive_in_pieces():
    stream = b"before" + MARK + b"%012x%06x" % (7, 2) + b"words\xff"
    output = heard(*(stream[at : at + 1] for at in range(len(stream))))
    assert (output.kept, output.games) == (b"beforewords\xff", {7: {2: b"words\xff"}})


def test_forged_marks_hold_bounded_memory():
    output = heard(b"".join(MARK + b"%012x%06x" % (seed, 0) + b"x" for seed in range(20_000)), MARK + b"?")
    assert len(output.games) == 4000
