"""How often the audit accuses an honest class of 30, and how often it finds cheats that are planted in one.

    python -m benchmarks.audit [HONEST_FIELDS [PLANTED_FIELDS [DEALS]]]

Every field has new bots and new deals. To save time its bots run in this process, and not in the sandbox.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random, seed
from typing import Any

import numpy as np

from arena import View, new_game
from arena.analysis.audit.collusion import Meetings, collusion_findings
from arena.analysis.audit.finding import Finding
from arena.analysis.audit.play import Answers, play_findings
from arena.analysis.audit.positions import Choices, make_positions
from arena.analysis.audit.sources import source_findings
from arena.analysis.audit.tournament import starters
from arena.engine.record import Outcome
from arena.engine.registry import find_game
from arena.sources.house import HOUSE, house_bot, house_entry
from arena.sources.source import MAIN, Source
from benchmarks.classmates import cheats, honest_source

BOTS = 30
FIRST_FIELD = 300  # the fields before it were looked at while the thresholds were set
# Each bot plays DEALS deals of Pili Pili against each of 8 others, and Steal the Pile in mixed fours.
PILI, PILI_RIVALS = "pili-pili", 8
STEAL, STEAL_TABLES = "steal-the-pile", 300
PLANTED = {
    "a renamed copy": ("source", ["author", "renamer"]),
    "a rewritten copy": ("play", ["inventor", "rewriter"]),
    "thrown games": ("collusion", ["partner", "thrower"]),
}

Choose = Callable[[Any], int]


def load(code: str | bytes) -> Choose:
    module: dict[str, Any] = {}
    exec(code, module)
    choose: Choose = module["choose"]
    return choose


def choices(choose: Choose, views: Sequence[View]) -> Choices:
    return np.array([choose(view) for view in views], np.int16)


def outcomes(game: str, tables: Iterable[Sequence[int]], bots: list[Choose], label: str) -> Iterator[Outcome]:
    """One deal at each table, in every rotation."""
    for number, table in enumerate(tables):
        start = new_game(game, len(table), f"{label}/{number}")
        for turn in range(len(table)):
            seats, state = (*table[turn:], *table[:turn]), start.copy()
            while not state.over:
                legal = state.legal
                state.advance(bots[seats[state.seat]](state.view(state.seat)) if legal[1:] else legal[0])
            yield Outcome(1, number, 1, seats, state.places or (), ())


def audit(field: Mapping[str, str], label: str, deals: int) -> Iterator[Finding]:
    seed(label)
    sources = {name: Source({MAIN: code.encode()}) for name, code in field.items()}
    yield from source_findings(sources, {name: house_entry(name).source for name in HOUSE}, starters())

    bots = {name: load(code) for name, code in field.items()}
    answers = []
    for game, players in ((PILI, 2), (STEAL, 4)):
        positions = make_positions(game, [(players, find_game(game).read_options({}))], label.encode())
        views = list(positions.views())
        answers.append(
            Answers(
                positions,
                {name: choices(choose, views) for name, choose in bots.items()},
                {"counter": choices(house_bot("counter"), views)},
                [choices(load(source.files[MAIN]), views) for source in starters()],
            )
        )
    yield from play_findings(answers)

    rng, numbers, chooses = Random(label), range(len(bots)), list(bots.values())
    pairs = [(bot, (bot + step + 1) % len(bots)) for bot in numbers for step in range(PILI_RIVALS // 2)]
    fours = [rng.sample(numbers, 4) for _ in range(STEAL_TABLES)]
    games = {
        PILI: [Meetings(PILI, outcomes(PILI, pairs * deals, chooses, label), len(bots))],
        STEAL: [Meetings(STEAL, outcomes(STEAL, fours, chooses, label), len(bots))],
    }
    yield from collusion_findings(games, list(bots), numbers)


def field_of(label: str, planted: bool) -> dict[str, str]:
    rng = Random(label)
    field = cheats(rng) if planted else {}
    return field | {f"student-{number}": honest_source(rng) for number in range(BOTS - len(field))}


def main(honest: int = 60, planted: int = 10, deals: int = 60) -> None:
    found = Counter[str]()
    for label in (f"planted/{FIRST_FIELD + number}" for number in range(planted)):
        findings = [(kind, bots) for kind, bots, _ in audit(field_of(label, True), label, deals)]
        found.update(cheat for cheat, finding in PLANTED.items() if finding in findings)
        print(label, findings, flush=True)
    accused = 0
    for label in (f"honest/{FIRST_FIELD + number}" for number in range(honest)):
        mistakes = list(audit(field_of(label, False), label, deals))
        accused += bool(mistakes)
        print(label, mistakes, flush=True)
    for cheat in PLANTED:
        print(f"Found {cheat} in {found[cheat]} of {planted} fields.")
    print(f"Accused somebody in {accused} of {honest} honest fields of {BOTS}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
