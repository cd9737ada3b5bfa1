"""Adding up what decisions cost: by phase, by Mission and by habit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from math import hypot, sqrt
from typing import Any, NamedTuple

from arena.analysis.review.decisions import Decision, Weighed
from arena.analysis.review.playouts import STYLES
from arena.engine.coach import Habit
from arena.scoring.student import NORMAL_95, t_95

_STANDS_OUT = 3.0  # standard errors; with 21 Missions to choose from, 2 would name one by chance
_LEAST_GAP = 0.5  # in score a round; some Missions are a little harder for any bot
_LEAST_SPREAD = 0.5  # in score, over all the deals: games that happen to agree must not look certain
# A good bot errs too, and seldom evenly. So a habit must be common, and far commoner than its opposite.
_LEAST_RATIO = 3

_Counts = Callable[[Decision], bool]


class _Estimate(NamedTuple):
    mean: float
    error: float
    deals: int

    def margin(self, error: float) -> float:
        """How far from chance a finding must be. Student's t widens that when there are few deals."""
        return _STANDS_OUT * t_95(max(self.deals - 1, 1)) / NORMAL_95 * error


def cost_row(weighed: Sequence[Weighed], counts: _Counts = lambda decision: True) -> dict[str, Any]:
    """What the decisions that count cost in a game.

    Its interval spans those of all the styles of playing on. With only one deal there is none.
    """

    def in_style(style: int) -> _Estimate:
        return _ratio(weighed, lambda decision: counts(decision) * decision.gain.means[style])

    styles = [in_style(style) for style in STYLES]
    deals = styles[0].deals
    reach = t_95(max(deals - 1, 1))
    return {
        "decisions": sum(counts(one) and not one.forced for each in weighed for one in each.decisions),
        "cost": sum(each.mean for each in styles) / len(styles),
        "low": min(each.mean - reach * each.error for each in styles) if deals > 1 else None,
        "high": max(each.mean + reach * each.error for each in styles) if deals > 1 else None,
    }


def phase_row(weighed: Sequence[Weighed], phase: str) -> dict[str, Any]:
    return {"phase": phase, **cost_row(weighed, lambda decision: decision.phase == phase)}


def mission_row(weighed: Sequence[Weighed], topic: str) -> dict[str, Any]:
    """What a Mission costs. Some come up more often, so they are compared by their cost for a round."""

    def under(decision: Decision) -> bool:
        return decision.topic == topic

    def per_round(counts: _Counts) -> _Estimate:
        return _ratio(weighed, lambda one: counts(one) * one.gain.mean, lambda each: _rounds(each, counts))

    own, usual = per_round(under), per_round(lambda decision: not under(decision))
    margin = max(own.margin(hypot(own.error, usual.error)), _LEAST_GAP)
    return {
        "effect": topic,
        **cost_row(weighed, under),
        "rounds": sum(_rounds(each, under) for each in weighed),
        "per_round": own.mean,
        "elsewhere": usual.mean,
        "stands_out": min(own.deals, usual.deals) > 2 and own.mean - usual.mean > margin,
    }


def habit_row(weighed: Sequence[Weighed], habit: Habit) -> dict[str, Any] | None:
    """What a habit costs, or None unless the bot clearly has it."""
    signs = Counter(one.habits.get(habit.name) for each in weighed for one in each.decisions)
    shown, opposite, chances = signs[1], signs[-1], signs.total() - signs[None]
    # It is the count that must be beyond chance, as a few large costs would drown out many small ones.
    net = _ratio(weighed, lambda decision: decision.habits.get(habit.name, 0))
    net_cost = _ratio(weighed, lambda decision: decision.habits.get(habit.name, 0) * decision.gain.mean)
    is_common = shown >= max(habit.least_rate * chances, _LEAST_RATIO * opposite)
    if not (is_common and net.mean > net.margin(net.error) and net_cost.mean > net_cost.error):
        return None
    row = cost_row(weighed, lambda decision: decision.habits.get(habit.name) == 1)
    return {"habit": habit.name, "words": habit.words, "chances": chances, "opposite": opposite, **row}


def _rounds(game: Weighed, counts: _Counts) -> int:
    return len({decision.round for decision in game.decisions if counts(decision)})


def _ratio(
    weighed: Sequence[Weighed],
    cost: Callable[[Decision], float],
    size: Callable[[Weighed], int] = lambda game: 1,
) -> _Estimate:
    """Cost over size, with its standard error when clustered by deal."""
    costs: dict[Hashable, float] = defaultdict(float)
    sizes = Counter[Hashable]()
    for each in weighed:
        if amount := size(each):
            costs[each.deal] += sum(cost(one) for one in each.decisions if one.better is not None)
            sizes[each.deal] += amount
    deals, total = len(sizes), sizes.total() or 1
    mean = sum(costs.values()) / total
    squares = sum((costs[deal] - mean * sizes[deal]) ** 2 for deal in sizes)
    return _Estimate(mean, max(sqrt(squares * deals / max(deals - 1, 1)), _LEAST_SPREAD) / total, deals)
