"""Stored tournaments whose results are drawn, and not played. The real formats schedule and score them."""

import itertools
from datetime import UTC, datetime

import numpy as np

from arena.analysis.profiles import Profile
from arena.formats.ladder.division import LANDMARKS, load_divisions
from arena.formats.ladder.matching import Matching
from arena.formats.ladder.standings import LadderState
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
from benchmarks.ladder import draw_games, ladder_in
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


def drawn_ladder(database, elo, *, games, players, batches, seed):
    """A ladder that stops after so many batches, or at rest. `elo` is as for a tournament."""
    rng, source = np.random.default_rng(seed), house_entry("greedy").source
    elo = {name: np.zeros(len(GAMES)) for name in LANDMARKS} | elo
    tournament = ladder_in(database, game=list(games), players=players)
    with database.transaction():
        for number, name in enumerate(elo):
            own = {"sha256": source.sha256, "main": "bot.py", "games": dict.fromkeys(games, 0), "version": 1}
            tournament.entrants.append(Entrant(number=number, name=name, **own))
    parts = load_divisions(database, tournament)
    with database.transaction():
        for part in parts:
            for number in range(len(elo)):
                part.enter(number, 0.001, 1)
            part.look_at_field()
        for part in parts:
            matching, division = Matching([part], precision=100), part.division
            strengths = np.array([own[games.index(division.game)] for own in elo.values()]) / ELO_PER_STRENGTH
            for count in itertools.count():
                if not (match := matching.placing(slow=False) or (count < batches and matching.quick())):
                    break
                batch = add_batch(database, tournament, match.batch)
                records = draw_games(rng, strengths, division, division.fixtures(str(seed), batch))
                add_games(database, tournament, records)
                batch.finished = True
                part.add(records, {})
                part.rate()
        LadderState.of(database, tournament, parts).store(database, tournament)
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
