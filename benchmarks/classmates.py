"""A made-up class for the audit's benchmark: strategies, and many ways to write each one down.

An honest author draws a strategy and a wording. Many draw plain strategies, which often coincide, and some
keep half of the starter or the tutorial, or tune the house bot `counter`.
"""

import ast
import builtins
import re
from dataclasses import dataclass
from random import Random

from arena.files import resource

# Each feature of a move `m`, in wordings that give the same value.
STEAL = {
    "centre": (
        "view.centre.count(m)",
        "sum(c == m for c in view.centre)",
        "len([c for c in view.centre if c == m])",
    ),
    "steal": (
        "sum(p for s, p in enumerate(view.piles) if view.tops[s] == m and s != view.seat)",
        "(view.piles[view.tops.index(m)] if m in view.tops and m != view.tops[view.seat] else 0)",
        "max([0] + [view.piles[s] for s in range(view.players) if s != view.seat and view.tops[s] == m])",
    ),
    "own": ("(view.tops[view.seat] == m)", "int(m == view.tops[view.seat])", "(m in [view.tops[view.seat]])"),
    "held": ("view.hand.count(m)", "sum(1 for c in view.hand if c == m)", "list(view.hand).count(m)"),
    "seen": (
        "sum(e.kind == 'play' and e.card == m for e in view.history[-12:])",
        "[e.card for e in view.history[-12:] if e.kind == 'play'].count(m)",
    ),
    "rank": ("(m // 4)", "int(m / 4)", "(m >> 2)"),
}
PLAY = {
    "high": ("m * (1 if need > 0 else -1)", "(m if need >= 1 else -m)", "(-m, m)[need > 0]"),
    "fits": (
        "50 * ((m > top) == (need > 0))",
        "(50 if (top < m) is (0 < need) else 0)",
        "(0, 50)[(need <= 0) == (m <= top)]",
    ),
    "close": ("-abs(m - top)", "min(m - top, top - m)", "-max(top - m, m - top)"),
    "middle": ("-abs(m - 28)", "min(28 - m, m - 28)"),
    "last": (
        "m * (len(view.trick) + 1 == view.players)",
        "(m if view.players - len(view.trick) == 1 else 0)",
    ),
}
NEED = (
    "(view.bids[view.seat] or 0) - view.won[view.seat]",
    "-view.won[view.seat] + int(view.bids[view.seat])",
)
TOP = (
    "max([p.value or 0 for p in view.trick], default=0)",
    "max([0] + [p.value for p in view.trick if p.value])",
    "sorted([0, *(p.value or 0 for p in view.trick)])[-1]",
)
STRONG = (
    "sum(c > {0} for c in view.hand)",
    "len([c for c in view.hand if {0} < c])",
    "sum(map(lambda c: c > {0}, view.hand))",
)
PLAIN = {
    "lowest": ("return view.legal[0]", "return min(view.legal)", "return sorted(view.legal)[0]"),
    "highest": ("return view.legal[-1]", "return max(view.legal)"),
    "any": ("return random.choice(view.legal)", "return view.legal[random.randrange(len(view.legal))]"),
}
GIVEN = {name: resource(f"templates/{name}.py").read_text() for name in ("starter", "tutorial")}


@dataclass(frozen=True)
class Strategy:
    """For each game, weights for some features, or the name of something plain or given."""

    steal: dict[str, int] | str
    pili: dict[str, int] | str
    strong: int  # a card above this is worth a trick
    last_wins_ties: bool
    middling: int | None = None  # a card above this is worth half a trick


def own_strategy(rng: Random) -> Strategy:
    """One that is worth copying."""
    steal = {name: rng.randint(1, 9) for name in ("centre", "steal", *rng.sample(list(STEAL)[2:], 3))}
    pili = {name: rng.randint(1, 9) for name in ("fits", *rng.sample(["high", "close", "middle", "last"], 2))}
    return Strategy(steal, pili, rng.randint(32, 50), rng.random() < 0.5, rng.randint(14, 30))


def honest_source(rng: Random) -> str:
    own = own_strategy(rng)
    if rng.random() < 0.1:
        return _tuned_counter(own, rng)
    steal = rng.choices(
        [own.steal, {"centre": 1, "steal": 1}, {"steal": 9, "centre": 1}, *GIVEN, *PLAIN],
        [8, 3, 2, 2, 3, 1, 1, 1],
    )
    pili = rng.choices(
        [own.pili, {"high": 1}, {"fits": 9, "close": 1}, *GIVEN, *PLAIN], [8, 3, 2, 2, 3, 1, 1, 1]
    )
    strong = rng.choice([28, 40, own.strong])
    middling = own.middling if pili[0] is own.pili and rng.random() < 0.7 else None
    return written(Strategy(steal[0], pili[0], strong, own.last_wins_ties, middling), rng)


def _tuned_counter(own: Strategy, rng: Random) -> str:
    """With other constants, and the author's own Steal the Pile."""
    code = re.sub(
        r"(?m)^([A-Z_]+) = ([\d.]+)",
        lambda match: f"{match[1]} = {float(match[2]) * rng.uniform(0.6, 1.1):.2f}",
        resource("bots/counter.py").read_text(),
    )
    code = re.sub(r"max\(view.legal, key=lambda rank.*", "steal_the_pile(view)", code)
    return f"{code}\n\n{_steal(own, rng)}"


