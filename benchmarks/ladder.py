"""What a ladder costs.

python benchmarks/ladder.py scale   # refreshing the ratings, with a million games and with a tenth
python benchmarks/ladder.py drawn   # the games that 30 bots and a new version take, with drawn results
python benchmarks/ladder.py rest    # real games: 30 bots to rest, a second run, and one new version
"""

import argparse
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median

import numpy as np

import arena
from arena.engine.chance import root_key
from arena.engine.record import GameRecord
from arena.engine.registry import GAMES
from arena.engine.values import Options
from arena.formats.ladder.division import LANDMARKS, load_divisions
from arena.formats.ladder.matching import Matching
from arena.formats.ladder.setup import set_up
from arena.formats.ladder.standings import LadderState
from arena.referee.game import Trusted, play
from arena.scoring.bradley_terry import ELO_PER_STRENGTH
from arena.settings.groups import Climbing, Machine, Rules
from arena.settings.play import settings_of
from arena.sources.house import house_bot, house_entry
from arena.store import games as stored_games
from arena.store.batches import NewBatch, add_batch
from arena.store.database import writing
from arena.store.tables import Entrant

_TABLE_GAMES, _BATCH_TABLES = 24, 8


def ladder_in(database, **rules):
    return set_up(database, Climbing(), settings_of(Rules(**rules), Machine()))


