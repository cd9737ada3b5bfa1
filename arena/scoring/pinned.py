"""A ladder's ratings, which are measured from one bot's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np

from arena.scoring.beliefs import Beliefs, gap_variances
from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING
from arena.scoring.division import Row
from arena.scoring.pairs import Form
from arena.scoring.ranks import shared_ranks
from arena.scoring.ratings import quasi_variances
from arena.scoring.student import NORMAL_95
from arena.scoring.tally import Floats


@dataclass(frozen=True)
class Pinned:
    """The bot at index `anchor` has a rating of 1500 exactly. An interval is that of the gap to it."""

    beliefs: Beliefs
    anchor: int

    @cached_property
    def ratings(self) -> Floats:
        return MEAN_RATING + ELO_PER_STRENGTH * (
            self.beliefs.strengths - float(self.beliefs.strengths[self.anchor])
        )

    @cached_property
    def margins(self) -> Floats:
        """Half the width of each 95% interval, in Elo."""
        return self.margins_given(self.beliefs.covariance)

    def margins_given(self, covariance: Floats) -> Floats:
        margins: Floats = NORMAL_95 * ELO_PER_STRENGTH * np.sqrt(gap_variances(covariance)[self.anchor])
        return margins

    def rows(self, forms: Mapping[int, Form]) -> dict[int, Row]:
        """By bot, for those that have been compared with another, best first."""
        rated = np.flatnonzero(self.beliefs.comparisons)
        if not len(rated):
            return {}
        rated = rated[np.argsort(-self.ratings[rated].round(2), kind="stable")]
        bots, among = np.array(self.beliefs.bots)[rated], np.ix_(rated, rated)
        errors = self.beliefs.gap_errors[among]
        close = (np.abs(self.beliefs.gaps[among]) <= NORMAL_95 * errors) & ~np.eye(len(rated), dtype=bool)
        ratings, margins = self.ratings[rated], self.margins[rated]
        noises = ELO_PER_STRENGTH * np.sqrt(quasi_variances(errors**2))
        # Rounding hides the last bits, which depend on where the fit started.
        figures = np.column_stack([ratings, ratings - margins, ratings + margins, noises]).round(2).tolist()
        ranks = shared_ranks({bot: each[0] for bot, each in zip(bots.tolist(), figures, strict=True)})
        return {
            bot: _row(bot, ranks[bot], forms[bot], each, tuple(bots[near].tolist()))
            for bot, each, near in zip(bots.tolist(), figures, close, strict=True)
        }


def ranked_rows(
    pinned: Pinned | None, bots: Sequence[int], forms: Mapping[int, Form], benched: Collection[int]
) -> tuple[Row, ...]:
    """The rated first, then those that have yet to play, and last the benched."""
    rated = pinned.rows(forms) if pinned else {}
    others = {bot: -inf if bot in benched else 0.0 for bot in bots if bot not in rated}
    ranks = shared_ranks(others)
    return (
        *rated.values(),
        *(
            _row(bot, len(rated) + ranks[bot], forms.get(bot, Form()), [None] * 4, (), bot in benched)
            for bot in sorted(others, key=ranks.__getitem__)
        ),
    )


def _row(
    bot: int,
    rank: int,
    form: Form,
    figures: Sequence[float | None],
    close_to: tuple[int, ...],
    benched: bool = False,
) -> Row:
    rating, low, high, noise = figures
    return Row(
        bot=bot,
        rank=rank,
        points=form.shares / max(form.games, 1),
        rating=rating,
        low=low,
        high=high,
        games=form.games,
        deals=form.deals,
        wins=form.wins,
        faults=form.faults,
        benched=benched,
        buchholz=None,
        close_to=close_to,
        noise=noise,
    )
