"""What a ladder costs.

python benchmarks/ladder.py scale   # refreshing the ratings of 200, 1,000 and 5,000 authors
python benchmarks/ladder.py errors  # the intervals of a large ladder, against the exact ones
python benchmarks/ladder.py drawn   # the games that 30 bots and a new version take, with drawn results
python benchmarks/ladder.py rest    # real games: 30 bots to rest, a second run, and one new version
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from itertools import combinations
from pathlib import Path
from statistics import mean

import numpy as np

import arena
from arena.engine.chance import root_key
from arena.engine.record import GameRecord
from arena.engine.registry import GAMES
from arena.engine.values import Options
from arena.formats.ladder.choosing import usual_games
from arena.formats.ladder.division import LANDMARKS, load_divisions
from arena.formats.ladder.matching import Matching
from arena.formats.ladder.setup import set_up
from arena.formats.ladder.standings import LadderState
from arena.referee.game import Trusted, play
from arena.scoring.board import MOST_EXACT
from arena.scoring.bradley_terry import ELO_PER_STRENGTH
from arena.scoring.fit import fit_ratings
from arena.scoring.sums import PairSums, Totals
from arena.settings.groups import Climbing, Machine, Rules
from arena.settings.play import settings_of
from arena.sources.house import house_bot, house_entry
from arena.store import games as stored_games
from arena.store.batches import NewBatch, add_batch
from arena.store.database import writing
from arena.store.tables import Entrant
from arena.store.tallies import add_pairs, put_totals

_TABLE_GAMES, _BATCH_TABLES = 24, 8
_ANCHOR = LANDMARKS.index("greedy")
_NEWCOMERS = 20  # the latest versions, which have had only their placing games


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
        names = _add_entrants(database, tournament, authors, versions)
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
                records = draw_games(
                    rng, strengths, part.division, part.division.fixtures(tournament.seed, batch)
                )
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


def _add_entrants(database, tournament, authors, versions):
    played, source = list({each.game: 0 for each in tournament.divisions}), house_entry("greedy").source
    names = [*LANDMARKS, *(f"author-{number % authors:03}" for number in range(versions))]
    with database.transaction():
        for number, name in enumerate(names):
            own = number - len(LANDMARKS)
            entrant = Entrant(number=number, name=name, sha256=source.sha256, main="bot.py", games=played)
            entrant.version, entrant.retired = max(own, 0) // authors + 1, 0 <= own < versions - authors
            tournament.entrants.append(entrant)
    return names


def drawn_pairs(authors, versions, seats, seed=0):
    """The `Pair`s of a ladder that has been played as ours is, drawn without their games.

    Each version is placed against `greedy` and rivals from all over the field of its day, and then sits at
    ten tables of near rivals. The class improves by 200 Elo, and one author in fifty is far from the rest.
    """
    rng, house = np.random.default_rng([seats, seed]), len(LANDMARKS)
    skills = rng.normal(0, 100, authors) + rng.choice([0, 500, -500], authors, p=[0.98, 0.01, 0.01])
    elo = np.resize(skills, versions) + rng.normal(0, 40, versions) + np.linspace(-50, 150, versions)
    strengths = np.array([-150, 0, 100, *elo]) / ELO_PER_STRENGTH
    placing, tables, games = -(-4 // (seats - 1)), [], []
    for bot in range(house, house + versions):
        first = max(house, bot - authors + 1)
        field = np.r_[:house, first:bot, bot + 1 : first + authors]
        count = placing + 10 * (bot < house + versions - _NEWCOMERS)
        # Each table takes the nearest of a few, or for placing any.
        few = field[rng.integers(len(field), size=(count, seats - 1, 8))]
        distances = np.abs(strengths[few] - strengths[bot])
        distances[:placing] = 0
        rivals = np.take_along_axis(few, distances.argmin(axis=2)[:, :, None], 2)[:, :, 0]
        rivals[0, 0] = _ANCHOR
        tables.append(np.column_stack([np.full(count, bot), rivals]))
        games.append(np.where(np.arange(count) < placing, 16, usual_games(30, seats) // 10))
    tables, games = np.sort(np.concatenate(tables)), np.concatenate(games).astype(int)
    columns = np.array(list(combinations(range(seats), 2))).T
    one, other, games = (
        tables[:, columns[0]].ravel(),
        tables[:, columns[1]].ravel(),
        games.repeat(len(columns[0])),
    )
    one, other, games = (each[one != other] for each in (one, other, games))
    chances = 1 / (1 + np.exp(strengths[other] - strengths[one]))
    scatter = (games - seats) * chances * (1 - chances) * (seats + 1) / 3 * rng.gamma(8, 0.1, len(games))
    keys, pair = np.unique(one << 32 | other, return_inverse=True)
    amounts = games, 2 * rng.binomial(games, chances), np.ones(len(games)), scatter
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF, *(np.bincount(pair, each) for each in amounts)])


def fabricate_sums(db, authors, versions):
    """Store a ladder of six divisions that has its running sums, but none of the games behind them."""
    with writing(db, create=True) as database:
        tournament = ladder_in(database)
        names = _add_entrants(database, tournament, authors, versions)
        drawn = {seats: drawn_pairs(authors, versions, seats) for seats in (2, 3, 4)}
        with database.transaction():
            for division in tournament.divisions:
                rows = drawn[division.players]
                add_pairs(database, division, (row.tolist() for row in rows))
                met = np.bincount(rows[:, :2].ravel().astype(int), rows[:, 2].repeat(2), len(names))
                for bot, games in enumerate((met // (division.players - 1)).astype(int).tolist()):
                    put_totals(database, division, bot, Totals(games // division.players, games), 0.001)


def draw_games(rng, strengths, division, fixtures):
    seated = [fixtures.with_id(id) for id in fixtures.ids]
    seats = [[-1 if bot is None else bot for bot in at.seats] for at in seated]
    scores = np.append(strengths, 0)[seats] + rng.gumbel(size=(len(seated), division.players))
    places = map(tuple, ((-scores).argsort(axis=1).argsort(axis=1) + 1).tolist())
    return [GameRecord(at, 1, b"", [], [], each, each) for at, each in zip(seated, places, strict=True)]


def _with_moves(records, division):
    players = [Trusted(house_bot("greedy"))] * division.players
    game, options = GAMES[division.game], Options(division.options)
    return [
        play(game, options, record.fixture, root_key(str(record.fixture.id)), players) for record in records
    ]


def refresh_seconds(db):
    """CPU time to choose a batch and rate its division anew, to store the standings, and to start.

    Also the process's peak memory in MB, and the number of pairs.
    """
    with writing(db) as database:
        began = time.process_time()
        tournament = ladder_in(database)
        parts = load_divisions(database, tournament)
        start = time.process_time() - began
        each, shown = [], []
        rng, flat = np.random.default_rng(2), np.zeros(len(tournament.entrants))
        for part in parts * (6 // len(parts)):
            began = time.process_time()
            match = Matching([part], Climbing().precision).quick()
            choosing = time.process_time() - began
            with database.transaction():
                batch = add_batch(database, tournament, match.batch._replace(deals=12))
                part.add(draw_games(rng, flat, part.division, part.division.fixtures("seed", batch)), {})
            began = time.process_time()
            part.rate()
            each.append(choosing + time.process_time() - began)
        for _ in range(2):
            began = time.process_time()
            with database.transaction():
                LadderState.of(database, tournament, parts).store(database, tournament)
            shown.append(time.process_time() - began)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        return mean(each), min(shown), start, peak, sum(len(part.board.pairs) for part in parts)


def scale(folder, sizes=((200, 2000), (1000, 30_000), (5000, 30_000))):
    def apart(function, *arguments):
        with ProcessPoolExecutor(1) as pool:  # so that each peak of memory is its own
            return pool.submit(function, *arguments).result()

    print("| Authors | Versions | Pairs | Choose and refresh | Store the standings | Start | Memory |")
    for authors, versions in sizes:
        db = Path(folder, f"{authors}-{versions}.db")
        if not db.exists():
            apart(fabricate_sums, db, authors, versions)
        *times, peak, pairs = apart(refresh_seconds, db)
        cells = " | ".join(f"{seconds:.2f} s" for seconds in times)
        print(f"| {authors:,} | {versions:,} | {pairs:,} | {cells} | {peak:.0f} MB |", flush=True)


def error_ratios(pairs, current, seats, most_exact=MOST_EXACT):
    """The ladder's standard errors over the exact ones: of each rating, and of each gap."""
    everyone, errors = np.arange(len(current)), []
    for limit in (most_exact, None):
        fit = fit_ratings(pairs, current, seats, most_exact=limit, anchor=_ANCHOR)
        errors.append(np.sqrt(fit.covariance.gap_variances(everyone, everyone)) + np.eye(len(current)))
    ratios = errors[0] / errors[1]
    return ratios[_ANCHOR], ratios


