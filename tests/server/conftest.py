from types import SimpleNamespace

import pytest

from tests.desk import SMALL, Desk, wait_for
from tests.server.hosted import CODE, Server

# Its check plays a large table's first and last seats, so it faults only on the ladder.
TALKER = """\
# {0}-SOURCE
def choose(view):
    print("{0}-OUTPUT <b>")
    if view.players == 4 and view.seat == {1}:
        raise ValueError("{0}-ERROR <script>alert(1)</script>")
    return view.legal[0]
"""
ROSTER = "name,id,alias\nAugusta Byron,s7731,ada\nBoris Quill,s7732,bo\n"


def pytest_itemcollected(item):
    if "hosted" in item.fixturenames:
        item.add_marker(pytest.mark.xdist_group("server"))  # so that one worker starts the server for all
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def hosted(tmp_path_factory):
    """A server on whose ladder `ada` and `bo` have played and faulted, as in a match each.

    Leave their bots as they are.
    """
    desk = Desk(tmp_path_factory.mktemp("hosted"))
    desk.write("class.csv", ROSTER)
    desk("invite --roster class.csv")
    desk(f"run random greedy --name spring {SMALL}")
    desk(f"run random greedy --name hidden --private {SMALL}")
    limits = "--uploads-per-day 4 --matches-per-day 7 --storage 1"
    with Server(desk, f"--players 2,4 --join-code '{CODE}' {limits}") as server:
        ada, bo = server.invite("ada"), server.invite("bo")
        for seat, author in enumerate((ada, bo), 1):
            author.post(TALKER.format(author.name.upper(), seat))
        wait_for(lambda: ada.rating(1) and bo.rating(1) and server.standings()["ladder"]["at_rest"])
        for author, rival in ((ada, "bo"), (bo, "ada")):
            author.first_match = author.play(rival, players=4)
        yield SimpleNamespace(desk=desk, server=server, http=server.http, ada=ada, bo=bo)
