"""A bot at a stated limit gets in by every way, and one just past it by none."""

import random
import shutil

import pytest

from arena.sources.intake import Refused, read_bot, read_upload
from tests.desk import SMALL, wait_for
from tests.entries.files import STEAL_ONLY, link, tarred, zipped
from tests.server.hosted import Server
from tests.workers.test_cluster import dask  # noqa: F401

# It loads only if all of it has arrived.
WHOLE = """\
from pathlib import Path
data = list(Path(__file__).parent.rglob("*.bin"))
assert (len(data), sum(path.stat().st_size for path in data)) == ({:9}, {:9})
"""
REASONS = {
    "bytes": "'weights.bin' takes it past 50 MB, unpacked",
    "files": "it holds more than 1,000 files",
    "folders": "it holds more than 1,000 folders",
}


def bot_at(*limits, past=0):
    """Its data cannot be compressed, so its archive is larger than it is."""
    data = {}
    if "folders" in limits:
        data |= {f"{number}/in/a.bin": b"" for number in range(500)} | dict.fromkeys(
            ["more/a.bin"] * past, b""
        )
    data["weights.bin"] = b""
    if "files" in limits:
        data |= {f"{number}.bin": b"" for number in range(999 + past - len(data))}
    size = (50 << 20) + past - len(WHOLE.format(0, 0) + STEAL_ONLY) if "bytes" in limits else 0
    data["weights.bin"] = random.Random(1).randbytes(size)
    return data | {"bot.py": (WHOLE.format(len(data), size) + STEAL_ONLY).encode()}


def inside(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


def write_folder(desk, folder, files):
    for path, content in inside(folder, files).items():
        desk.write(path, content)
    return desk.folder / folder


@pytest.mark.slow
def test_a_bot_at_every_limit_is_the_same_in_every_form(desk):
    files = bot_at(*REASONS)
    wrapped = inside("a/b", files)
    folder = write_folder(desk, "ada", wrapped)
    (folder / "empty").mkdir()
    del files["0.bin"]
    entries = [
        read_bot(folder),
        read_upload("ada.tar", tarred(wrapped, "w")),
        read_upload("ada.zip", zipped({"inner.zip": zipped(wrapped)})),
        read_upload("ada.zip", zipped(files | {link("0.bin"): "1.bin"})),
    ]
    assert len({entry.source.sha256 for entry in entries}) == 1


@pytest.mark.slow
def test_a_module_that_grows_past_the_limit_as_utf_8_is_refused():
    with pytest.raises(Refused, match="past 50 MB"):
        read_upload("ada.py", ("#" + "語" * (17 << 20)).encode("utf-16"))


@pytest.mark.slow
@pytest.mark.filterwarnings("error:Sending large graph")
def test_a_bot_at_every_limit_is_entered_and_plays_everywhere(desk, dask):  # noqa: F811
    files = bot_at(*REASONS)
    archive = zipped(files)
    desk.write("ada.zip", archive)
    desk("submit ada.zip --game steal-the-pile")
    desk.write("download.zip", zipped({"bo_71001_900001_entry.zip": archive}))
    assert [line["status"] for line in desk("import download.zip --game steal-the-pile --json").json] == [
        "new"
    ]

    with Server(desk, "--precision 400") as server:
        cy = server.invite("cy")
        assert "version 1" in desk(f"submit {write_folder(desk, 'mine', files)} --to {cy.link}").out
        wait_for(lambda: cy.rating(1))
        source = server.http.get("/me/versions/1/source", headers=cy.sign_in()).content
        desk("backup copy.db")
    assert desk.sql("SELECT count(*), count(DISTINCT sha256) FROM version") == [(3, 1)]
    assert desk.sql("SELECT count(*) FROM fault") == [(0,)]

    shutil.rmtree(desk.folder / "results")
    desk.write("results/arena.db", (desk.folder / "copy.db").read_bytes())
    shutil.rmtree(desk.folder / "bots/ada")
    desk("submit ada@1")
    standings = desk("ladder --no-site") and desk("standings ladder --json").json
    assert {"ada", "bo", "cy"} <= {row["bot"] for row in standings["divisions"][0]["rows"] if row["games"]}
    assert read_upload("cy.zip", source).source.sha256 == read_bot(desk.folder / "bots/ada").source.sha256

    dask.add_worker()
    desk(f"run ada greedy {SMALL} --name far --cluster {dask.address}")
    assert [(game["faults"], "ada" in game["seats"]) for game in desk.games("far")] == [([], True)] * 6


@pytest.mark.slow
def test_a_bot_just_past_a_limit_is_refused_in_the_same_words_everywhere(desk):
    desk.write("bots/fine.py")
    with Server(desk) as server:
        for limit, reason in REASONS.items():
            files, author = bot_at(limit, past=1), server.invite(limit)
            archive = zipped(inside("wrapped", dict(reversed(files.items()))))
            desk.write(f"{limit}.zip", archive)
            folder = write_folder(desk, f"{limit}/big", files)
            for command in ("submit", "check", f"submit --to {author.link}", "run greedy"):
                for path in (f"{limit}.zip", folder):
                    assert f"cannot be entered: {reason}." in desk(f"{command} {path}", 2).err
            desk.write("download.zip", zipped(inside("Bo_7_assignsubmission_file", files)))
            for path in (limit, "download.zip"):
                assert [line["reason"] for line in desk(f"import {path} --dry-run --json").json] == [reason]
            (step,) = author.upload(archive, "big.zip")["report"]["steps"]
            assert (step["status"], step["detail"]) == ("fail", reason)
            folder.rename(desk.folder / "bots" / f"by-hand-{limit}")
            wait_for(lambda reason=reason: reason in desk("standings ladder --json").out)

        words = "cannot be entered: it is larger than 50 MB."
        huge = desk.write("huge.zip", bytes((54 << 20) + 1))
        assert words in desk("submit huge.zip", 2).err and words in author.post(huge.read_bytes()).text
    assert desk.sql("SELECT count(*) FROM version") == [(1,)]
