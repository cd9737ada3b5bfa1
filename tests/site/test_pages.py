"""What the pages say, read without a browser."""

import csv
import json
import re
from collections import Counter
from hashlib import sha256
from urllib.parse import urlsplit

import pytest

import arena
from arena.analysis import profiles as survey
from arena.engine.record import replay
from arena.games.pili.missions import MISSIONS
from arena.site.paths import slugs
from arena.site.rules import from_markdown
from tests.site.season import ODD, ODD_BOTS, Page, files

(ODD_FOLDER,) = slugs([ODD])


@pytest.mark.slow
def test_no_link_is_broken_and_no_page_is_an_orphan(site):
    pages = {path: Page.at(path) for path in site.rglob("*.html")}
    reached = set()
    for path, page in pages.items():
        for link in map(urlsplit, page.links):
            if link.scheme:
                assert path.name == "rules.html" and link.scheme == "https"
                continue
            target = (path.parent / link.path).resolve() if link.path else path
            assert target.is_file() and target.is_relative_to(site), (path, link)
            if link.fragment and target.parent.name != "games":
                assert link.fragment in [attrs.get("id") for _, attrs in pages[target].tags], (path, link)
            reached |= {target} - {path}
    # `latest/` is an address to hand out, and some assets are only for formats that this site lacks.
    spare = {*site.glob("latest/**/*"), *site.glob("assets/*")}
    assert reached - spare == {path for path in site.rglob("[!.]*") if path.is_file()} - spare


def test_the_index_lists_winners_and_dates_newest_first(site, season):
    text = Page.at(site / "index.html").text
    winner = season("standings spring --json").json["overall"][0]["bot"]
    assert text.index("wide") < text.index(ODD) < text.index("spring")
    assert re.search(rf"spring Practice \d+ \w{{3}} \d{{4}} 3 bots 36 games Round robin {winner} wins", text)


@pytest.mark.parametrize("name", ["spring", ODD])
def test_tables_agree_with_the_standings_and_mark_close_bots(site, name, season):
    standings = arena.read_standings(name, db=season.folder / "results/arena.db")
    folder = site / slugs([name])[0]

    def ranks(rows):
        marks = [i > 0 and rows[i - 1]["bot"] in row["close_to"] for i, row in enumerate(rows)]
        assert any(marks) or name == "spring"
        return [f"{'≈' * mark}{row['rank']}" for mark, row in zip(marks, rows, strict=True)]

    front = Page.at(folder / "index.html")
    assert front.column("Overall table", "Rank") == ranks(standings["overall"])
    assert front.column("Overall table", "Bot") == [row["bot"] for row in standings["overall"]]
    grid = {row[0]: row[1:] for row in front.tables["Bots by division"][2:]}
    for index, division in enumerate(standings["divisions"]):
        page, rows = Page.at(folder / f"{division['game']}-{division['players']}.html"), division["rows"]
        assert page.column("Standings table", "Rank") == ranks(rows)
        assert page.column("Standings table", "Faults") == [str(row["faults"]) for row in rows]
        for row, rank, rating in zip(
            rows, ranks(rows), page.column("Standings table", "Rating"), strict=True
        ):
            assert int(rating) == pytest.approx(row["rating"], abs=0.56)
            assert re.fullmatch(rf"{rank}\w\w {rating}", grid[row["bot"]][index])
        bots = page.column("Head-to-head table", "Bot")
        for pair in division["head_to_head"]:
            shown = page.column("Head-to-head table", pair["opponent"])[bots.index(pair["bot"])]
            assert int(shown) == pytest.approx(100 * pair["share"], abs=0.51)


def test_a_bar_spans_its_interval_on_the_axis(site, season):
    page = Page.at(site / "spring/pili-pili-3.html")
    ticks = page.tables["Standings table"][0][3].removeprefix("95% interval").split()
    start, end = int(ticks[0]), int(ticks[-1])
    bars = [attrs["style"] for _, attrs in page.tags if attrs.get("class") == "interval"]
    for bar, row in zip(bars, season("standings spring --json").json["divisions"][1]["rows"], strict=True):
        drawn = [start + float(at) / 100 * (end - start) for at in re.findall(r"([\d.]+)%", bar)]
        assert drawn == pytest.approx([row["low"], row["rating"], row["high"]], abs=1)


def test_a_finished_tournament_can_be_checked(site, season):
    text, standings = Page.at(site / "spring/index.html").text, season("standings spring --json").json
    assert f"{sha256(b'spring-seed').hexdigest()} Seed spring-seed" in text
    assert all(bot["sha256"] in text for bot in standings["bots"])
    assert "On for every game" in text and "missions=all" in text and "1 s of CPU a move" in text
    assert json.loads((site / "spring/standings.json").read_text())["divisions"] == standings["divisions"]
    assert (site / "spring/standings.csv").read_text("utf-8-sig") == season("standings spring --csv").out


