import csv
import re

import pytest

from arena.server.policy import read_deadline, read_policy
from arena.settings.groups import Hosting
from tests.server.conftest import ROSTER


def links(ran):
    return {row["name"]: row["link"] for row in csv.DictReader(ran.out.splitlines())}


def test_a_link_is_long_and_is_stored_only_as_a_hash(desk):
    made = links(desk("invite ada 'Zoë, Jr' ADA --url https://example.org/arena/"))
    assert list(made) == ["ada", "Zoë, Jr"]
    stored = b"".join(file.read_bytes() for file in (desk.folder / "results").iterdir())
    for link in made.values():
        token = re.fullmatch(r"https://example\.org/arena/join/([0-9a-f]{40})", link)[1]
        assert token.encode() not in stored and bytes.fromhex(token) not in stored


def test_a_roster_invites_only_those_who_have_no_link(desk):
    desk.write("class.csv", ROSTER)
    first = desk("invite --roster class.csv")
    assert list(links(first)) == ["ada", "bo"] and "Augusta" not in first.out
    before = desk.sql("SELECT * FROM link")
    desk.write("class.csv", ROSTER + "Cyril Vane,s7733,cy\n")
    assert list(links(desk("invite --roster class.csv"))) == ["cy"]
    assert desk.sql("SELECT * FROM link")[:2] == before
    assert links(desk("invite --roster class.csv --revoke")) == {"ada": "", "bo": "", "cy": ""}
    assert desk.sql("SELECT * FROM link") == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("invite", "Name the authors"),
        ("invite bo greedy", "house bot"),
        ("invite bo ../x", "cannot name a bot"),
        ("invite ada adda --revoke", "Did you mean 'ada'"),
        ("invite ada --url example.org", "must look like"),
        ("invite ada --url https://example.org/?a=b", "must look like"),
    ],
)
def test_a_mistake_changes_no_link(desk, line, words):
    desk("invite ada")
    before = desk.sql("SELECT * FROM link JOIN author")
    assert words in desk(line, 2).err
    assert desk.sql("SELECT * FROM link JOIN author") == before


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2027-05-01 18:00 Europe/Rome", "2027-05-01T18:00:00+02:00"),
        ("2027-01-01T23:59:59 America/New_York", "2027-01-01T23:59:59-05:00"),
        ("2027-05-01T18:00+02:00", "2027-05-01T18:00:00+02:00"),
        ("2027-05-01 18:00 +0530", "2027-05-01T18:00:00+05:30"),
        ("2027-05-01 18:00 utc", "2027-05-01T18:00:00+00:00"),
        ("2027-05-01T18:00:00Z", "2027-05-01T18:00:00+00:00"),
        ("2027-10-31 02:30+01:00 Europe/Rome", "2027-10-31T02:30:00+01:00"),
    ],
)
def test_deadlines_as_people_write_them(text, moment):
    assert read_deadline(text).isoformat() == moment


def test_a_day_ends_at_midnight_in_the_deadlines_zone():
    policy = read_policy(Hosting(deadline="2027-12-01 18:00 Europe/Rome"))
    start, end = policy.day_of(read_deadline("2027-10-30T22:30Z"))  # the day on which the clocks go back
    assert (start.isoformat(), end.timestamp() - start.timestamp()) == (
        "2027-10-31T00:00:00+02:00",
        25 * 3600,
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--deadline '2027-05-01 18:00'", "needs its time zone"),
        ("--deadline 2027-05-01", "must look like"),
        ("--deadline '2027-05-01 18:00 Europe/Atlantis'", "no time zone"),
        ("--deadline '2027-10-31 02:30 Europe/Rome'", "clocks change"),
        ("--uploads-per-day 0", "uploads-per-day"),
        ("--port 70000", "port"),
        ("--join-code ' '", "join code"),
        ("--wheel arena.zip", "named as pip needs"),
        ("--wheel card_arena-1.0.0-py3-none-any.whl", "no wheel"),
        ("--url ftp://example.org", "must look like"),
        ("--game chess", "chess"),
    ],
)
def test_serve_refuses_a_wrong_setting_before_it_writes_anything(desk, flags, words):
    desk.refuses(f"serve {flags}", 2, words)
