"""The blocks of the guide to hosting, used as they stand but for their paths and ports."""

import configparser
import os
import re
import shlex
import ssl
import subprocess
from types import SimpleNamespace

import pytest

from tests.browser import require_tool
from tests.desk import ARENA, ROOT, Desk, wait_for
from tests.entries.files import zipped
from tests.server.hosted import (
    SMALL_LADDER,
    Server,
    client,
    free_port,
    marked_bot,
    nginx,
    pasted,
    with_mounts,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("server-deployment")]


def moved(text, desk):
    return text.replace("/opt/arena/bin/arena", ARENA).replace("/srv/arena", str(desk.folder))


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    """A server whose deadline has passed, by its own address and by that of nginx."""
    folder, port = tmp_path_factory.mktemp("closed"), free_port()
    with Server(Desk(folder), "--deadline 2001-01-01T00:00Z") as server, nginx(folder, port, server.port):
        bases = {"direct": server.url, "nginx": f"https://127.0.0.1:{port}/arena"}
        certificate = str(folder / "fullchain.pem")
        with client(verify=ssl.create_default_context(cafile=certificate)) as http:
            yield SimpleNamespace(ada=server.invite("ada"), bases=bases, http=http, certificate=certificate)


@pytest.mark.parametrize("way", ["direct", "nginx"])
def test_a_large_upload_that_is_refused_early_gets_its_reason(closed, desk, monkeypatch, way):
    monkeypatch.setenv("SSL_CERT_FILE", closed.certificate)
    base, data = closed.bases[way], os.urandom(30 << 20)
    desk.write("big.zip", zipped({"bot.py": marked_bot("big"), "weights.bin": data}))
    assert "does not know that link" in desk(f"submit big.zip --to {base}/join/{'0' * 40}", 1).err
    assert "deadline passed" in desk(f"submit big.zip --to {base}/join/{closed.ada.token}", 1).err

    def post(path, content, **headers):
        headers |= {"Connection": "close"}
        return closed.http.post(f"{base}/{path}", files={"file": ("a.zip", content)}, headers=headers).text

    assert "not signed in" in post("me", data)
    assert "another site" in post("me", data, Origin="https://elsewhere.test")
    assert "deadline passed" in post("api/versions", bytes(54 << 20), **closed.ada.bearer)  # the largest


def test_nginx_compresses_every_kind_of_text(closed):
    base = closed.bases["nginx"]
    assets = re.findall(r'"(assets/[^"]+)"', closed.http.get(f"{base}/").text)
    answers = [closed.http.get(f"{base}/{path}") for path in ("api/ladder", "ladder/standings.csv", *assets)]
    assert len({answer.headers["content-type"] for answer in answers}) >= 4
    assert {answer.headers.get("content-encoding") for answer in answers} == {"gzip"}


def test_the_cron_line_makes_a_private_backup(desk):
    desk.write("ada.py")
    desk("submit ada.py --game steal-the-pile")
    *_, user, command = moved(pasted("cron"), desk).split(maxsplit=6)
    command = command.replace("/backup/", f"{desk.temp}/").partition("%")[0]  # where cron would cut it
    subprocess.run(["/bin/sh", "-c", command], check=True, env={"PATH": "/usr/bin:/bin"}, cwd="/")
    copies = {path.suffix: path.stat().st_mode & 0o777 for path in desk.temp.iterdir()}
    assert f"User={user}\n" in pasted("ini") and copies.keys() == {".db", ".tgz"} and copies[".tgz"] == 0o600


def test_no_query_needs_the_json_operators_of_sqlite_3_38():
    """Ubuntu 22.04 has 3.37."""
    operator = re.compile(r"->>|-> *'")
    assert [path for path in (ROOT / "arena").rglob("*.py") if operator.search(path.read_text())] == []


def test_systemd_understands_the_unit(desk):
    unit = desk.write("arena.service", moved(pasted("ini"), desk))
    ran = subprocess.run([require_tool("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert ran.returncode == 0 and "arena.service" not in ran.stderr, ran.stderr
    assert "\nOOMPolicy=continue\n" in unit.read_text()


def test_the_units_command_works_on_its_read_only_mounts(desk):
    unit = configparser.ConfigParser()
    unit.read_string(moved(pasted("ini"), desk))
    service = unit["Service"]
    assert service["ProtectSystem"] == "strict" and service["PrivateTmp"] == "yes"
    desk.write("arena.toml", pasted("toml").replace("2027", "2127"))
    binds = [f"mount --bind {path} {path}" for path in (service["ReadWritePaths"], desk.temp)]
    script = "; ".join([*binds, "mount -o remount,bind,ro /", f"cd {service['WorkingDirectory']}"])
    flags = shlex.join(shlex.split(service["ExecStart"])[2:])
    with Server(desk, flags, SMALL_LADDER.removesuffix("--no-site"), with_mounts(script)) as server:
        ada = server.invite("ada")
        assert ada.upload(marked_bot("ada"))["status"] == "accepted"
        wait_for(lambda: ada.rating(1))
        assert server.is_well()
