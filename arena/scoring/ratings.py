"""A division's ratings and their uncertainty.

The fit treats every placing as independent, which those of one deal are not. So the uncertainty comes from
how much whole deals differed from what the fit expects (a sandwich estimate), and not from the model.
"""

from dataclasses import dataclass

import numpy as np

from arena.scoring import bradley_terry
from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING, PRIOR_PRECISION
from arena.scoring.student import NORMAL_95, t_95
from arena.scoring.tally import Floats, Ints, Tally, opponents

# Rounding hides the last bits, which depend on how the bots are numbered.
_DECIMALS = 3

# With hardly more deals than ratings, the correction for fitting would grow without limit.
_LARGEST_CORRECTION = 4


@dataclass(frozen=True)
class Rating:
    rating: float
    low: float
    high: float
    noise: float
    close_to: list[int]


def rate(tally: Tally, *, swiss: bool) -> dict[int, Rating]:
    """By index in the field, for each bot that has played and is not benched."""
    rated = np.flatnonzero((tally.in_fit & tally.games.any(axis=1))[:-1])
    if not len(rated):
        return {}
    among = np.ix_(rated, rated)
    ahead = tally.by_pair(tally.tables["halves"])[among] / 2
    strengths = np.zeros(tally.nobody + 1)
    strengths[rated] = bradley_terry.fit(ahead)

    compared = opponents(tally.in_fit[tally.tables["members"]]).any(axis=2)
    deals = tally.by_bot(tally.tables["deals"][:, None] * compared)[rated]
    scatter = _scatter(tally, strengths)[among] * _correction(tally, len(rated))
    firmness = bradley_terry.firmness(ahead, strengths[rated])
    scatter += _shortfall(scatter, (ahead + ahead.T).sum(axis=1), firmness, deals)
    covariance = _covariance(scatter, bradley_terry.information(firmness))

    ratings = MEAN_RATING + ELO_PER_STRENGTH * strengths[rated]
    if swiss:
        covariance *= _stretch(ratings - MEAN_RATING, covariance)
    reach = np.array([t_95(max(count - 1, 1)) for count in deals.tolist()])
    variances = covariance.diagonal()
    gap_variances = np.maximum(variances[:, None] + variances - 2 * covariance, 0)
    close = np.abs(ratings[:, None] - ratings) <= np.maximum.outer(reach, reach) * np.sqrt(gap_variances)
    np.fill_diagonal(close, False)
    margins = reach * np.sqrt(np.maximum(variances, 0))
    noises = reach / NORMAL_95 * np.sqrt(_quasi_variances(gap_variances))
    figures = np.column_stack([ratings, ratings - margins, ratings + margins, noises]).round(_DECIMALS)
    return {
        index: Rating(rating, low, high, noise, rated[near].tolist())
        for index, (rating, low, high, noise), near in zip(
            rated.tolist(), figures.tolist(), close, strict=True
        )
    }


def _scatter(tally: Tally, strengths: Floats) -> Floats:
    """Products of two bots' surprises, summed over deals. A surprise is a score less the one expected."""
    tables = tally.tables
    members = tables["members"]
    expected = (bradley_terry.chances(strengths[members]) * opponents(tally.in_fit[members])).sum(axis=2)
    mixed = tables["score_by_games"][:, :, None] / 2 * expected[:, None, :]
    squared = tables["games_squared"][:, None, None] * expected[:, :, None] * expected[:, None, :]
    return tally.by_pair(tables["score_by_score"] / 4 - mixed - mixed.transpose(0, 2, 1) + squared)


def _correction(tally: Tally, field: int) -> float:
    """Surprises look too small beside ratings fitted to them. At a single table, this is n / (n - 1)."""
    sizes = tally.in_fit[tally.tables["members"]].sum(axis=1)
    observed = max(int(tally.tables["deals"] @ np.maximum(sizes - 1, 0)), 1)
    return observed / max(observed - (field - 1), observed / _LARGEST_CORRECTION)


def _shortfall(scatter: Floats, placings: Floats, firmness: Floats, deals: Ints) -> Floats:
    """What must be added for each bot's error to reach the shift that one deal won outright would make."""
    held = np.maximum(firmness.sum(axis=1), 1e-9)
    placings, deals = np.maximum(placings, 1), np.maximum(deals, 1)
    # Between level bots that shift is 2 / deals. Lopsided results hold a rating more loosely, but the shift
    # grows only with the logarithm of that, because a first upset firms the rating as it moves it.
    level = 2 / deals
    looseness = placings / 4 / held
    shift = level * np.log1p(level * looseness) / np.log1p(level)
    missing = np.maximum((shift * held) ** 2 - scatter.diagonal(), 0)
    by_opponent = firmness * (missing / held)[:, None]  # What a bot wins, its opponents lose.
    return bradley_terry.laplacian(np.maximum(by_opponent, by_opponent.T))


def _covariance(scatter: Floats, information: Floats) -> Floats:
    """Of the ratings, in Elo. The prior's part keeps groups that have never met from looking comparable."""
    response = np.linalg.inv(information)
    response -= response.mean(axis=0)  # The mean rating is fixed.
    return ELO_PER_STRENGTH**2 * response @ (scatter + PRIOR_PRECISION * np.eye(len(scatter))) @ response.T


def _stretch(offsets: Floats, covariance: Floats) -> float:
    """How much larger the squared errors of Swiss ratings are than their covariance says.

    Swiss seats the lucky with the lucky, and the fit reads their level results as proof that all of them are
    strong. A Bayesian posterior is not misled by how tables were chosen, provided that its prior has the
    field's real spread. So weigh each spread by how well it explains the ratings, and ask what error the
    posterior then expects of them.
    """
    variances, directions = np.linalg.eigh(covariance)
    free = variances > 1e-9 * variances[-1]  # All but the mean, which is fixed.
    if not free.any():
        return 1.0
    variances, squares = variances[free], (offsets @ directions[:, free]) ** 2
    spreads = np.median(variances) * np.geomspace(1e-2, 1e6, 81)[:, None]
    misfit = (np.log(variances + spreads) + squares / (variances + spreads)).sum(axis=1)
    luck = variances / (variances + spreads)
    errors = (luck**2 * squares + luck * spreads).sum(axis=1)
    # The square root undoes the geometric steps: every standard deviation starts out equally likely.
    expected = np.average(errors, weights=np.exp((misfit.min() - misfit) / 2) * np.sqrt(spreads[:, 0]))
    return max(1.0, float(expected / variances.sum()))


def _quasi_variances(gap_variances: Floats) -> Floats:
    """A variance for each bot, such that two bots' add up as nearly as possible to that of their gap."""
    field = len(gap_variances)
    totals: Floats = gap_variances.sum(axis=1)
    if field <= 2:
        return totals / 2
    return np.maximum(totals - float(totals.sum()) / (2 * (field - 1)), 0) / (field - 2)
