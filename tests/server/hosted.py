"""A real `arena serve` on loopback, and its authors' side of it."""

import csv
import os
import re
import shlex
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import urljoin, urlsplit

import httpx
import psutil
import pytest

from tests.browser import PATIENCE, require_tool
from tests.desk import ARENA, wait_for
from tests.docs import blocks, section

SMALL_LADDER = "--game steal-the-pile --players 2 --precision 150 --workers 1 --matches-per-day 0 --no-site"
CODE = "quiet otter 71"


def marked_bot(mark):
    """A sound bot whose source no other has."""
    return f"# {mark}\ndef choose(view):\n    return view.legal[0]\n"


def pasted(language):
    """The first block in that language in the guide to hosting."""
    return blocks(section("organising", "Host a live ladder"), language)[0][1]


def client(**options):
    """An HTTP client whose time limit guards against a hang, and says nothing of speed."""
    return httpx.Client(timeout=PATIENCE / 1000, trust_env=False, **options)


def crawl(http, start, headers=None):
    """Every page that links lead to, by path, but for a few replays of the many."""
    found, waiting, replays = {}, list(start), 0
    while waiting:
        path = waiting.pop()
        if path in found or (
            path not in start
            and re.search(r"/(games|replays|matches/\d+)/\d+(\.html)?$", path)
            and (replays := replays + 1) > 12
        ):
            continue
        answer = http.get(path, headers=headers)
        assert answer.status_code == (401 if path == "/me" and not headers else 200), path
        found[path] = answer.text
        if "html" in answer.headers["content-type"]:
            python = " blob: 'wasm-unsafe-eval'" * (urlsplit(path).path == "/play.html")
            assert f"script-src 'self'{python};" in answer.headers["content-security-policy"]
            assert not re.search(r'<script(?![^>]*( src=|"application/json"))|<[^>]+ on\w+=', answer.text), (
                path
            )
            for link in re.findall(r'(?:href|src)="([^"#]+)', answer.text):
                assert not link.startswith("/"), f"{path} would break under a sub-path"
                if not urlsplit(link).scheme:
                    waiting.append(urljoin(path, link))
    return found


def children_with(pid, argument):
    """The children of a process whose command has that argument. Any may end while it is asked."""
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            if argument in child.cmdline():
                found.append(child)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def nginx(folder, port, upstream):
    site = pasted("nginx")
    site = site.replace("443", f"127.0.0.1:{port}").replace(":8000", f":{upstream}")
    site = site.replace("/etc/letsencrypt/live/example.org", str(folder))
    subprocess.run(
        f"{require_tool('openssl')} req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        " -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
        " -keyout privkey.pem -out fullchain.pem".split(),
        cwd=folder,
        check=True,
        capture_output=True,
    )
    temps = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log access.log; {temps} {site} }}"
    )
    command = [require_tool("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: is_listening(port) or process.poll() is not None)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield
        finally:
            process.terminate()


def with_mounts(script):
    """A prefix for a command, which alone sees the mounts that `script` makes."""
    unshare = [require_tool("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no user namespaces")
    return [*unshare, "sh", "-ec", f'{script}; exec "$@"', "sh"]


class Server:
    def __init__(self, desk, flags="", ladder=SMALL_LADDER, prefix=(), command=(ARENA,)):
        self.desk, self._line, self.port = desk, f"{ladder} {flags}", 0
        self._command = [*prefix, *command]
        self._log = desk.folder.parent / "server.log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        """Started again, it keeps its port."""
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, "serve", "--port", str(self.port), *shlex.split(self._line)],
                cwd=self.desk.folder,
                env=os.environ | {"TMPDIR": str(self.desk.temp)},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.greeting = self.process.stdout.readline() + self.process.stdout.readline()
        assert self.greeting, self.log
        self.port = int(re.findall(r"127\.0\.0\.1:(\d+)/\n", self.greeting)[0])
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = client(base_url=self.url)

    def stop(self, how=signal.SIGTERM):
        self.http.close()
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            self.process.stdout.close()

    @property
    def log(self):
        return self._log.read_text()

    def background(self, name):
        """The running process called `ladder`, `checker`, `renderer` or `replays`, or None."""
        return next(iter(children_with(self.process.pid, name)), None)

    def is_well(self):
        return self.http.get("/healthz").status_code == 200

    def problems(self):
        answer = self.http.get("/healthz")
        health = answer.json()
        assert not health["problems"] or (answer.status_code, health["ok"]) == (503, False)
        return " ".join(health["problems"])

    def standings(self):
        return self.http.get("/api/ladder").json()

    def invite(self, name):
        (row,) = csv.DictReader(self.desk(f"invite {shlex.quote(name)}").out.splitlines())
        return Author(self, name, row["link"])


class Author:
    def __init__(self, server, name, link):
        self.server, self.name, self.link = server, name, link
        self.token = link.rpartition("/")[2]
        self.bearer = {"Authorization": f"Bearer {self.token}"}

    def sign_in(self):
        """Returns the headers of a signed-in browser."""
        answer = self.server.http.post(f"/join/{self.token}")
        self.server.http.cookies.clear()
        assert answer.status_code == 303
        return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}

    def post(self, content, file="mine.py"):
        return self.server.http.post("/api/versions", headers=self.bearer, files={"file": (file, content)})

    def uploads(self):
        return self.server.http.get("/api/versions", headers=self.bearer).json()

    def statuses(self):
        return [each["status"] for each in self.uploads()]

    def checked(self):
        """All the uploads, once none is open."""
        wait_for(lambda: not {"waiting", "checking"} & set(self.statuses()))
        return self.uploads()

    def upload(self, content, file="mine.py"):
        answer = self.post(content, file)
        assert answer.status_code == 202, answer.text
        return self.checked()[-1]

    def ask_match(self, rival, content=None, **fields):
        files = {name: (None, str(value)) for name, value in {"rival": rival, **fields}.items()}
        files |= {} if content is None else {"file": ("draft.py", content)}
        return self.server.http.post("/api/matches", headers=self.bearer, files=files)

    def match(self, number):
        """That match, once it has ended."""

        def ended():
            match = self.server.http.get(f"/api/matches/{number}", headers=self.bearer).json()
            return match["status"] not in ("waiting", "playing") and match

        return wait_for(ended)

    def play(self, rival, content=None, **fields):
        answer = self.ask_match(rival, content, **fields)
        assert answer.status_code == 202, answer.text
        return self.match(answer.json()["match"])

    def rating(self, version):
        rows = (row for division in self.server.standings()["divisions"] for row in division["rows"])
        return next(
            (r["rating"] for r in rows if (r["bot"], r["version"]) == (self.name, version) and r["games"]),
            None,
        )
