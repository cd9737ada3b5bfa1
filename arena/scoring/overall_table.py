"""The table across divisions, which is ranked by the mean of each bot's ratings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import log1p
from typing import NamedTuple

import numpy as np

from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING, PRIOR_ELO, PRIOR_PRECISION
from arena.scoring.comparisons import Floats, Ints, shared_ranks
from arena.scoring.division import DivisionScore
from arena.scoring.estimate import DECIMALS, ENDLESS, Estimate, in_blocks

Divisions = Sequence[tuple[str, DivisionScore]]  # each with its card game

_LEAST_COMPARISONS = 100  # that a benched bot counts as having lost
_FIELD_SAMPLE = 256  # bots that stand for a larger field, in the error of a bot's lead over it


@dataclass(frozen=True)
class OverallRow:
    bot: int
    rank: int
    points: float
    low: float
    high: float
    close_to: Sequence[int]
    rating: float | None = None  # None, like its interval, in a table that points rank.
    rating_low: float | None = None
    rating_high: float | None = None
    benched: bool = False  # In some division, so that its rating is partly a penalty.


@dataclass(frozen=True)
class OverallTable:
    game: str | None  # None for a table across all the card games.
    rows: tuple[OverallRow, ...]


class Scope(NamedTuple):
    """What one overall table covers."""

    game: str | None
    divisions: Divisions
    bots: list[int]  # Those that entered them all.


def scopes(divisions: Divisions) -> list[Scope]:
    """One table of the bots that entered every division or, if fewer than two did, one for each card game."""
    contested = [(game, score) for game, score in divisions if len(score.rows) > 1]

    def scope(game: str | None) -> Scope:
        counted = [division for division in contested if game in (None, division[0])]
        entries = Counter(row.bot for _, score in counted for row in score.rows)
        return Scope(game, counted, sorted(bot for bot, count in entries.items() if count == len(counted)))

    whole = scope(None)
    found = [whole] if len(whole.bots) > 1 else map(scope, dict.fromkeys(game for game, _ in contested))
    return [each for each in found if len(each.bots) > 1]


def division_weights(games: Sequence[str]) -> list[Fraction]:
    """Weigh the divisions of these card games: each card game alike, and within it each division."""
    per_game = Counter(games)
    return [Fraction(1, len(per_game) * per_game[game]) for game in games]


def overall(divisions: Divisions) -> list[OverallTable]:
    """Make the table of each scope. A bot is listed once it has a rank in some division."""
    tables = []
    for scope in scopes(divisions):
        rows = [row for _, score in scope.divisions for row in score.rows]
        benched = {row.bot for row in rows if row.benched}
        ranked = benched | {row.bot for row in rows if row.rating is not None}
        if bots := [bot for bot in scope.bots if bot in ranked]:
            tables.append(OverallTable(scope.game, _rows(mean_rating(scope.divisions, bots), benched)))
    return tables


def mean_rating(divisions: Divisions, bots: Sequence[int]) -> Estimate:
    """Average the bots' ratings. Divisions share no deal, so their variances add up."""
    weights = np.array(division_weights([game for game, _ in divisions]), float)
    parts = [_completed(score, bots) for _, score in divisions]
    variances = weights[:, None] ** 2 * np.array([part.variances for part in parts])
    total = variances.sum(axis=0)
    # The Welch-Satterthwaite equation.
    spread = (variances**2 / np.array([part.freedom for part in parts])).sum(axis=0)
    freedom = np.divide(total**2, spread, out=parts[0].freedom.copy(), where=spread > 0)

    def gap_variances(rows: Ints, columns: Ints) -> Floats:
        summed = np.zeros((len(rows), len(columns)))
        for weight, part in zip(weights, parts, strict=True):
            summed += weight**2 * part.gap_variances(rows, columns)
        return summed

    return Estimate(bots, weights @ np.array([part.ratings for part in parts]), total, freedom, gap_variances)


def _completed(score: DivisionScore, bots: Sequence[int]) -> Estimate:
    """A division's estimate for those bots, whether or not it rates them.

    One that has yet to play there is as the prior has it. One that is benched is put further below the
    weakest rated bot than losing every game would have put it, so that being benched never helps.
    """
    known = score.estimate or Estimate(
        [-1], np.array([MEAN_RATING]), np.zeros(1), np.full(1, float(ENDLESS)), lambda *_: np.zeros((1, 1))
    )
    indexes = {bot: index for index, bot in enumerate(known.bots)}
    out = {row.bot for row in score.rows if row.benched}
    benched = np.array([bot in out for bot in bots])
    unplayed = ~benched & np.array([bot not in indexes for bot in bots])
    weakest = int(known.order[-1])
    at = np.array([indexes.get(bot, weakest) for bot in bots])
    penalty = ELO_PER_STRENGTH * log1p(max(known.comparisons, _LEAST_COMPARISONS) / PRIOR_PRECISION)
    variances = np.where(unplayed, PRIOR_ELO**2, known.variances[at])

    def gap_variances(rows: Ints, columns: Ints) -> Floats:
        found = known.gap_variances(at[rows], at[columns])
        if not unplayed.any():
            return found
        unrelated = (variances[rows, None] + variances[columns]) * (rows[:, None] != columns)
        return np.where(unplayed[rows, None] | unplayed[columns], unrelated, found)

    ratings = np.where(unplayed, MEAN_RATING, known.ratings[at] - penalty * benched)
    return Estimate(bots, ratings, variances, np.where(unplayed, ENDLESS, known.freedom[at]), gap_variances)


def _rows(estimate: Estimate, benched: set[int]) -> tuple[OverallRow, ...]:
    rated = estimate.rated()
    ranks = shared_ranks({bot: each.rating for bot, each in rated.items()})
    ratings, reach = estimate.ratings.round(DECIMALS), _margins_against_field(estimate)
    shares = np.column_stack([_shares(ratings, shift) for shift in (0 * reach, -reach, reach)])
    return tuple(
        OverallRow(
            bot, ranks[bot], points, low, high, it.close_to, it.rating, it.low, it.high, bot in benched
        )
        for (bot, it), (points, low, high) in zip(rated.items(), shares[estimate.order].tolist(), strict=True)
    )


def _shares(ratings: Floats, shifts: Floats) -> Floats:
    """How often each bot should finish ahead of the others, if its own rating is shifted that far."""
    if len(ratings) == 1:
        return np.full(1, 0.5)
    odds, shifted = (np.exp((each - MEAN_RATING) / ELO_PER_STRENGTH) for each in (ratings, ratings + shifts))
    totals = np.concatenate(
        [(shifted[rows, None] / (shifted[rows, None] + odds)).sum(axis=1) for rows in in_blocks(len(odds))]
    )
    shares: Floats = ((totals - shifted / (shifted + odds)) / (len(odds) - 1)).round(12).clip(0, 1)
    return shares


def _margins_against_field(estimate: Estimate) -> Floats:
    """Half the width of the 95% interval of each bot's gap to the mean of the others."""
    everyone = np.arange(len(estimate.bots))
    field = estimate.order[:: -(-len(everyone) // _FIELD_SAMPLE)]
    inside = np.isin(everyone, field)
    sums, others = estimate.gap_variances(everyone, field).sum(axis=1), np.maximum(len(field) - inside, 1)
    variances = sums / others - (sums[field].sum() - 2 * sums * inside) / (2 * others**2)
    # On a ladder the last bits depend on where the fit started, and must not look like news.
    margins: Floats = (estimate.criticals * np.sqrt(np.maximum(variances, 0))).round(2)
    return margins
