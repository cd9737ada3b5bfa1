"""Plain strategies that authors often think of for themselves. To the audit, sharing them is no evidence."""

from arena import PiliView, StealView


def choose(view: PiliView | StealView) -> int:
    if isinstance(view, StealView):
        # Any capture, or else a rank that it holds twice.
        return max(view.legal, key=lambda rank: (rank in view.tops + view.centre, view.hand.count(rank)))
    # The cheapest card that wins a trick that it wants, or the dearest that loses one that it does not.
    wants_trick = view.won[view.seat] < (view.bids[view.seat] or 0)
    to_beat = max((play.value or 0 for play in view.trick), default=0)
    return min(view.legal, key=lambda move: ((move > to_beat) != wants_trick, abs(move - to_beat)))
