import json
import os
import random
import re
import shlex
import shutil
import subprocess
import zipfile

import msgspec
import pytest
import wasmtime

import arena
from arena.sandbox.wasm import compile_module
from arena.sandbox.wasm_lines import line_of
from tests.desk import SMALL, Desk
from tests.docs import blocks, section
from tests.wasm.modules import ANSWER, LOG_THE_LINE, module, refused, repeat, writing

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wasm")]

GROW = "(memory.grow (i32.const 16))"
OPEN = "(i32.const 0) (i32.const 64) (i32.const 8) (i32.const 0) (i64.const -1) (i64.const -1) (i32.const 0)"
SLEEP = """(i32.store (i32.const 144) (i32.const 1)) (i64.store (i32.const 152) (i64.const 20000000000))
    (drop (call $poll_oneoff (i32.const 128) (i32.const 256) (i32.const 1) (i32.const 16)))"""

# Each bot with the kind of its first fault, and words from the message.
FAULTY = {
    "loops": (module(repeat(30_000_000_000) + ANSWER), "timeout", "CPU time"),
    "sleeps": (module(SLEEP + ANSWER), "timeout", "slept"),
    "traps": (module("unreachable"), "crash", "unreachable"),
    "strays": (module("(drop (i32.load (i32.const -8)))"), "crash", "out of bounds"),
    "recurses": (module("(call $deeper)"), "crash", "stack"),
    "exits": (module("(call $exit (i32.const 3))"), "crash", "status 3"),
    "grows": (
        module(repeat(600, f"(if (i32.lt_s {GROW} (i32.const 0)) (then unreachable))") + ANSWER),
        "memory",
        "256 MB",
    ),
    "floods": (
        module(repeat(100_000, "(call $write (i32.const 1) (i32.const 0) (i32.const 999))")),
        "illegal",
        "flooded",
    ),
    "half-a-line": (writing("1"), "illegal", "no newline"),
    "two-lines": (writing("1\n2\n"), "illegal", "one line"),
    "words": (writing("ace\n"), "illegal", "'ace"),
    "silent": (module(""), "illegal", "without answering"),
    "illegal": (writing("99\n"), "illegal", "returned 99"),
}
SOUND = {
    "plain": module(),
    "roomy": module(start="(if (i32.lt_s (memory.grow (i32.const 1600)) (i32.const 0)) (then unreachable))"),
    "chatty": module(repeat(20, "(call $write (i32.const 2) (i32.const 0) (i32.const 60000))") + ANSWER),
    "wants-a-file": refused(f"(call $path_open (i32.const 3) {OPEN} (i32.const 16))"),
    "wants-a-folder": refused("(call $fd_prestat_get (i32.const 3) (i32.const 16))"),
    "wants-a-socket": refused("(call $sock_accept (i32.const 3) (i32.const 0) (i32.const 16))"),
    "wants-the-wire": refused("(call $fd_write (i32.const 4) (i32.const 0) (i32.const 1) (i32.const 16))"),
    "bad-address": refused("(call $fd_write (i32.const 2) (i32.const -4) (i32.const 1) (i32.const 16))"),
}
LEFT_OUT = {
    "text": (b"int main() {}", "not a WebAssembly module"),
    "cut-off": (module()[:200], "not a valid"),
    "machine-code": (compile_module(module()), "not a WebAssembly module"),
    "component": (bytes(wasmtime.wat2wasm("(component)")), "wasip1"),
    "library": (bytes(wasmtime.wat2wasm('(module (memory (export "memory") 1))')), "_start"),
    "foreign": (bytes(wasmtime.wat2wasm('(module (import "env" "sock_open" (func)))')), "env.sock_open"),
    "mistyped": (
        bytes(
            wasmtime.wat2wasm('(module (import "wasi_snapshot_preview1" "fd_tell" (func (result funcref))))')
        ),
        "fd_tell",
    ),
    "huge": (module(pages=8000), "memory"),
    "greets": (
        module(start="(call $write (i32.const 1) (i32.const 64) (i32.const 2))", text="hi"),
        "before it was asked",
    ),
}


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    """What `check` says of every bot."""
    desk = Desk(tmp_path_factory.mktemp("wasm"))
    for name, code in (SOUND | {name: case[0] for name, case in (FAULTY | LEFT_OUT).items()}).items():
        desk.write(f"inbox/{name}.wasm", code)
    chatty = shutil.move(desk.folder / "inbox/chatty.wasm", desk.folder)
    desk(f"run {chatty} greedy --game steal-the-pile --players 2 --deals 1 --no-site")
    (desk.folder / "sound").mkdir()
    for name in SOUND.keys() - {"chatty"}:
        shutil.move(desk.folder / f"inbox/{name}.wasm", desk.folder / "sound")
    desk(f"run sound {SMALL} --deals 1 --memory 256 --name sound")
    checked = desk("check inbox --json --move-time 0.5 --time-bank 0.5 --memory 256", 1).json
    return desk, {report["bot"]: report["steps"][-1] for report in checked}


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_module_gets_the_right_fault(gallery, name):
    step, (_, kind, words) = gallery[1][name], FAULTY[name]
    assert step["name"].startswith("plays") and step["detail"].startswith(f"{kind}: "), step["detail"]
    assert words in step["detail"]


