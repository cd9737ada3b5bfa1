"""Archives that are damaged or hostile are refused in a line."""

import gzip
import random
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.entries.bots_folder import write_bot
from arena.sources.intake import Refused, read_bot, read_upload
from tests.entries.files import STEAL_ONLY, link, notebook, tarred, zipped


def header(name, size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf(tarfile.GNU_FORMAT)


TARS = {
    "'../up.py' leaves": lambda: tarred({"bot.py": "", "../up.py": ""}),
    "'/abs.py' leaves": lambda: tarred({"bot.py": "", "/abs.py": ""}),
    "link 'out' leaves": lambda: tarred({"bot.py": "", "out": (tarfile.SYMTYPE, "../private.txt")}),
    "link 'hard' leaves": lambda: tarred({"bot.py": "", "hard": (tarfile.LNKTYPE, "/private.txt")}),
    "link 'loop' leaves": lambda: tarred({"bot.py": "", "loop": (tarfile.SYMTYPE, "loop")}),
    "neither a file nor a folder": lambda: tarred({"bot.py": "", "pipe": (tarfile.FIFOTYPE, "")}),
    "inside a file": lambda: tarred({"bot.py": "", "bot.py/x": ""}),
    "'big' takes it past 50 MB": lambda: tarred({"bot.py": "", "big": bytes(51 << 20)}),
    "more than 1,000 files": lambda: tarred({f"{number}.txt": "" for number in range(1001)}),
    "far past 50 MB": lambda: gzip.compress(header("big", 1 << 40)),
    "headers are too long": lambda: gzip.compress(header("name", 1 << 32, tarfile.GNUTYPE_LONGNAME)),
    "damaged": lambda: header("first", 0) + header("back", -1024),
    "cut off": lambda: tarred({"bot.py": "x", "helper.py": "x"}, "w")[:1100],
    "really a RAR": lambda: b"Rar!\x1a\x07",
    "holds no bot.py": lambda: tarred(
        {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"bot.py": ""})})})}
    ),
}


@pytest.mark.parametrize("reason", TARS)
def test_a_bad_tar_is_refused_by_name(reason):
    with pytest.raises(Refused, match=reason):
        read_upload("entry.tar.gz", TARS[reason]())


def test_links_within_an_archive_become_copies():
    links = {"d/soft": (tarfile.SYMTYPE, "../data"), "d/hard": (tarfile.LNKTYPE, "data")}
    files = read_upload("a.tgz", tarred({"bot.py": "", "data": "x", **links})).source.files
    assert files["d/soft"] == files["d/hard"] == b"x"


FILES = {"ada/bot.py": STEAL_ONLY, "ada/données/" + "x" * 110: "data", "README": ""}
SAMPLES = {
    "a.zip": zipped(FILES | {link("ada/same"): "bot.py"}),
    "a.tar": tarred(FILES | {"ada/same": (tarfile.SYMTYPE, "bot.py")}, "w")[:6144],
    "a.tgz": tarred(FILES),
    "a.ipynb": notebook("%%writefile a.py\nx = 1", f"!ls\n{STEAL_ONLY}").encode(),
}


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data))
        data[at : at + chance.choice((1, 1, 1, 0, 9))] = chance.choice(
            (b"\0", b"\xff", b"7", b"/", chance.randbytes(1))
        )
    # With their checksums mended, a tar's damaged headers are read and not just rejected.
    for at in range(0, len(data) - 511, 512):
        if data[at + 257 : at + 262] == b"ustar":
            data[at + 148 : at + 156] = b"%06o\0 " % (
                sum(data[at : at + 148]) + 256 + sum(data[at + 156 : at + 512])
            )
    return bytes(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_any_damage_gives_a_bot_or_a_refusal(name):
    chance, refusals = random.Random(name), 0
    assert "bot.py" in read_upload(name, SAMPLES[name]).source.files
    for _ in range(600):
        try:
            assert read_upload(name, damaged(SAMPLES[name], chance)).source.sha256
        except Refused:
            refusals += 1
    assert refusals


PARTS = [
    "bot",
    "src",
    "venv",
    "bot.py",
    "Bot.PY",
    "a.py",
    "__init__.py",
    "b.py.txt",
    "bot.wasm",
    "pyvenv.cfg",
    "lib64",
]
PATHS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map("/".join)


@settings(max_examples=50)
@given(st.dictionaries(PATHS, st.sampled_from([b"", STEAL_ONLY.encode(), "x".encode("utf-16")]), max_size=5))
def test_whatever_is_entered_reads_back_as_the_same_source(tmp_path_factory, files):
    """Or else it would look like an edit by hand."""
    with pytest.MonkeyPatch.context() as patch, suppress(Refused):
        entry = read_upload("a.zip", zipped(files))
        patch.chdir(tmp_path_factory.mktemp("field"))
        Path("bots").mkdir()
        try:
            again = read_bot(write_bot("ada", entry.source, entry.main))
        except Refused as refusal:
            pytest.fail(str(refusal))
        assert again.source.sha256 == entry.source.sha256
