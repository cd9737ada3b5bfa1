"""The time, memory and disk that `arena publish` takes for 100 bots and over 100,000 games.

python -m benchmarks.publish [--folder DIR]

Playing the tournament takes a minute or two. With --folder it is kept there, and used again next time.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from arena.engine.registry import GAMES
from arena.engine.values import Options
from arena.formats.planning import Draft, Request, empty_tournament, entrant_of
from arena.formats.round_robin import RoundRobin
from arena.referee import game as referee
from arena.referee.game import Trusted
from arena.referee.trial import TrialResult
from arena.sandbox.output import Output
from arena.settings.groups import Schedule
from arena.sources.find import FoundBots
from arena.sources.house import house_bot, house_entry
from arena.store.database import writing
from arena.store.games import add_games
from arena.store.tournaments import add_tournament
from benchmarks.cost import cost_of

ARENA = [sys.executable, "-m", "arena"]
BOTS, DEALS = 100, 3


def careless(slips: float) -> Trusted:
    """`greedy`, but that fraction of its moves is random."""
    greedy = house_bot("greedy")
    return Trusted(lambda view: random.choice(view.legal) if random.random() < slips else greedy(view))


def play(db: Path) -> None:
    """A real round robin, played in this process because 100 sandboxed bots would take far longer."""
    random.seed(0)
    found = FoundBots([replace(house_entry("greedy"), name=f"bot-{number}") for number in range(BOTS)])
    players = [careless(number / BOTS) for number in range(BOTS)]
    tried = [TrialResult(Output(), games=tuple(GAMES))] * BOTS

    def try_out(found, settings):
        tournament = empty_tournament(settings, RoundRobin.name)
        tournament.entrants = [
            entrant_of(n, entry, tried[n], settings) for n, entry in enumerate(found.entries)
        ]
        return Draft(tournament, settings, {}, tried)

    tournament = RoundRobin.plan(Request(Schedule(deals=DEALS, seed=0)), found, try_out, print).tournament
    with writing(db, create=True) as database, database.transaction():
        add_tournament(database, tournament, [found.entries[0].source])
        for division in tournament.divisions:
            game, options = GAMES[division.game], Options(division.options)
            fixtures = division.fixtures(tournament.seed, division.batches[0])
            for at in map(fixtures.with_id, fixtures.ids):
                key, seated = fixtures.deal_key(at.table, at.deal), [players[bot] for bot in at.seats]
                add_games(database, tournament, [referee.play(game, options, at, key, seated)])
        tournament.finished_at = datetime.now(UTC)


def publish(folder: Path, site: str, label: str) -> None:
    cost = cost_of(*ARENA, "publish", "--site", site, folder=folder)
    times = f"{cost.seconds:5.1f} s wall, {cost.cpu_seconds:5.1f} s CPU"
    print(f"{label:<24} {times}, {cost.peak_bytes / 1e6:4.0f} MB of memory")


def contents(site: Path) -> dict[Path, bytes]:
    files = (path for path in site.rglob("*") if path.is_file())
    return {path.relative_to(site): sha256(path.read_bytes()).digest() for path in files}


def measure(folder: Path) -> None:
    if not (db := folder / "results" / "arena.db").exists():
        play(db)
    subprocess.run([*ARENA, "list"], cwd=folder, check=True)
    for site in ("first", "second"):
        shutil.rmtree(folder / site, ignore_errors=True)
        publish(folder, site, "Into an empty folder")
    publish(folder, "second", "Again, nothing changed")
    files = contents(folder / "first")
    size = sum((folder / "first" / path).stat().st_size for path in files)
    print(f"{len(files):,} files, {size / 1e6:.1f} MB")
    print(f"The same bytes each time: {'yes' if files == contents(folder / 'second') else 'NO'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--folder", type=Path)
    os.environ.pop("ARENA_DB", None)
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args().folder or Path(scratch))