def test_swiss_shows_each_round_and_the_tie_breaks(site, season):
    page = Page.at(site / ODD_FOLDER / "pili-pili-2.html")
    rows = arena.read_standings(ODD, db=season.folder / "results/arena.db")["divisions"][1]["rows"]
    table = {row[0]: row[1:] for row in page.tables["Points by round"][1:]}
    for row in rows:
        points, buchholz, *rounds = (float(cell.split()[0]) for cell in table[row["bot"]])
        assert (points, buchholz, sum(rounds)) == (row["points"], row["buchholz"], row["points"])
    assert (page.text.count("Table 4"), page.text.count("Bye")) == (2, 2)


def clean_games(desk, bot, game):
    """The games that a bot played without a fault, each with its seat."""
    for record in desk.games(f"spring --bot {bot}"):
        seat = record["seats"].index(bot)
        if record["game"] == game and seat not in [fault["seat"] for fault in record["faults"]]:
            yield record, seat


@pytest.mark.parametrize("bot", ["greedy", "clumsy"])
def test_piles_stolen_and_lost(site, season, bot):
    stolen = lost = 0
    for record, seat in clean_games(season, bot, "steal-the-pile"):
        for move, state in zip(record["moves"], replay(record), strict=False):
            tops = state.view(0).tops
            if move["move"] in tops and (victim := tops.index(move["move"])) != move["seat"]:
                stolen, lost = stolen + (move["seat"] == seat), lost + (victim == seat)
    text = Page.at(site / f"spring/bots/{bot}.html").text
    assert stolen and lost and f"Piles stolen {stolen} " in text and f"Piles lost {lost} " in text


def test_bid_accuracy_by_mission(site, season):
    rounds, exact = Counter(), Counter()
    for record, seat in clean_games(season, "greedy", "pili-pili"):
        *_, end = replay(record)
        for number, shuffle in enumerate(record["shuffles"]):
            own = [e for e in end.view(seat).history if (e.round, e.seat) == (number, seat)]
            rounds[shuffle["mission"]] += 1
            bid = next(event.value for event in own if event.kind == "bid")
            exact[shuffle["mission"]] += bid == sum(event.kind == "trick" for event in own)
    table = Page.at(site / "spring/bots/greedy.html").tables["Bid accuracy by Mission"][1:]
    assert [(row[0], row[2], row[-1]) for row in table] == [
        (f"{n} {MISSIONS[n].effect}", f"{exact[n] / rounds[n]:.0%}", str(rounds[n])) for n in sorted(rounds)
    ]


def test_a_big_tournament_says_that_its_figures_are_a_sample(copy):
    copy.sql("UPDATE tournament SET games_played = 2 * ? WHERE name = 'spring'", survey._FIGURE_GAMES)
    copy("publish spring --replays 0")
    text = Page.at(copy.folder / "results/site/spring/bots/greedy.html").text
    assert "Over the 9 games that it played without a fault, in an even sample of one deal in 2." in text


def test_think_time_leaves_out_the_referees_moves(copy):
    copy.sql("UPDATE move SET cpu_us = 2000")
    own = Counter()
    for record in copy.games("spring --bot clumsy"):
        seat = record["seats"].index("clumsy")
        end = next((fault["at"] for fault in record["faults"] if fault["seat"] == seat), None)
        own[record["game"]] += sum(move["seat"] == seat for move in record["moves"][:end])
    copy("publish spring --replays 0")
    table = Page.at(copy.folder / "results/site/spring/bots/clumsy.html").tables["Think time by division"]
    assert [row[1:] for row in table[1:]] == [["2 ms", "2 ms", "0.2%", str(moves)] for moves in own.values()]


def test_a_bots_page_links_its_best_worst_and_faulted_games(site, season):
    page = Page.at(site / "spring/bots/clumsy.html")
    faults = [(game["id"], fault) for game in season.games("spring") for fault in game["faults"]]
    kinds = Counter(fault["kind"] for _, fault in faults)
    assert set(kinds) == {"error", "illegal"}
    for kind, count in kinds.items():
        id, first = next((id, fault) for id, fault in faults if fault["kind"] == kind)
        assert f"{count} \N{MULTIPLICATION SIGN} {kind}" in page.text
        assert f"../games/{id}.html#move={first['at']}" in page.links

    def merit(appearance):
        record, seat = appearance
        others = [score for other, score in enumerate(record["scores"]) if other != seat]
        return -record["places"][seat], min(others) - record["scores"][seat]

    games, page = list(clean_games(season, "random", "pili-pili")), Page.at(site / "spring/bots/random.html")
    for header, (record, _) in {"Best": max(games, key=merit), "Worst": min(games, key=merit)}.items():
        assert page.column("Games by division", header)[1].startswith(f"Game {record['id']} ")
        assert f"../games/{record['id']}.html" in page.links