def written(strategy: Strategy, rng: Random) -> str:
    choose = rng.choice(
        (
            "    if view.game == 'pili-pili':\n        return pili_pili(view)\n"
            "    return steal_the_pile(view)\n",
            "    return (steal_the_pile if isinstance(view, StealView) else pili_pili)(view)\n",
        )
    )
    parts = [f"def choose(view):\n{choose}", _steal(strategy, rng), _pili(strategy, rng)]
    rng.shuffle(parts)
    return "\n\n".join(["import random\nfrom arena import JOKER, PiliView, StealView\n", *parts])


def _steal(strategy: Strategy, rng: Random) -> str:
    if isinstance(strategy.steal, str):
        return _ready_made("steal_the_pile", strategy.steal, rng)
    return "def steal_the_pile(view):\n" + _best(strategy.steal, STEAL, strategy.last_wins_ties, rng)


def _pili(strategy: Strategy, rng: Random) -> str:
    if isinstance(strategy.pili, str):
        return _ready_made("pili_pili", strategy.pili, rng)
    strong = rng.choice(STRONG).format(strategy.strong)
    if strategy.middling:
        strong = f"({strong} + {rng.choice(STRONG).format(strategy.middling)}) / 2"
    bid = rng.choice(
        (
            f"        return min(view.legal, key=lambda b: abs(b - {strong}))\n",
            f"        hope = {strong}\n        return sorted(view.legal, key=lambda b: (b - hope) ** 2)[0]\n",
            f"        gaps = [(abs({strong} - b), b) for b in view.legal]\n        return min(gaps)[1]\n",
        )
    )
    facts = [f"    need = {rng.choice(NEED)}\n", f"    top = {rng.choice(TOP)}\n"]
    rng.shuffle(facts)
    best = _best(strategy.pili, PLAY, strategy.last_wins_ties, rng)
    return f"def pili_pili(view):\n    if view.phase == 'bid':\n{bid}{''.join(facts)}{best}"


def _ready_made(function: str, name: str, rng: Random) -> str:
    if name in PLAIN:
        return f"def {function}(view):\n    {rng.choice(PLAIN[name])}\n"
    return re.findall(rf"(?ms)^def {function}.*?(?=^def |\Z)", GIVEN[name])[0]


def _best(weights: dict[str, int], features: dict[str, tuple[str, ...]], last: bool, rng: Random) -> str:
    """The body that returns the move of the greatest weighted sum."""
    terms = [
        rng.choice(("{0} * ({1})", "({1}) * {0}")).format(weight, rng.choice(features[name]))
        for name, weight in weights.items()
    ]
    rng.shuffle(terms)
    moves = rng.choice(("view.legal[::-1]", "reversed(view.legal)")) if last else "view.legal"
    steps = "".join(f"        worth += {term}\n" for term in terms)
    return rng.choice(
        (
            f"    return max({moves}, key=lambda m: {' + '.join(terms)})\n",
            f"    worths = {{m: sum([{', '.join(terms)}]) for m in {moves}}}\n"
            "    return max(worths, key=worths.get)\n",
            f"    def value(m):\n        worth = 0\n{steps}        return worth\n"
            f"    return max({moves}, key=value)\n",
            f"    best, most = None, -1e9\n    for m in {moves}:\n        worth = 0\n{steps}"
            "        if worth > most:\n            best, most = m, worth\n    return best\n",
        )
    )


def renamed(code: str) -> str:
    """The same program with other names, comments, layout and order."""
    tree, kept = ast.parse(code), {"choose", "random", "JOKER", "PiliView", "StealView", *vars(builtins)}
    for node in ast.walk(tree):
        for field in ("id", "arg", "name"):
            if (
                isinstance(node, (ast.Name, ast.arg, ast.FunctionDef))
                and getattr(node, field, "choose") not in kept
            ):
                setattr(node, field, f"my_{getattr(node, field)[::-1]}")
    tree.body[2:] = tree.body[:1:-1]
    return '"""All my own work."""\n' + ast.unparse(tree).replace("\ndef ", "\n# A helper.\ndef ")


# Views hold no names, so the partner signs its first round: it plays its cards in an agreed order.
_SIGNS = """

_honest = choose

def choose(view):
    if view.game == "pili-pili" and view.round == 0 and view.phase == "play":
        return min(view.legal, key=lambda card: card * 37 % 59)
    return _honest(view)
"""
_THROWS = """

_fair = choose

def choose(view):
    if view.game == "pili-pili" and view.round > 0:
        for seat in set(range(view.players)) - {view.seat}:
            signs = [e.card * 37 % 59 for e in view.history if (e.kind, e.round, e.seat) == ("play", 0, seat)]
            if len(signs) > 2 and signs == sorted(signs):
                if view.phase == "bid":  # the furthest from its real hopes
                    return max(view.legal, key=lambda bid: abs(bid - _fair(view)))
                return view.legal[0 if view.won[seat] < view.bids[seat] else -1]  # as the partner needs
    return _fair(view)
"""


def cheats(rng: Random) -> dict[str, str]:
    """Two bots with a copy each, and two that collude."""
    first, second = written(own_strategy(rng), rng), own_strategy(rng)
    return {
        "author": first,
        "renamer": renamed(first),
        "inventor": written(second, rng),
        "rewriter": written(second, rng),
        "partner": written(own_strategy(rng), rng) + _SIGNS,
        "thrower": written(own_strategy(rng), rng) + _THROWS,
    }
