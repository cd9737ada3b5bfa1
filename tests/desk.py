"""A user's folder, and the `arena` command typed in it."""

import json
import os
import shlex
import sqlite3
import subprocess
import sys
import textwrap
import time
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from unittest import mock

import psutil

from arena.cli import main
from arena.settings.groups import Machine, Rules
from arena.settings.play import settings_of

ROOT = Path(__file__).parents[1]
ARENA = str(Path(sys.executable).with_name("arena"))
FIRST_LEGAL = "def choose(view):\n    return view.legal[0]\n"
ANY_LEGAL = "import random\n\ndef choose(view):\n    return random.choice(view.legal)\n"
SMALL = "--game steal-the-pile --players 2 --deals 3 --no-site"


@dataclass
class Ran:
    status: int
    out: str
    err: str

    def expect(self, status):
        assert self.status == status, self.out + self.err
        return self

    @property
    def json(self):
        return json.loads(self.out)


class Desk:
    def __init__(self, root):
        self.folder, self.temp = root / "desk", root / "temp"
        self.folder.mkdir()
        self.temp.mkdir()

    def write(self, path, content=FIRST_LEGAL):
        path = self.folder / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def __call__(self, line, status=0, typed=""):
        """Run a command in this process, which saves a second of imports."""
        out, err = (TextIOWrapper(BytesIO(), "utf-8", write_through=True) for _ in range(2))
        keyboard = TextIOWrapper(BytesIO(typed.encode()), "utf-8")
        with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", keyboard):
            before = Path.cwd()
            os.chdir(self.folder)
            try:
                main(shlex.split(line), prog_name="arena")
            except SystemExit as end:
                code = end.code or 0
            finally:
                os.chdir(before)
        return Ran(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()).expect(status)

    def refuses(self, line, status, *words):
        """One clear message that holds `words`, and nothing changed on disk."""
        before = self.contents()
        ran = self(line, status)
        message = f"\n{ran.err}".partition("\nError: ")[2]
        assert (ran.out, message.count("\n"), "Traceback" in ran.err) == ("", 1, False), ran
        assert [word for word in words if word not in message] == [], message
        assert self.contents() == before

    def spawn(self, line, status=0, typed="", **options):
        """Run the installed command in a process of its own."""
        with self.started(line, **options) as process:
            out, err = process.communicate(typed, timeout=280)
        return Ran(process.returncode, out, err).expect(status)

    @contextmanager
    def started(self, line, env=None, command=(ARENA,), **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = os.environ | {"TMPDIR": str(self.temp)} | (env or {})
        with subprocess.Popen(
            [*command, *shlex.split(line)], cwd=self.folder, env=environment, text=True, **pipes | options
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def games(self, arguments="", timings=False):
        """An export, by default with its timings taken out."""
        games = [json.loads(line) for line in self(f"export {arguments}").out.splitlines()]
        for move in () if timings else (move for game in games for move in game["moves"]):
            del move["cpu_us"]
        return games

    def sql(self, statement, *parameters, db="results/arena.db"):
        with closing(sqlite3.connect(f"file:{self.folder / db}?mode=rw", uri=True, timeout=20)) as sql, sql:
            return sql.execute(statement, parameters).fetchall()

    def stored_games(self, db="results/arena.db"):
        with suppress(sqlite3.OperationalError):
            return self.sql("SELECT count(*) FROM game", db=db)[0][0]
        return 0

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def leftovers(self):
        """The files and processes that spawned commands have left. Each of those names our temp folder."""
        found = list(self.temp.iterdir())
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if str(self.temp) in " ".join([*process.cmdline(), *process.environ().values()]):
                    found.append(process)
        return found


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def read_settings(workers=None, **rules):
    return settings_of(Rules(**rules), Machine(workers))