def fabricate(db, authors=200, versions=2000, games=1_000_000, playable=0, **flags):
    """Store a ladder whose results are drawn, and not played. `flags` are its `Rules`.

    Versions arrive one by one, and each meets the versions that were current then. The games have rows but no
    moves, so they do not verify. The last `playable` of them have those of a real game, for a replay.
    """
    rng = np.random.default_rng(1)
    strengths = rng.normal(0, 100 / ELO_PER_STRENGTH, len(LANDMARKS) + versions)
    with writing(db, create=True) as database:
        tournament = ladder_in(database, **flags)
        played, source = list({each.game: 0 for each in tournament.divisions}), house_entry("greedy").source
        names = [*LANDMARKS, *(f"author-{number % authors:03}" for number in range(versions))]
        with database.transaction():
            for number, name in enumerate(names):
                own = number - len(LANDMARKS)
                entrant = Entrant(number=number, name=name, sha256=source.sha256, main="bot.py", games=played)
                entrant.version, entrant.retired = max(own, 0) // authors + 1, 0 <= own < versions - authors
                tournament.entrants.append(entrant)
        parts = load_divisions(database, tournament)
        with database.transaction():
            while tournament.games < games:
                part = parts[sum(each.batch_count for each in tournament.divisions) % len(parts)]
                newest = len(LANDMARKS) + authors + (versions - authors + 1) * tournament.games // games
                field = [*range(len(LANDMARKS)), *range(newest - authors, newest)]
                seats = part.division.players
                tables = [
                    sorted(rng.choice(field, seats, replace=False).tolist()) for _ in range(_BATCH_TABLES)
                ]
                batch = add_batch(
                    database, tournament, NewBatch(part.division, tables, _TABLE_GAMES // seats)
                )
                batch.finished = True
                records = _draw(rng, strengths, part.division, part.division.fixtures(tournament.seed, batch))
                if tournament.games > games - playable:
                    records = _with_moves(records, part.division)
                stored_games.add_games(database, tournament, records)
                part.add(records, {})
            for part in parts:
                for number in range(len(names)):
                    part.enter(number, 0.001, 1)
        for part in parts:
            part.rate()
        with database.transaction():
            LadderState.of(database, tournament, parts).store(database, tournament)


def _draw(rng, strengths, division, fixtures):
    seated = [fixtures.with_id(id) for id in fixtures.ids]
    scores = strengths[[at.seats for at in seated]] + rng.gumbel(size=(len(seated), division.players))
    places = map(tuple, ((-scores).argsort(axis=1).argsort(axis=1) + 1).tolist())
    return [GameRecord(at, 1, b"", [], [], each, each) for at, each in zip(seated, places, strict=True)]


def _with_moves(records, division):
    players = [Trusted(house_bot("greedy"))] * division.players
    game, options = GAMES[division.game], Options(division.options)
    return [
        play(game, options, record.fixture, root_key(str(record.fixture.id)), players) for record in records
    ]


def refresh_seconds(db):
    """CPU time to choose a batch and rate its division anew, to store the standings, and to start."""
    with writing(db) as database:
        began = time.process_time()
        tournament = ladder_in(database)
        parts = load_divisions(database, tournament)
        start = time.process_time() - began
        each, shown = [], []
        rng, flat = np.random.default_rng(2), np.zeros(len(tournament.entrants))
        for part in parts * (6 // len(parts)):
            began = time.process_time()
            match = Matching([part], precision=1).quick()
            choosing = time.process_time() - began
            with database.transaction():
                batch = add_batch(database, tournament, match.batch._replace(deals=12))
                part.add(_draw(rng, flat, part.division, part.division.fixtures("seed", batch)), {})
            began = time.process_time()
            part.rate()
            each.append(choosing + time.process_time() - began)
        for _ in range(2):
            began = time.process_time()
            with database.transaction():
                LadderState.of(database, tournament, parts).store(database, tournament)
            shown.append(time.process_time() - began)
        return median(each), min(shown), start


def scale(folder):
    print("| Divisions | Games | Choose and refresh | Store the standings | Start |")
    for label, flags in (("6", {}), ("1", {"game": "steal-the-pile", "players": 4})):
        for games in (100_000, 1_000_000):
            db = Path(folder, f"{label}-{games}.db")
            if not db.exists():
                fabricate(db, games=games, **flags)
            cells = " | ".join(f"{seconds:.2f} s" for seconds in refresh_seconds(db))
            print(f"| {label} | {games:,} | {cells} |", flush=True)


def drawn_rest(db, players, newcomers=(0, 200, -200)):
    """The games that bring 30 bots and the landmarks to rest, and then each new version, of these Elo.

    The ladder's own code chooses the batches and rates them. Only the results are drawn.
    """
    rng = np.random.default_rng(players)
    strengths = np.array([*rng.normal(0, 100, 33), *newcomers]) / ELO_PER_STRENGTH
    with writing(db, create=True) as database:
        tournament = ladder_in(database, game="steal-the-pile", players=players)
        (part,) = load_divisions(database, tournament)
        matching, division = Matching([part], Climbing().precision), part.division

        def enter_and_rest(names):
            before = tournament.games
            for name in names:
                for entrant in tournament.entrants:
                    entrant.retired |= entrant.name == name
                number = len(tournament.entrants)
                tournament.entrants.append(Entrant(number=number, name=name, games=[division.game]))
                part.enter(number, 0.001, 1)
            part.look_at_field()
            while match := matching.placing(slow=False) or matching.quick():
                batch = add_batch(database, tournament, match.batch)
                part.add(_draw(rng, strengths, division, division.fixtures("seed", batch)), {})
                part.rate()
            assert not part.provisional()
            return tournament.games - before

        with database.transaction():
            field = enter_and_rest([*LANDMARKS, *map(str, range(30))])
            return field, [enter_and_rest([str(number)]) for number in range(len(newcomers))]


def drawn(folder):
    for players in (2, 3, 4):
        field, versions = drawn_rest(Path(folder, f"drawn-{players}.db"), players)
        costs = ", ".join(f"{games / field:.1%}" for games in versions)
        print(f"{players} seats: {field:,} games to rest; new versions cost {costs}", flush=True)


def rest(folder, **flags):
    """Each bot plays as `greedy`, but for a share of random moves."""
    source = house_entry("greedy").source.files["bot.py"].decode()

    def write(name, slips):
        choice = f"random.choice(view.legal) if random.random() < {slips} else careful(view)"
        text = f"{source}\nimport random\ncareful = choose\ndef choose(view):\n    return {choice}\n"
        Path(f"bots/{name}.py").write_text(text)

    def run(label, before):
        began = time.perf_counter()
        standings = arena.run_ladder(**flags)
        rows = [row for division in standings["divisions"] for row in division["rows"]]
        games = standings["games_played"] - before
        print(
            f"{label}: {games:,} games{f' ({games / before:.1%})' if before else ''}"
            f" in {time.perf_counter() - began:.0f} s,"
            f" {sum(row['provisional'] for row in rows)} of {len(rows)}"
            f" ratings provisional, {Path('results/arena.db').stat().st_size / 1e6:.1f} MB",
            flush=True,
        )
        return standings["games_played"]

    with chdir(folder):
        Path("bots").mkdir()
        for number in range(30):
            write(f"bot-{number:02}", number / 50)
        field = run("30 bots to rest", 0)
        run("A second run", field)
        write("bot-20", 0.15)
        run("One new version", field)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("scale", "drawn", "rest"))
    parser.add_argument("--keep", metavar="DIR", help="work in this folder, and use its databases again")
    parser.add_argument("--game")
    parser.add_argument("--players")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.part == "scale":
            scale(arguments.keep or scratch)
        elif arguments.part == "drawn":
            drawn(scratch)
        else:
            rest(arguments.keep or scratch, game=arguments.game, players=arguments.players)
