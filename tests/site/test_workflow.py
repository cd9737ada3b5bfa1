"""The organisers' workflow. Its scripts run here for real, with a folder in place of GitHub's releases."""

import gzip
import os
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.browser import require_tool
from tests.desk import ARENA, ROOT, SMALL
from tests.site.season import Page

TEXT = (ROOT / "docs/github/tournament.yml").read_text()
WORKFLOW = yaml.safe_load(TEXT)

GH = """#!/usr/bin/env bash
case $2 in
  list) ls "$RELEASES" ;;
  create) mkdir "$RELEASES/$3" ;;
  view) ls "$RELEASES/$3" ;;
  download) cat "$RELEASES/$3/$5" ;;
  upload) cp "$4" "$RELEASES/$3/" ;;
  delete-asset) rm "$RELEASES/$4/$5" ;;
  run) echo "$5" > "$RELEASES/../dispatched" ;;
  *) exit 1 ;;
esac
"""

# In place of `timeout`, this runs out of time as soon as a third tournament is stored.
STOP_EARLY = """#!/usr/bin/env python
import sqlite3, subprocess, sys, time

run = subprocess.Popen(sys.argv[4:])
while run.poll() is None:
    database = sqlite3.connect("results/arena.db", timeout=60)
    if database.execute("SELECT count(*) FROM tournament").fetchall() == [(3,)]:
        database.close()
        run.terminate()
        run.wait()
    database.close()
    time.sleep(0.02)
sys.exit(124)
"""


def run_scripts(desk, job, folder, **variables):
    """The job's scripts but for installing. After a failure, only those that always run."""
    desk.write("tools/gh", GH).chmod(0o755)
    (desk.folder / "releases").mkdir(exist_ok=True)
    environment = os.environ | WORKFLOW["env"] | {"ARENA_COMMAND": "run"}
    environment |= {
        "PATH": os.pathsep.join([str(desk.folder / "tools"), str(Path(ARENA).parent), os.environ["PATH"]]),
        "RELEASES": str(desk.folder / "releases"),
        "RUNNER_TEMP": str(desk.temp),
        "GITHUB_SERVER_URL": "https://example.test",
        "GITHUB_REPOSITORY": "club/cup",
        "GITHUB_WORKFLOW": "Tournament",
        "GITHUB_SHA": "c0ffee",
        "CONTINUING": "",
        **variables,
    }
    (desk.temp / "out-of-time").unlink(missing_ok=True)
    failed = None
    for step in WORKFLOW["jobs"][job]["steps"]:
        if (
            "run" in step
            and not step["name"].startswith("Install")
            and (not failed or "always()" in step.get("if", ""))
        ):
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            failed = failed or (ran if ran.returncode else None)
    return failed or ran


def test_a_pull_request_has_no_secrets_and_can_write_nothing():
    check = WORKFLOW["jobs"]["check"]
    assert "pull_request_target" not in TEXT and "secrets." not in TEXT
    assert check["permissions"] == {"contents": "read"} and "github.token" not in str(check)


def test_every_job_installs_the_extra_that_webassembly_entries_need():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    steps = [step for job in ("check", "play") for step in WORKFLOW["jobs"][job]["steps"]]
    installs = [shlex.split(step["run"]) for step in steps if "pip install" in step.get("run", "")]
    assert installs == [["pip", "install", "$ARENA_PACKAGE", f"{project['name']}[wasm]"]] * 2
    assert "wasmtime" in project["optional-dependencies"]["wasm"][0]


def test_the_advice_to_use_a_private_repository_names_its_price():
    paragraphs = (ROOT / "docs/organising.md").read_text().split("\n\n")
    (advice,) = (text for text in paragraphs if "private repository" in text)
    assert "paid" in advice


@pytest.mark.slow
def test_the_bots_that_a_pull_request_changes_are_checked(desk):
    entry = desk.folder / "entry"

    def commit():
        identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.test",
            "-c",
            "commit.gpgsign=false",
        ]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Enter"]):
            subprocess.run(["git", *command], cwd=entry, check=True, capture_output=True)

    desk.write("entry/bots/old.py")
    desk.write("entry/bots/gone.py", "# withdrawn")
    commit()
    (entry / "bots/gone.py").unlink()
    for path in ("new one.py", "team/bot.py", "team/helper.py", "README.md"):
        desk.write(f"entry/bots/{path}", "import missing_module")
    commit()
    ran = run_scripts(desk, "check", entry)
    checked = [line for line in ran.stdout.splitlines() if line.startswith("Checking")]
    assert (ran.returncode, checked) == (1, ["Checking new one", "Checking team"]), ran.stderr


def play(desk, folder, config, **variables):
    """One job on a fresh machine. Returns its database's tournaments."""
    require_tool("jq")
    config = f"players = '2'\ngame = 'steal-the-pile'\nworkers = 1\nreplays = 1\n{config}"
    ran = run_scripts(desk, "play", desk.write(f"{folder}/arena.toml", config).parent, **variables)
    assert ran.returncode == 0, ran.stderr
    return desk(f"list --json --db {folder}/results/arena.db").json


@pytest.mark.long
def test_a_run_that_is_out_of_time_is_kept_within_bounds_and_the_next_goes_on(desk):
    for name in ("first", "second"):
        desk(f"run greedy random {SMALL} --deals 1 --name {name} --workers 1")
    earlier = gzip.compress((desk.folder / "results/arena.db").read_bytes())
    desk.write("releases/arena-database/arena-20000101T000000.db.gz", earlier)
    desk.write("tools/timeout", STOP_EARLY).chmod(0o755)
    config = "name = 'third'\nbots = ['greedy', 'random']\ndeals = 400"

    stored = play(desk, "one", config, MOST_TOURNAMENTS="2")
    assert [(each["tournament"], each["status"]) for each in stored] == [
        ("second", "finished"),
        ("third", "unfinished"),
    ]
    assert (desk.folder / "dispatched").read_text() == "continuing=true\n"
    site = desk.folder / "one/results/site"
    assert {"second/index.html", "third/index.html"} < set(Page.at(site / "index.html").links)

    for path in ("tools/timeout", "dispatched"):
        (desk.folder / path).unlink()
    stored = play(desk, "two", config, CONTINUING="true", MOST_SITE_MB="0")
    assert [(each["tournament"], each["status"]) for each in stored] == [
        ("second", "finished"),
        ("third", "finished"),
    ]
    site = desk.folder / "two/results/site"
    assert "https://example.test/club/cup" in Page.at(site / "enter.html").links
    assert (
        (site / "third").exists()
        and not (site / "second").exists()
        and not (desk.folder / "dispatched").exists()
    )


@pytest.mark.slow
def test_it_keeps_a_ladder(desk):
    desk.write("first/bots/ada.py")
    (ladder,) = play(desk, "first", "precision = 200", ARENA_COMMAND="ladder")
    assert ladder["format"] == "ladder" and ladder["games_played"]
    assert "ada" in Page.at(desk.folder / "first/results/site/ladder/index.html").text
