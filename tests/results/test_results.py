"""Standings, exports, replays and logs, as the commands print them."""

import csv
import json
import subprocess

import pytest

from tests.desk import ANY_LEGAL, ARENA, SMALL

ODD_NAMES = ["=1+1", "@sum", "-2", "a;=b", 'x,"y"', "[bold]z", "Zoë 李"]


@pytest.mark.slow
def test_standings_have_the_promised_fields(desk):
    desk(f"run random greedy {SMALL} --name spring")
    standings = desk("standings SPRING --json").json
    assert (standings["tournament"], standings["status"], standings["excluded"]) == ("spring", "finished", [])
    assert standings["bots"][0].keys() >= {"bot", "sha256", "games"}
    assert standings["overall"][0].keys() >= {"rank", "bot", "points", "low", "high"}
    fields = {"rank", "bot", "points", "rating", "low", "high", "games", "wins", "faults"}
    assert standings["divisions"][0]["rows"][0].keys() >= fields
    assert "Share against" in desk("standings --head-to-head").out


@pytest.mark.slow
def test_names_stay_text_in_csv_and_the_terminal(desk):
    for name in ODD_NAMES:
        desk.write(f"bots/{name}.py", ANY_LEGAL)
    out = desk(f"run {SMALL} --deals 1 --name +spring").out
    assert [name for name in ODD_NAMES if name not in out] == []
    header, *rows = csv.reader(desk("standings --csv").out.splitlines())
    assert (
        ",".join(header) == "tournament,game,players,rank,bot,points,rating,low,high,games,wins,faults,status"
    )
    assert {row[4] for row in rows} == {"'=1+1", "'@sum", "'-2", "a;'=b", 'x,"y"', "[bold]z", "Zoë 李"}
    assert {(row[0], row[1], row[-1]) for row in rows} == {("'+spring", "steal-the-pile", "finished")}


@pytest.mark.slow
def test_a_bot_s_exception_puts_no_terminal_escapes_in_the_gradebook(desk):
    rude = "raise ValueError('\\x1b[2J\\x9b1m\\x07\\u202egone')"
    desk.write("played.py", rude)
    desk.write("inbox/imported.py", rude)
    desk("import inbox")
    desk(f"run played.py random greedy {SMALL} --deals 1")
    desk("standings --overall --out grades.csv")
    rows = desk("standings --overall --json").json["rows"]
    for text in (
        "\n".join(row["reason"] or "" for row in rows),
        (desk.folder / "grades.csv").read_text(),
        desk("standings --overall --csv").out,
        desk("standings --overall").out,
    ):
        assert text.count(r"\x1b[2J\x9b1m\x07\u202egone") == 2 and not set(text) & set("\x1b\x9b\x07\u202e")


@pytest.mark.slow
def test_export_picks_a_game_or_a_bot(desk):
    desk.write("ada.py")
    desk(f"run ada.py random greedy {SMALL}")
    games = desk.games()
    assert desk.games("--id 7") == [games[6]]
    assert desk.games("--bot ADA") == [game for game in games if "ada" in game["seats"]] != games
    desk.refuses("export --id 19", 2, "1 to 18")
    desk.refuses("export --bot adda", 2, "Did you mean 'ada'")


@pytest.mark.slow
def test_export_stops_quietly_when_its_reader_does(desk):
    desk(f"run random greedy {SMALL} --deals 60")
    ran = subprocess.run(f"'{ARENA}' export | head -1", shell=True, capture_output=True, text=True)
    assert (json.loads(ran.stdout)["id"], ran.stderr) == (1, "")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["steal-the-pile", "pili-pili"])
def test_a_replay_is_the_same_from_the_database_and_from_an_export(desk, game):
    desk(f"run random greedy --game {game} --players 3 --deals 1 --name spring --no-site --seed 1")
    export, told = desk("export").out, desk("replay spring:2").out
    spread_out = json.dumps(json.loads(export.splitlines()[1]), indent=2)
    saved = [export.encode(), export.replace("\n", "\r\n").encode("utf-16"), spread_out.encode("utf-8-sig")]
    for data in saved:
        desk.write("games.jsonl", data)
        assert desk("replay 2 --from games.jsonl --db none.db").out == told
    one_seat = desk("replay 2 --seat 0").out
    assert "saw it" in one_seat and len(one_seat) < len(told)


@pytest.mark.slow
def test_a_replay_of_something_else_is_refused(desk):
    desk(f"run random greedy {SMALL}")
    game = desk.games(timings=True)[0]
    desk.write("short.jsonl", json.dumps(game | {"moves": game["moves"][:9]}))
    desk.write("notes.txt", "hello")
    desk.refuses("replay 1 --from short.jsonl", 1, "stop before the end")
    desk.refuses("replay 2 --from short.jsonl", 2, "no game 2")
    desk.refuses("replay 1 --from notes.txt", 2, "line 1 is not JSON")
    desk.refuses("replay 1 --from absent.jsonl", 1, "absent.jsonl")
    desk.refuses("replay 1 --seat 2", 2, "no seat 2")


@pytest.mark.slow
def test_logs_are_capped_and_harmless(desk):
    desk.write(
        "loud.py", "def choose(view):\n    print('\\x1b]0;' * 9999)\n    raise ValueError('\\x1b[2J')\n"
    )
    desk(f"run loud.py greedy {SMALL} --deals 15")
    log = desk("logs loud").out
    assert "\x1b" not in log + desk("replay 1").out
    assert "30 faults: 30 error. --all shows the other 10." in log and "more bytes were cut" in log
    assert desk("logs loud --all").out.count("Fault in game") == 30
    assert desk.sql("SELECT sum(length(text)) FROM output")[0][0] <= 64 * 1024


@pytest.mark.slow
def test_a_crash_shows_the_bot_s_lines_and_none_of_ours(desk):
    desk.write(
        "ada.py", "import ctypes\n\ndef choose(view):\n    print('last words')\n    ctypes.string_at(0)\n"
    )
    desk(f"run ada.py greedy {SMALL} --deals 1")
    log = desk("logs ada").out
    assert 'File "ada.py", line 5, in choose' in log and log.count("last words") == 6
    assert "child.py" not in log
