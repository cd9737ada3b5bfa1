"""The organisers' workflow. Its scripts run here for real, with a folder in place of GitHub's releases."""

import os
import subprocess
from pathlib import Path

import yaml

from tests.desk import ARENA, ROOT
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
  *) exit 1 ;;
esac
"""


def run_scripts(desk, job, folder):
    """The job's scripts but for installing, up to the first that fails."""
    desk.write("tools/gh", GH).chmod(0o755)
    (desk.folder / "releases").mkdir(exist_ok=True)
    environment = os.environ | WORKFLOW["env"]
    environment |= {
        "PATH": os.pathsep.join([str(desk.folder / "tools"), str(Path(ARENA).parent), os.environ["PATH"]]),
        "RELEASES": str(desk.folder / "releases"),
        "RUNNER_TEMP": str(desk.temp),
        "GITHUB_SERVER_URL": "https://example.test",
        "GITHUB_REPOSITORY": "club/cup",
    }
    for step in WORKFLOW["jobs"][job]["steps"]:
        if "run" in step and not step["name"].startswith("Install"):
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            if ran.returncode:
                break
    return ran


def test_a_pull_request_has_no_secrets_and_can_write_nothing():
    check = WORKFLOW["jobs"]["check"]
    assert "pull_request_target" not in TEXT and "secrets." not in TEXT
    assert check["permissions"] == {"contents": "read"} and "github.token" not in str(check)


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


def test_each_run_adds_to_the_last_ones_database(desk):
    for name in ("first", "second"):
        config = f"name = {name!r}\nbots = ['greedy', 'random']\nplayers = '2'\ndeals = 1\nworkers = 1"
        ran = run_scripts(desk, "play", desk.write(f"{name}/arena.toml", config).parent)
        assert ran.returncode == 0, ran.stderr
    site = desk.folder / "second/results/site"
    assert {"first/index.html", "second/index.html"} < set(Page.at(site / "index.html").links)
    assert "https://example.test/club/cup" in Page.at(site / "enter.html").links