@pytest.mark.parametrize("cap", [0, 5])
def test_replays_are_capped_and_the_site_says_how(copy, cap):
    copy(f"publish spring --replays {cap}")
    folder = copy.folder / "results/site/spring"
    assert len(list(folder.glob("games/*.html"))) == cap
    assert f"{cap} of 36 games, with a cap of {cap}. First comes" in Page.at(folder / "index.html").text
    for path in folder.glob("bots/*.html"):
        replays = [link.partition("#")[0] for link in Page.at(path).links if "games/" in link]
        assert bool(replays) == bool(cap) and all((path.parent / link).exists() for link in replays)


def test_a_downloaded_game_replays_without_the_database(site, desk):
    game = next(site.glob("spring/games/*.json"))
    assert "Seats: 0 " in desk(f"replay {game.stem} --from {game}").out


def test_odd_names_stay_text(site):
    folder = site / ODD_FOLDER
    assert set(ODD_BOTS) < set(Page.at(folder / "index.html").column("Overall table", "Bot"))
    with (folder / "standings.csv").open(encoding="utf-8-sig") as file:
        assert set(ODD_BOTS) < {row["bot"] for row in csv.DictReader(file)}
    for name, slug in zip(ODD_BOTS, slugs(ODD_BOTS), strict=True):
        assert f"{name} · {ODD} · Card Arena" in Page.at(folder / f"bots/{slug}.html").text
    for path in [site / "index.html", site / "enter.html", *folder.rglob("*.html")]:
        assert "<script>alert" not in path.read_text(encoding="utf-8")
        for tag, attrs in Page.at(path).tags:
            assert "onerror" not in attrs
            assert tag != "script" or "src" in attrs or attrs["type"] == "application/json"


def test_a_name_cannot_reverse_the_text_after_it(copy):
    copy.sql("UPDATE entrant SET name = 'evil\u202eeman' WHERE name = 'random'")
    copy("publish spring")
    pages = [data.decode() for path, data in files(copy.folder / "results/site").items() if ".html" in path]
    assert any(r"evil\u202eeman" in page for page in pages)
    assert not any("\u202e" in page for page in pages)


def test_file_names_are_safe_and_distinct():
    names = [
        *ODD_BOTS,
        "a-b",
        "a_b",
        "A  B",
        "é",
        "e",
        "日本",
        "中国",
        "..",
        "../x",
        "NUL",
        "assets",
        "x" * 64,
    ]
    made = slugs([*names, *slugs(names)[:7], "a b"])  # also names that imitate a file name, and a repeat
    assert len(set(made)) == len(names) + 8
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,70}", slug) for slug in made)
    assert not {"con", "nul", "assets"} & set(made)
    assert slugs(["Ada"]) == ["ada"] and slugs(names[::-1]) == slugs(names)[::-1]


def test_the_rules_page_is_the_manuals(site):
    page = Page.at(site / "rules.html")
    assert "Ruling" in page.text and all(mission.effect in page.text for mission in MISSIONS.values())


def test_links_to_other_docs_keep_only_their_words():
    rules = from_markdown("# T\n## A `b`, c\n[view](reference.md#view), [up](#a-b-c), [web](https://x.test)")
    assert '<h2 id="a-b-c">' in rules.html
    assert '<p>view, <a href="#a-b-c">up</a>, <a href="https://x.test">web</a></p>' in rules.html


def test_the_organiser_names_the_site_and_where_to_enter(copy):
    copy("publish wide --replays 0 --title 'Club <cup>' --repository https://example.test/club")
    page = Page.at(copy.folder / "results/site/enter.html")
    assert "How to enter · Club <cup>" in page.text and "https://example.test/club" in page.links


@pytest.mark.slow
def test_a_benched_bot_and_tables_for_each_card_game(desk):
    desk.write("bots/slow.py", "GAMES = ['pili-pili']\ndef choose(view):\n    sum(range(10**8))")
    for name, game in (("pili", "pili-pili"), ("steal-1", "steal-the-pile"), ("steal-2", "steal-the-pile")):
        desk.write(f"bots/{name}.py", f"GAMES = [{game!r}]\ndef choose(view):\n    return view.legal[0]")
    desk("run --name split --players 2 --deals 1 --move-time 0.15 --time-bank 0 --workers 1")
    front = Page.at(desk.folder / "results/site/split/index.html")
    assert "pili wins in Pili Pili." in front.text
    assert "steal-1 and steal-2 share first place in Steal the Pile." in front.text
    assert ["slow", "not entered", "benched"] in front.tables["Bots by division"]
    assert "Benched for Pili Pili" in Page.at(desk.folder / "results/site/split/bots/slow.html").text
