"""Rosters, as spreadsheets and course systems save them, and who is who in them."""

import pytest

from arena.entries.courses.roster import read_roster
from arena.entries.people import Matching, Person
from arena.errors import UsageError

PLAIN = "name,id,alias\nJosé Núñez,1071,otter\nZoë Ng,1072,heron\n"
SAVED = {
    "plain": PLAIN.encode(),
    "Excel's UTF-8": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel in Europe": PLAIN.replace(",", ";").encode("cp1252"),
    "Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "old line ends": PLAIN.replace("\n", "\r").encode(),
    "a hint": f"sep=;\n{PLAIN.replace(',', ';')}".encode(),
    "a title and gaps": f"Name list,,\n,,\n{PLAIN},,\nTotal,2,\n".encode(),
    "a code fence": f"```\n{PLAIN}```\n".encode(),
    "full-width digits": PLAIN.replace("1071", "\uff11\uff10\uff17\uff11").encode(),
    "two lists": f"{PLAIN}{PLAIN}".encode(),
    "ids as numbers": PLAIN.replace("1071", "1071.0").replace("1072", '"1,072"').encode(),
    "ids as text": PLAIN.replace("1071", '="1071"').replace("1072", "'1072").encode(),
    "other headings": ' Alias , User ID ,Student\notter,1071,"Núñez, José"\nheron, 1072 , Zoë\xa0Ng'.encode(),
    "halves": "Vorname;Nachname;ID-Nummer;Alias\nJosé;Núñez;1071;otter\nZoë;Ng;1072;heron".encode(),
}


def read(tmp_path, data):
    (tmp_path / "r.csv").write_bytes(data)
    return [(row.real_name, row.first_id, row.handle) for row in read_roster(tmp_path / "r.csv").students]


@pytest.mark.parametrize("way", SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, way):
    assert read(tmp_path, SAVED[way]) == [("José Núñez", "1071", "otter"), ("Zoë Ng", "1072", "heron")]


REFUSED = {
    "no name column": b"Ada,1\nBo,2\n",
    "lists no student": b"name,id\n",
    "is a workbook": b"PK\3\4",
    "encoding": PLAIN.encode("mac_roman"),
    "Line 2 .* rounded the id": b"name,id\nAda,2.02403E+11\n",
    "Line 3 .* the id '1' is also on line 2": b"name,id\nAda,1\nBo,1\n",
    "Line 2 .* more cells": b"name,id\nDoe, Jane,1\n",
    "Line 2 .* quotation mark": b'name,id\n"Ada,1\nBo,2\nCy,3\n',
    "Line 2 .* house bot": b"name,alias\nAda,Greedy\n",
    "Line 2 .* cannot name a bot": b"name,alias\nAda,../up\n",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_roster_that_could_be_misread_is_refused(tmp_path, reason):
    with pytest.raises(UsageError, match=reason):
        read(tmp_path, REFUSED[reason])


def row(name, **ids):
    return Person(name, ids, is_row=True)


@pytest.mark.parametrize(
    ("senders", "rows", "expected"),
    [
        # Canvas squeezes the name, family name first.
        ([Person("vandijkzoe", {"canvas": "7"})], [row("Bo Ng"), row("Zoë van Dijk")], [1]),
        # Moodle's number is not the roster's id, even if it happens to be somebody's.
        ([Person("Bo Ng", {"moodle": "1"})], [row("Ada Fox", id="1"), row("Bo Ng", id="2")], [1]),
        # The ids are Canvas's, as Ada's shows, so this Bo Ng is another.
        (
            [Person("foxada", {"canvas": "1"}), Person("ngbo", {"canvas": "9"})],
            [row("Ada Fox", id="001"), row("Bo Ng", id="2")],
            [0, None],
        ),
        ([Person("Bo Ng", {"moodle": "5"})], [row("Bo Ng", id="1"), row("Bo Ng", id="2")], [None]),
        (
            [Person("Bo Ng", {"moodle": "5"}), Person("Bo Ng", {"moodle": "6"})],
            [row("Bo Ng"), row("Bo Ng")],
            [0, 1],
        ),
        ([Person("Wei Li"), Person("Li Wei")], [row("Li Wei"), row("Wei Li")], [1, 0]),
        ([Person(handle="bng")], [row("Ada Fox"), row("Bo Ng", email="bng@example.org")], [1]),
        ([Person(handle="a_b")], [Person(handle="ab")], [None]),
    ],
)
def test_who_is_who(senders, rows, expected):
    pairs = Matching(senders, rows).pairs
    assert [rows.index(pairs[sender]) if sender in pairs else None for sender in senders] == expected
