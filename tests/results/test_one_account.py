"""No two statements on a tournament's pages contradict each other."""

import io
import re
from contextlib import redirect_stdout
from itertools import combinations, pairwise
from math import log10

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from arena.cli.tables import print_standings
from arena.results.standings_json import standings_dict
from arena.site.choices import SiteOptions
from arena.site.ladder import LadderPages
from arena.store.database import writing
from arena.text import listed
from tests.results.drawn import GAMES, PILI, drawn_ladder, drawn_tournament, pages_without_games, read_page

NAMES = ("ada", "bo", "cy", "di", "ed", "flo")
ODDITIES = ({"benched": [PILI]}, {"games": [PILI]}, {"disqualified": "copied"})


@some.composite
def tournaments(draw):
    seed, names = draw(some.integers(0, 10**6)), NAMES[: draw(some.integers(2, len(NAMES)))]
    rng, spread = np.random.default_rng(seed), draw(some.sampled_from([0, 40, 150, 600]))
    games = draw(some.sampled_from([GAMES, (PILI,)]))
    return {
        "elo": {name: rng.normal(0, spread) + rng.normal(0, spread / 2, 2) for name in names},
        "games": games,
        "players": draw(some.sampled_from(["2", "3", "2-3"])),
        "deals": draw(some.sampled_from([1, 3, 12])),
        "format": draw(some.sampled_from(["round-robin", "swiss"])),
        "settle": draw(some.sampled_from([None, 1, 3])),
        "bots": {name: draw(some.sampled_from([{}, {}, *ODDITIES])) for name in names[2:]},
        "seed": seed,
    }


def check_table(page, label, rows, tags):
    """The ranks, ratings, bars and "≈" of a table agree with each other, and with the JSON."""
    marks, bots = page.column(label, "Rank"), page.column(label, "Bot")
    assert [re.sub(f"{tags}$", "", cell) for cell in bots] == [row["bot"] for row in rows]
    for (above, row), mark in zip(pairwise(rows), marks[1:], strict=True):
        assert ("≈" in mark) == (above["bot"] in row["close_to"])
    ends = ("rating_low", "rating_high") if "rating_low" in rows[0] else ("low", "high")
    rated = [(row, *(row[end] for end in ends)) for row in rows if row["rating"] is not None]
    for (one, low, _), (other, _, high) in combinations(rated, 2):
        is_close = other["bot"] in one["close_to"]
        assert is_close == (one["bot"] in other["close_to"])
        assert one["rating"] >= other["rating"] and one["rank"] <= other["rank"]
        assert is_close or one["rank"] < other["rank"]
        assert not is_close or low <= high + 0.11  # they are rounded
    assert all(low <= row["rating"] <= high for row, low, high in rated)


def check_settling(standings, front):
    rows = {row["bot"]: row for row in standings["overall"]}
    places, margin = standings["settling"]["places"], standings["settling"]["margin"]
    assert [place["bot"] for place in places] == list(rows)[: len(places)]
    for place, words in zip(places, front.column("Settled places", "Its place is"), strict=True):
        row = rows[place["bot"]]
        assert sorted(place["level_with"] + place["open_with"]) == sorted(row["close_to"])
        assert (words == "clear") == (not row["close_to"]) and place["rank"] == row["rank"]
        for bot in place["level_with"]:
            assert abs(rows[bot]["rating"] - row["rating"]) <= 400 * log10((0.5 + margin) / (0.5 - margin))
    is_open = any(place["verdict"] == "open" for place in places)
    assert is_open == (standings["settling"]["stopped"] != "settled")
    scheduled = sum(int(games.replace(",", "")) for games in front.column("Schedule", "Games"))
    assert scheduled + standings["settling"]["games"] == standings["games_played"]


def check_terminal(standings):
    """The one table that is headed "Overall" has the overall points."""
    with redirect_stdout(io.StringIO()) as printed:
        print_standings(standings)
    for row in standings.overall[0].rows:
        assert re.search(rf" {standings.names[row.bot]} .* {row.points:.3f} ", printed.getvalue())


def check_pages(pages, verbs, tags=""):
    """The headline, the tables, each bot's page and the verdicts agree."""
    standings, front = standings_dict(pages.standings), read_page(pages.at("index.html"))
    rows = standings["overall"]
    check_table(front, "Overall table", rows, tags)
    assert all(one["points"] >= other["points"] for one, other in pairwise(rows))
    assert all(row["low"] <= row["points"] <= row["high"] for row in rows)
    assert ("Bots by division" in front.tables) == (len(standings["divisions"]) > 1)

    first = [row for row in rows if row["rank"] == 1]
    rivals = [it["bot"] for it in rows[len(first) :] if any(it["bot"] in top["close_to"] for top in first)]
    names = listed([row["bot"] for row in first])
    headline = re.search(rf"{names} ({verbs})( among [^.,]*)?(.*?)\.", front.text)
    assert headline[3] == (f", but cannot be told apart from {listed(rivals)}" if rivals else "")
    if standings.get("settling"):
        check_settling(standings, front)

    for above, row in pairwise(rows):
        text = read_page(pages.at(f"bots/{row['bot']}.html")).text
        assert ("too large to be luck" in text) == (above["bot"] not in row["close_to"])
        assert ("It cannot be told apart from" in text) == bool(row["close_to"])
        assert ("its place is clear" in text) <= (not row["close_to"])
        met = re.search(rf"ahead of {above['bot']} in (\d+)% ", text)
        if met and int(met[1]) > 50 and above["rank"] < row["rank"]:
            assert "The ranks go the other way" in text

    for division in standings["divisions"]:
        page = read_page(pages.at(f"{division['game']}-{division['players']}.html"))
        check_table(page, "Standings table", division["rows"], tags)
        own = division["rows"]
        if any(row["benched"] for row in own):
            continue
        if len(standings["divisions"]) == 1:
            keys = ("bot", "rank", "rating", "close_to")
            assert [[it[key] for key in keys] for it in own] == [[it[key] for key in keys] for it in rows]
        if division["players"] == 2 and division["design"] != "Swiss":
            assert all(it["points"] == pytest.approx(it["wins"] / it["games"], abs=1e-5) for it in own)


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True)
@given(tournaments())
def test_a_tournament_gives_one_account(tmp_path_factory, asked):
    with writing(tmp_path_factory.mktemp("drawn") / "arena.db", create=True) as database:
        tournament = drawn_tournament(database, **asked)
        pages = pages_without_games(database, tournament)
        assert bool(standings_dict(pages.standings).get("settling")) == bool(asked["settle"])
        check_pages(pages, "wins|share first place")
        if pages.standings.is_one_table:
            check_terminal(pages.standings)


@pytest.mark.slow
@settings(max_examples=20, deadline=None, derandomize=True)
@given(tournaments(), some.sampled_from([0, 10, 1000]))
def test_a_ladder_gives_one_account_as_it_is_scored_and_as_it_is_stored(tmp_path_factory, asked, batches):
    asked = {key: asked[key] for key in ("elo", "games", "players", "seed")}
    with writing(tmp_path_factory.mktemp("drawn") / "arena.db", create=True) as database:
        tournament = drawn_ladder(database, **asked, batches=batches)
        scored = LadderPages(database, tournament, SiteOptions())
        scored.replays = {}
        for pages in (scored, LadderPages.as_stored(database, tournament, SiteOptions())):
            check_pages(pages, "leads|share the lead", tags=" (house bot|v1)( provisional)?")