@pytest.mark.parametrize("name", LEFT_OUT)
def test_what_is_no_bot_is_refused(gallery, name):
    step = gallery[1][name]
    assert (step["name"], step["status"]) == ("loads", "fail")
    assert LEFT_OUT[name][1] in step["detail"]


COPY = "(i32.store (i32.load (i32.const 200)) (i32.load (i32.const 204)))"


@pytest.mark.parametrize(
    ("parts", "flags", "words"),
    [
        ({"start": COPY * 60_000}, "--memory 128", "its 128 MB of memory (--memory)"),
        ({"text": "x" * 30_000_000, "pages": 600}, "--memory 128", "its 128 MB of memory (--memory)"),
        ({"start": COPY * 60_000}, "--import-time 0.1", "0.1 s of CPU time for its import (--import-time)"),
    ],
    ids=["code", "data", "time"],
)
def test_a_limit_that_compiling_passes_is_named(desk, parts, flags, words):
    desk.write("ada.wasm", module(**parts))
    (step,) = desk(f"check ada.wasm --json {flags}", 1).json[0]["steps"]
    assert "compiling the module" in step["detail"] and words in step["detail"]


def test_many_pieces_of_data_as_go_makes_them_compile_in_little_memory(desk):
    pieces = "".join(f'(data (i32.const {70_000 + 8 * number}) "data")' for number in range(50_000))
    desk.write("ada.wasm", module(pages=8, more=pieces))
    desk("check ada.wasm --memory 160 --game steal-the-pile --players 2")


def test_what_a_module_may_not_have_is_refused_and_it_plays_on(gallery):
    desk = gallery[0]
    (division,) = desk("standings sound --json").json["divisions"]
    assert {row["bot"]: row["faults"] for row in division["rows"]} == dict.fromkeys(
        SOUND.keys() - {"chatty"}, 0
    )
    log = desk(f"logs chatty {desk.sql('SELECT name FROM tournament ORDER BY id')[0][0]}").out
    assert "No faults" in log and "bytes were cut" in log


def test_a_module_that_trapped_starts_afresh(desk):
    count = "(local.tee $n (i64.add (local.get $n) (i64.const 1)))"
    in_second_game = f"(if (i64.eq {count} (i64.const 30)) (then unreachable))"
    desk.write("ada.wasm", module(in_second_game + ANSWER))
    desk(f"run ada.wasm greedy {SMALL} --deals 4")
    assert [len(game["faults"]) for game in desk.games()] == [0, 0, 1, 1] * 2
    assert "in main" in desk("logs ada").out


@pytest.mark.parametrize("flags", ["", "--no-sandbox"])
def test_the_lines_are_the_views_with_only_the_new_events(desk, flags):
    desk.write("ada.wasm", module(LOG_THE_LINE + ANSWER))
    desk(f"run ada.wasm greedy --game pili-pili --option limit=1 --players 2 --deals 2 --no-site {flags}")
    logged = "".join(
        text for (text,) in desk.sql("SELECT text FROM output WHERE first_game ORDER BY first_game")
    )
    lines, expected = [json.loads(line) for line in logged.splitlines()], []
    for game in sorted(desk.games(), key=lambda game: (game["id"] - 1) % 2):
        seat, sent = game["seats"].index("ada"), 0
        for view in arena.views(game, seat):
            whole = json.loads(json.dumps(view.to_dict()))
            news = {"history": whole["history"][sent:], "new_game": not sent, "seed": game["seeds"][seat]}
            expected.append(whole | news)
            sent = len(view.history)
    assert lines == expected
    assert " " not in re.sub(r'"[^"]*"', "", logged)


def test_the_docs_line_has_the_keys_of_a_real_one(capsys, desk):
    arena.load_bot(desk.write("ada.wasm", module(LOG_THE_LINE + ANSWER)))(
        arena.new_game("steal-the-pile", 2).view(0)
    )
    assert list(json.loads(capsys.readouterr().err)) == list(
        json.loads(blocks(section("reference", "Other languages"), "json")[0][1])
    )