def errors():
    print("| Authors | Versions | Seats | Intervals | Gaps |")
    for authors, versions in ((30, 3000), (200, 3000), (1000, 3000), (2000, 3000)):
        for seats in (2, 4):
            current = [*range(len(LANDMARKS)), *(len(LANDMARKS) + np.arange(versions - authors, versions))]
            ratios = error_ratios(PairSums(drawn_pairs(authors, versions, seats)), current, seats)
            cells = " | ".join(f"{each.min() - 1:+.1%} to {each.max() - 1:+.1%}" for each in ratios)
            print(f"| {authors:,} | {versions:,} | {seats} | {cells} |", flush=True)


def drawn_rest(db, players, newcomers=(0, 200, -200), bots=30, seed=0):
    """The games that bring some bots and the landmarks to rest, and then each new version, of these Elo.

    The ladder's own code chooses the batches and rates them. Only the results are drawn. It also returns
    the ladder's division.
    """
    rng = np.random.default_rng([players, seed])
    elo = rng.normal(0, 100, len(LANDMARKS) + bots)
    strengths = np.array([*elo, *newcomers]) / ELO_PER_STRENGTH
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
                part.add(draw_games(rng, strengths, division, division.fixtures("seed", batch)), {})
                part.rate()
            assert "playing" not in part.provisional().values()
            return tournament.games - before

        with database.transaction():
            field = enter_and_rest([*LANDMARKS, *map(str, range(bots))])
            return field, [enter_and_rest([str(number % bots)]) for number in range(len(newcomers))], part


