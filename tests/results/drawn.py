"""Stored tournaments whose results are drawn, and not played. The real formats schedule and score them."""

from datetime import UTC, datetime

import numpy as np

from arena.analysis.profiles import Profile
from arena.formats.planning import add_division, empty_tournament
from arena.formats.registry import format_of, kind_of
from arena.formats.settling import goal_of
from arena.scoring.bradley_terry import ELO_PER_STRENGTH
from arena.settings.groups import Schedule, Settle
from arena.site.choices import SiteOptions
from arena.site.tournament import Pages
from arena.sources.house import house_entry
from arena.store.batches import add_batch, unfinished_batches
from arena.store.games import add_games
from arena.store.tables import Entrant
from arena.store.tournaments import add_tournament
from benchmarks.ladder import draw_games
from tests.desk import read_settings
from tests.site.season import Page

STEAL, PILI = GAMES = ("steal-the-pile", "pili-pili")


def drawn_tournament(
    database, elo, *, games=GAMES, players=2, deals=4, seed=0, settle=None, cap=400, bots=None, **columns
):
    """By name, `elo` has a bot's strength in each card game, and `bots` any more columns of its entrant."""
    settings, source = read_settings(game=list(games), players=players), house_entry("greedy").source
    rng, tournament = np.random.default_rng(seed), empty_tournament(settings, "round-robin")
    tournament.sqlmodel_update({"name": f"cup-{seed}", "seed": str(seed), **columns})
    for number, name in enumerate(elo):
        own = {"sha256": source.sha256, "games": list(games), **(bots or {}).get(name, {})}
        tournament.entrants.append(Entrant(number=number, name=name, **own))
    for contest in settings.contests:
        field = [it.number for it in tournament.entrants if contest.game.name in it.games]
        for seats in contest.players:
            division = add_division(tournament, contest, seats, field, "")
            kind_of(tournament).schedule(tournament, division, Schedule(deals=deals))
    if settle:
        tournament.settling = goal_of(Settle(settle=settle, settle_cap=cap), tournament)
    with database.transaction():
        add_tournament(database, tournament, [source])
        format = format_of(database, tournament)
        format.note = lambda text: None
        while True:
            for division, batch in unfinished_batches(database, tournament):
                strengths = np.array([own[games.index(division.game)] for own in elo.values()])
                fixtures = division.fixtures(tournament.seed, batch)
                add_games(
                    database, tournament, draw_games(rng, strengths / ELO_PER_STRENGTH, division, fixtures)
                )
                batch.finished = True
            if not [add_batch(database, tournament, new) for new in format.next_batches()]:
                break
        tournament.finished_at = datetime.now(UTC)
    return tournament


def pages_without_games(database, tournament):
    """Drawn games have no moves to show."""
    pages = Pages(database, tournament, SiteOptions())
    pages.profiles, pages.replays = [Profile() for _ in tournament.entrants], {}
    return pages


def read_page(html):
    page = Page()
    page.feed(html)
    page.text = " ".join(page.text.split())
    return page