def test_random_numbers_follow_the_seed(desk):
    draw = "(drop (call $random_get (i32.const 64) (i32.const 8)))"
    log = "(call $write (i32.const 2) (i32.const 64) (i32.const 8))"
    desk.write("ada.wasm", module(draw + log + ANSWER))
    for name, seed in zip("abc", (1, 1, 2), strict=True):
        desk(f"run ada.wasm greedy {SMALL} --seed {seed} --name {name}")
    query = "SELECT text FROM output WHERE tournament_id = ? AND first_game ORDER BY first_game"
    first, again, other = (desk.sql(query, number) for number in (1, 2, 3))
    assert first == again != other


def test_a_worker_compiles_a_module_once(desk, monkeypatch):
    from arena.sandbox.process import BotProcess

    real, tally = BotProcess.compile, desk.write("tally", "")

    def counted(process):
        with tally.open("a") as file:
            print(os.getpid(), file=file)
        return real(process)

    monkeypatch.setattr(BotProcess, "compile", counted)
    desk.write("ada.wasm", module())
    desk("run ada.wasm greedy --deals 1 --workers 1 --no-site")
    workers = tally.read_text().split()
    assert 0 < len(workers) == len(set(workers))


def test_without_the_sandbox_wasmtime_alone_confines_it_and_the_results_say_so(desk, monkeypatch):
    monkeypatch.setattr("arena.workers.confinement.why_unavailable", lambda: "this is not Linux")
    desk.write("ada.wasm", module())
    assert "asmtime alone" in desk("run ada.wasm greedy --game pili-pili --players 2 --deals 1").err
    assert "asmtime alone" in desk("standings").out
    assert any("asmtime alone" in path.read_text() for path in desk.folder.glob("results/site/**/*.html"))
    desk.write("bo.py")
    assert "--no-sandbox" in desk(f"run ada.wasm bo.py {SMALL}", 1).err


def test_the_c_starter_builds_as_told_and_works_in_every_command(desk):
    if not (shutil.which("clang") or os.environ.get("CI")):
        pytest.skip("there is no clang")
    (command,) = re.findall(r"clang .*", desk("new ada --lang c").out)
    subprocess.run([*shlex.split(command), "-Wall", "-Werror"], check=True)
    checked = desk("submit ada.wasm").out
    assert "Entered ada" in checked and "warn" not in checked
    with zipfile.ZipFile(desk.write("inbox/bo.zip"), "w") as archive:
        archive.write("ada.wasm", "project/bot.wasm")
    assert [row["status"] for row in desk("import inbox --json").json if row["author"] == "bo"] == ["new"]
    duel = desk("duel ada random --game pili-pili --players 3 --seed 1 --json").json
    assert (duel["winner"], duel["faults"]) == ("ada", [0, 0])
    desk("run ada bo --players 2 --deals 1 --no-site")
    moves = [line for line in desk.spawn("debug 1 ada").out.splitlines() if line.startswith("Move")]
    assert len(moves) == 24 and all("as in the game" in line for line in moves)


def test_the_docs_native_helper_works(desk):
    (_, c), (_, python) = blocks(section("reference", "Other languages"), "c", "python")
    desk.write("ada/bot.py", python)
    (command,) = re.findall(r"`(cc .*?)`", section("reference", "Other languages"))
    subprocess.run(shlex.split(command), cwd=desk.write("ada/helper.c", c).parent, check=True)
    assert "ada passed" in desk("check ada").out


@pytest.mark.parametrize(("game", "players"), [("steal-the-pile", 2), ("pili-pili", 3), ("pili-pili", 8)])
def test_a_line_is_the_views_dict_in_every_phase(game, players):
    rng, kinds = random.Random(1), set()
    for seed in range(40):
        state = arena.new_game(game, players, seed)
        while not state.over:
            view = state.view(state.seat)
            view = msgspec.structs.replace(view, history=view.history[-12:])
            expected = json.dumps(view.to_dict() | {"new_game": False, "seed": seed}, separators=(",", ":"))
            assert line_of(view, False, seed).decode() == expected + "\n"
            kinds.update(event.kind for event in view.history)
            state.apply(rng.choice(state.legal))
    assert len(kinds) == (3 if game == "steal-the-pile" else 9)


def test_a_move_stands_if_the_program_then_ends_and_the_next_decision_has_the_fault(desk):
    desk.write("ada.wasm", module(ANSWER + "(call $exit (i32.const 4))"))
    desk(f"run ada.wasm greedy {SMALL} --deals 2")
    for game in desk.games():
        (fault,) = game["faults"]
        assert "status 4" in fault["message"]
    assert sorted(desk.sql("SELECT at FROM fault")) == [(2,), (2,), (3,), (3,)]

    choose, view = arena.load_bot(desk.folder / "ada.wasm"), arena.new_game("steal-the-pile", 2).view(0)
    for _ in range(2):
        assert choose(view) == view.legal[0]
        with pytest.raises(Exception, match="status 4"):
            choose(view)