def drawn(folder, seeds=5):
    """The mean games of a new version, and in brackets the most. The second 600 meets the first."""
    newcomers = (0, 0, 0, 200, 300, 400, 600, 600, 1500, -300, -600, -5000, -5000)
    print(f"| Seats | 30 bots | {' | '.join(f'{elo:+}' for elo in newcomers)} |")
    for players in (2, 3, 4):
        runs = [
            drawn_rest(Path(folder, f"drawn-{players}-{seed}.db"), players, newcomers, seed=seed)
            for seed in range(seeds)
        ]
        games = np.array([[field, *versions] for field, versions, _ in runs])
        cells = " | ".join(f"{each.mean():,.0f} ({each.max():,})" for each in games.T)
        print(f"| {players} | {cells} |", flush=True)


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
    parser.add_argument("part", choices=("scale", "errors", "drawn", "rest"))
    parser.add_argument("--keep", metavar="DIR", help="work in this folder, and use its databases again")
    parser.add_argument("--game")
    parser.add_argument("--players")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.part == "scale":
            scale(arguments.keep or scratch)
        elif arguments.part == "errors":
            errors()
        elif arguments.part == "drawn":
            drawn(scratch)
        else:
            rest(arguments.keep or scratch, game=arguments.game, players=arguments.players)
