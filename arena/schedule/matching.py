"""Swiss pairing at two seats, by minimum-weight matching. A bot is its position in the standings."""

from collections.abc import Sequence
from itertools import combinations

# Matching takes cubic time, so a large field is matched a block at a time.
_BLOCK = 64
_BYE = -1

# One weight holds every aim, each outweighing all that follow it. Integers keep the matching exact.
_REMATCH, _MEETING, _HIGHER_BYE, _POINTS_GAP, _RANK_GAP = (1 << bits for bits in (160, 128, 96, 48, 0))

Pairs = list[list[int]]


def pair(
    levels: Sequence[float], met: Sequence[Sequence[int]], due_a_bye: Sequence[int]
) -> tuple[Pairs, int | None]:
    """The pairs, and the bye: the lowest bot due one, unless another's bye would save a rematch."""
    everyone = range(len(levels))
    bye = max(due_a_bye, default=None)
    pairs = _match_in_blocks([bot for bot in everyone if bot != bye], levels, met)
    if len(due_a_bye) > 1 and _has_rematch(pairs, met):
        pairs = _match(everyone, levels, met, due_a_bye)
        bye = next(other for one, other in pairs if one == _BYE)
        pairs.remove([_BYE, bye])
    return pairs, bye


def _match_in_blocks(bots: list[int], levels: Sequence[float], met: Sequence[Sequence[int]]) -> Pairs:
    """A block with a rematch takes in its neighbour, so one stands only if the whole field forces it."""
    waiting = [bots[start : start + _BLOCK] for start in range(0, len(bots), _BLOCK)]
    done: list[tuple[list[int], Pairs]] = []
    while waiting:
        block = waiting.pop(0)
        pairs = [block[start : start + 2] for start in range(0, len(block), 2)]
        if _has_rematch(pairs, met):
            pairs = _match(block, levels, met)
        if not _has_rematch(pairs, met) or len(block) == len(bots):
            done.append((block, pairs))
        elif waiting:
            waiting[0] = block + waiting[0]
        else:
            waiting.append(done.pop()[0] + block)
    return [matched for _, pairs in done for matched in pairs]


def _match(
    bots: Sequence[int], levels: Sequence[float], met: Sequence[Sequence[int]], due_a_bye: Sequence[int] = ()
) -> Pairs:
    import networkx  # Slow to import, and no other schedule needs it.

    graph = networkx.Graph()
    for one, other in combinations(bots, 2):
        weight = (
            _REMATCH * (met[one][other] > 0)
            + _MEETING * met[one][other]
            + _POINTS_GAP * round(100 * (levels[one] - levels[other])) ** 2
            + _RANK_GAP * (one - other) ** 2
        )
        graph.add_edge(one, other, weight=weight)
    for bot in due_a_bye:
        graph.add_edge(_BYE, bot, weight=_HIGHER_BYE * (len(levels) - bot))
    return [sorted(edge) for edge in networkx.min_weight_matching(graph)]


def _has_rematch(pairs: Pairs, met: Sequence[Sequence[int]]) -> bool:
    return any(met[one][other] for one, other in pairs)
