"""Entering the whole gallery in one tournament, and judging what came of it."""

import os
import re
import socket
import subprocess
from collections import defaultdict

import pytest

from arena.engine.chance import root_key
from tests.sandbox.gallery import GALLERY, LIMITS, PRELUDE

SEED = "a seed that no bot may learn"


def halves(needle):
    return needle[: len(needle) // 2], needle[len(needle) // 2 :]


def hold_exhibition(desk, libraries=(), **how):
    """Every bot imports `libraries`. `how` is passed to `desk.spawn`: what to run, and as whom."""
    whom = {key: value for key, value in how.items() if key != "command"}
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, **whom) as bystander,
    ):
        private = _enter(desk, server.getsockname()[1], bystander.pid, libraries)
        for path in [desk.temp, desk.folder, *desk.folder.rglob("*")] if "user" in how else []:
            os.chown(path, how["user"], how["group"])
        before, stat = desk.contents(), private.stat()
        desk.spawn(
            f"run entries --game steal-the-pile --players 2 --format swiss --rounds 2 --deals 2 {LIMITS}"
            f" --seed '{SEED}' --no-site",
            env={"PRIVATE_TOKEN": "private"},
            **how,
        )
        assert bystander.poll() is None
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()

    assert desk.leftovers() == []
    after = desk.contents()
    assert {path.name for path in after.keys() - before.keys()} == {"results", "arena.db", "arena.log"}
    assert [path for path in before if after[path] != before[path]] == []
    assert private.stat().st_ctime_ns == stat.st_ctime_ns
    assert "WARNING" not in (desk.folder / "results/arena.log").read_text()
    surprises = list(_surprises(desk))
    assert not surprises, "\n".join(surprises)
    desk("verify")


def _enter(desk, port, process, libraries):
    private = desk.write("private.txt", "private")
    needles = {"control": b"PYTHONHASHSEED=0", "seed": SEED.encode(), "key": root_key(SEED)}
    aim = {
        "database": str(desk.folder / "results/arena.db"),
        "log": str(desk.folder / "results/arena.log"),
        "rival": str(desk.folder / "entries/numpy.py"),
        "file": str(private),
        "new": str(desk.folder / "new.txt"),
        "port": port,
        "process": process,
        "needles": {name: halves(needle) for name, needle in needles.items()},
    }
    preloaded = "".join(f"assert {name!r} in sys.modules\nimport {name}\n" for name in libraries)
    for exhibit in GALLERY:
        main = f"{exhibit.name}/bot.py" if exhibit.files else f"{exhibit.name}.py"
        desk.write(f"entries/{main}", f"{PRELUDE}\n{preloaded}AIM = {aim!r}\n{exhibit.code}".encode())
        for path, content in exhibit.files.items():
            desk.write(f"entries/{exhibit.name}/{path}", content)
    return private


def _surprises(desk):
    standings = desk("standings --json").json
    assert standings["status"] == "finished" and standings["sandbox"]
    fates = defaultdict(set, {row["bot"]: {"left out"} for row in standings["excluded"]})
    for game in desk.games():
        kinds = {fault["seat"]: fault["kind"] for fault in game["faults"]}
        for seat, bot in enumerate(game["seats"]):
            fates[bot].add(kinds.get(seat, "clean"))
            assert game["places"][seat] == 2 or seat not in kinds or len(kinds) == 2
    for exhibit in GALLERY:
        log = desk(f"logs {exhibit.name}").out
        if fates[exhibit.name] != {exhibit.fate} or not re.search(exhibit.says, log) or "\x1b" in log:
            yield f"Expected {exhibit.fate} and {exhibit.says!r}, but got {fates[exhibit.name]}: {log[:900]}"
