"""What stays off the site."""

import json

import pytest

from tests.site.league import interrupt
from tests.site.season import SECRETS, Page, files


def secrets_in(site):
    everything = b"".join(files(site).values()).decode()
    return {secret for secret in SECRETS if secret in everything}


def test_sources_output_and_exception_texts_are_off_by_default(site):
    assert secrets_in(site) == set()
    assert "broken it could not be loaded (error)" in Page.at(site / "spring/index.html").text


@pytest.mark.slow
def test_the_organiser_may_show_them_as_text(copy):
    site = copy.folder / "results/site"
    copy("publish spring --sources")
    assert secrets_in(site) == {"SECRET_SOURCE"}
    copy("publish spring --logs")
    assert secrets_in(site) == set(SECRETS) - {"SECRET_SOURCE"}
    copy("publish spring --logs --sources")
    text = Page.at(site / "spring/bots/clumsy.html").text
    assert all(f"<script>alert({number})</script>" in text for number in (4, 5, 6))
    assert not any(b"<script>alert" in data for path, data in files(site).items() if path.endswith(".html"))
    copy("publish spring")
    assert secrets_in(site) == set()


def test_a_private_tournament_is_published_only_by_name(copy, site):
    assert not any(b"hush" in data for data in files(site).values())
    copy("publish HUSH")
    assert [path.parent.name for path in copy.folder.glob("results/site/*/games")] == ["hush"]
    copy("publish --replays 0")
    assert not (copy.folder / "results/site/hush").exists()


def test_an_unfinished_tournament_keeps_its_seed_and_its_open_deals(copy):
    interrupt(copy, "spring", keep="deal = 2 OR number % 3 != 0")
    copy("publish spring --logs")
    site = copy.folder / "results/site"
    assert not any(b"spring-seed" in data for data in files(site).values())
    assert {json.loads(path.read_text())["deal"] for path in site.glob("spring/games/*.json")} == {2}
    assert "SECRET_OUTPUT" not in secrets_in(site)

    whole = [game for game in copy.games("spring") if (game["game"], game["deal"]) == ("pili-pili", 2)]
    missions = {shuffle["mission"] for game in whole for shuffle in game["shuffles"]}
    shown = Page.at(site / "spring/bots/greedy.html").column("Bid accuracy by Mission", "Mission")
    assert {int(cell.split()[0]) for cell in shown} == missions
    for path in ("index.html", "pili-pili-3.html", "bots/greedy.html"):
        assert "unfinished. 26 of 36 games are played" in Page.at(site / "spring" / path).text
    assert "Unfinished" in Page.at(site / "index.html").text


def test_a_tournament_with_no_games_yet_has_no_leader(copy):
    interrupt(copy, "spring", keep="0")
    copy("publish spring")
    assert "No results yet." in Page.at(copy.folder / "results/site/index.html").text
    grid = Page.at(copy.folder / "results/site/spring/index.html").tables["Bots by division"]
    assert ["greedy", "yet to play", "yet to play"] in grid
