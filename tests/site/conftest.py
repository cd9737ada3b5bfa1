import shutil

import pytest

from tests.desk import Desk
from tests.site.league import play_league
from tests.site.season import play_season


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.xdist_group("site"))  # so that one worker plays the season for all


@pytest.fixture(scope="session")
def season(tmp_path_factory):
    """A desk whose database and site hold the tournaments of `play_season`. Leave it as it is."""
    desk = Desk(tmp_path_factory.mktemp("season"))
    play_season(desk)
    return desk


@pytest.fixture(scope="session")
def site(season):
    return season.folder / "results" / "site"


@pytest.fixture
def copy(desk, season):
    """A desk with its own copy of the season's database, and no site."""
    (desk.folder / "results").mkdir()
    shutil.copy(season.folder / "results" / "arena.db", desk.folder / "results")
    return desk


@pytest.fixture(scope="session")
def league(tmp_path_factory):
    """A desk with the database and site of `play_league`. Leave it as it is."""
    desk = Desk(tmp_path_factory.mktemp("league"))
    play_league(desk)
    return desk


@pytest.fixture
def course(desk, league):
    """A desk with its own copy of the league's results, site included."""
    shutil.copytree(league.folder / "results", desk.folder / "results")
    return desk
