"""Publishing replaces its own files, all at once, and nothing else."""

import os
import resource
from pathlib import Path

import pytest

from arena.site.publishing import publish
from tests.desk import wait_for
from tests.site.season import Page, files

QUICK = "--replays 1"


@pytest.fixture
def site(copy):
    copy(f"publish wide {QUICK}")
    return copy.folder / "results/site"


@pytest.mark.slow
def test_a_run_names_its_own_page(desk):
    ran = desk("run greedy random --name first --players 2 --deals 1 --workers 1")
    assert f"Open {Path('results/site/first/index.html')}" in ran.err
    assert "greedy" in Page.at(desk.folder / "results/site/first/index.html").column("Overall table", "Bot")
    desk("delete first --yes")
    desk("publish")
    assert "No tournament has been published" in Page.at(desk.folder / "results/site/index.html").text
    assert not (desk.folder / "results/site/first").exists()


@pytest.mark.slow
def test_the_same_database_gives_the_same_bytes(copy, season):
    copy.spawn("publish --site elsewhere", env={"PYTHONHASHSEED": "7", "TZ": "XXX-13", "LC_ALL": "C"})
    assert files(copy.folder / "elsewhere") == files(season.folder / "results/site")


@pytest.mark.slow
def test_a_finished_tournament_is_carried_over_unless_something_changed(copy, site):
    page, before = site / "wide/index.html", files(site)
    inode = page.stat().st_ino
    copy(f"publish wide {QUICK}")
    assert page.stat().st_ino == inode and files(site) == before
    page.write_text("scribbles")
    copy(f"publish wide {QUICK}")
    assert files(site) == before
    copy.sql("UPDATE entrant SET name = 'renamed' WHERE name = 'random'")
    copy(f"publish wide {QUICK}")
    assert "renamed" in page.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--site notes", "holds files that are not a Card Arena site, such as 'index.html'"),
        ("--site notes/index.html", "notes/index.html is a file"),
        ("--site notes/index.html/deeper", "index.html is a file"),
        ("--site results", "would publish its secrets"),
        ("sprong --site new/site", "Did you mean 'spring'?"),
        ("--replays -1", "replays must be a whole number from 0"),
        ("--title ' '", "must not be empty"),
        ("--repository javascript:alert(1)", "must be an https:// address"),
    ],
)
def test_a_refusal_changes_nothing(copy, arguments, message):
    copy.write("notes/index.html", "mine")
    before = copy.contents()
    assert message in copy(f"publish {arguments}", status=2).err
    assert copy.contents() == before


def test_other_peoples_files_stay_and_our_stale_ones_go(copy, site):
    theirs = {"CNAME": b"example.test", ".git/HEAD": b"ref", "wide/bots/photo.png": b"png"}
    for path, data in theirs.items():
        copy.write(site / path, data)
    copy(f"publish hush {QUICK}")
    copy(f"publish hush {QUICK} --site fresh")
    assert files(site) == files(copy.folder / "fresh") | theirs
    assert not (site / "wide/games").exists()


@pytest.mark.parametrize("path", ["hush", "hush/index.html", "hush/index.html/deeper"])
def test_a_file_in_the_way_is_not_overwritten(copy, site, path):
    copy.write(site / path, "mine")
    before = copy.contents()
    assert "is in the site's way" in copy(f"publish hush {QUICK}", status=2).err
    assert copy.contents() == before


def test_the_folder_may_be_a_link_or_the_working_folder(copy, site):
    (copy.folder / "link").symlink_to(site)
    copy(f"publish hush {QUICK} --site link")
    assert (copy.folder / "link").is_symlink() and (site / "hush").is_dir()

    os.chdir(site)
    publish(copy.folder / "results/arena.db", ["wide"], Path())
    assert Path("wide/index.html").exists() and not Path("hush").exists()


def test_a_damaged_manifest_is_named(copy, site):
    (site / ".card-arena-site.json").write_text("{")
    assert ".card-arena-site.json is damaged" in copy("publish", status=1).err


def test_a_damaged_game_leaves_the_old_site_whole(copy, site):
    copy.sql(
        "UPDATE move SET move = 99 WHERE number = 3 AND game_id IN (SELECT id FROM game WHERE number = 30)"
    )
    before = copy.contents()
    assert "Game 30 of 'spring' cannot be published" in copy(f"publish spring {QUICK}", status=1).err
    assert copy.contents() == before


@pytest.mark.slow
def test_a_full_disk_leaves_the_old_site_whole(copy, site):
    before = copy.contents()
    limit = (resource.RLIMIT_FSIZE, (10_000, 10_000))
    ran = copy.spawn("publish spring", status=1, preexec_fn=lambda: resource.setrlimit(*limit))
    assert "could not be written, and is as it was" in ran.err
    assert copy.contents() == before


def test_a_failure_while_replacing_files_is_undone(copy, site, monkeypatch):
    copy.write(site / "CNAME", "which makes it go file by file")
    before, replace = copy.contents(), Path.replace

    def fail_late(path, target):
        if path.name == "rules.html":
            raise PermissionError(13, "Permission denied", str(target))
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", fail_late)
    assert "Permission denied" in copy(f"publish hush {QUICK} --title New", status=1).err
    assert copy.contents() == before


@pytest.mark.slow
def test_a_killed_publisher_leaves_the_old_site_whole_and_the_next_tidies_up(copy, site):
    before = files(site)
    with copy.started("publish") as process:
        wait_for(lambda: list(site.parent.glob(".site*/*")))
        process.kill()
    assert process.returncode == -9 and files(site) == before
    copy(f"publish wide {QUICK}")
    assert sorted(path.name for path in site.parent.iterdir()) == ["arena.db", "site"]


@pytest.mark.slow
def test_two_publishers_take_turns(copy, site):
    with copy.started("publish spring") as first, copy.started("publish spring hush") as second:
        assert (first.wait(120), second.wait(120)) == (0, 0)
    copy(f"publish spring {'hush' * (site / 'hush').exists()} {QUICK} --site alone")
    assert files(site) == files(copy.folder / "alone")
