"""A division's ratings and their uncertainty.

The fit treats every placing as independent, which those of one deal are not. So the errors come from the
cluster-robust ("sandwich") estimator, with each deal as a cluster: they measure how far whole deals differed
from what the fit expects.
"""

from collections.abc import Sequence

import numpy as np

from arena.scoring import bradley_terry
from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING, PRIOR_PRECISION
from arena.scoring.comparisons import Floats, Ints, opponents
from arena.scoring.estimate import Estimate
from arena.scoring.tally import Tally

# With hardly more deals than ratings, the correction for fitting would grow without limit.
_LARGEST_CORRECTION = 4

_HOPELESS = -30.0  # A strength that places ahead of nobody.


def rate(tally: Tally, bots: Sequence[int], *, swiss: bool) -> Estimate | None:
    """Rate each of the tally's `bots` that has played and is not benched, if there are any."""
    rated = np.flatnonzero((tally.in_fit & tally.games.any(axis=1))[:-1])
    if not len(rated):
        return None
    among = np.ix_(rated, rated)
    ahead = tally.by_pair(tally.tables["halves"])[among] / 2
    strengths = np.where(tally.in_fit, 0.0, _HOPELESS)
    strengths[rated] = bradley_terry.fit_matrix(ahead)

    compared = opponents(tally.in_fit[tally.tables["members"]]).any(axis=2)
    deals = tally.by_bot(tally.tables["deals"][:, None] * compared)[rated]
    meat = _residual_products(tally, strengths)[among] * _small_sample_correction(tally, len(rated))
    information = bradley_terry.fisher_information(ahead, strengths[rated])
    meat += _variance_floor(meat, (ahead + ahead.T).sum(axis=1), information, deals)
    covariance = _sandwich(meat, bradley_terry.precision(information))
    del ahead, meat, information  # Each is 8 MB for 1,000 bots.

    ratings = MEAN_RATING + ELO_PER_STRENGTH * strengths[rated]
    if swiss:
        covariance *= _swiss_variance_inflation(ratings - MEAN_RATING, covariance)
    gap_variances = bradley_terry.gap_variances(covariance)
    return Estimate(
        bots=[bots[index] for index in rated.tolist()],
        ratings=ratings,
        variances=np.maximum(covariance.diagonal(), 0),
        freedom=np.maximum(deals - 1.0, 1),
        gap_variances=lambda rows, columns: gap_variances[np.ix_(rows, columns)],
        comparisons=float(tally.games[:-1].sum(axis=1).max()) * (tally.games.shape[1] - 1),
    )


def _residual_products(tally: Tally, strengths: Floats) -> Floats:
    """The sandwich's meat: products of two bots' residuals (score less expected score), summed over deals."""
    tables = tally.tables
    members = tables["members"]
    expected = (bradley_terry.chances(strengths[members]) * opponents(tally.in_scores[members])).sum(axis=2)
    mixed = tables["score_by_games"][:, :, None] / 2 * expected[:, None, :]
    squared = tables["games_squared"][:, None, None] * expected[:, :, None] * expected[:, None, :]
    return tally.by_pair(tables["score_by_score"] / 4 - mixed - mixed.transpose(0, 2, 1) + squared)


def _small_sample_correction(tally: Tally, field: int) -> float:
    """Residuals are too small, as the ratings were fitted to them. For one table, this is n / (n - 1)."""
    sizes = tally.in_fit[tally.tables["members"]].sum(axis=1)
    observed = max(int(tally.tables["deals"] @ np.maximum(sizes - 1, 0)), 1)
    return observed / max(observed - (field - 1), observed / _LARGEST_CORRECTION)


def _variance_floor(meat: Floats, placings: Floats, information: Floats, deals: Ints) -> Floats:
    """What to add to the meat so that no standard error is too small to believe.

    Few deals, or nothing but ties, leave residuals near 0. So a bot's error must be at least the distance
    that its rating would move if it won every game of one more deal.
    """
    own = np.maximum(information.sum(axis=1), 1e-9)
    placings, deals = np.maximum(placings, 1), np.maximum(deals, 1)
    # Between level bots that distance is 2 / deals. Lopsided results carry less information, but the distance
    # grows only with the logarithm of the ratio, as a first upset adds information of its own.
    level = 2 / deals
    relative_variance = placings / 4 / own
    distance = level * np.log1p(level * relative_variance) / np.log1p(level)
    missing = np.maximum((distance * own) ** 2 - meat.diagonal(), 0)
    by_opponent = information * (missing / own)[:, None]  # What a bot wins, its opponents lose.
    return bradley_terry.laplacian(np.maximum(by_opponent, by_opponent.T))


def _sandwich(meat: Floats, precision: Floats) -> Floats:
    """The covariance in Elo. The prior's part keeps groups that never met from looking comparable."""
    bread = np.linalg.inv(precision)
    bread -= bread.mean(axis=0)  # The mean rating is fixed.
    return ELO_PER_STRENGTH**2 * bread @ (meat + PRIOR_PRECISION * np.eye(len(meat))) @ bread.T


def _swiss_variance_inflation(offsets: Floats, covariance: Floats) -> float:
    """How much larger the squared errors of Swiss ratings are than their covariance says.

    Swiss seats the lucky with the lucky, and the fit reads their level results as proof that all of them are
    strong. A Bayesian posterior is not misled by how tables were chosen, provided that its prior has the
    field's real spread. So this is a hierarchical normal model: weigh each spread by its marginal likelihood,
    and take the posterior mean of the ratings' squared error.
    """
    variances, directions = np.linalg.eigh(covariance)
    free = variances > 1e-9 * variances[-1]  # All but the mean, which is fixed.
    if not free.any():
        return 1.0
    variances, squares = variances[free], (offsets @ directions[:, free]) ** 2
    spreads = np.median(variances) * np.geomspace(1e-2, 1e6, 81)[:, None]
    deviance = (np.log(variances + spreads) + squares / (variances + spreads)).sum(axis=1)
    shrinkage = variances / (variances + spreads)
    errors = (shrinkage**2 * squares + shrinkage * spreads).sum(axis=1)
    # The square root undoes the geometric steps: every standard deviation starts out equally likely.
    expected = np.average(errors, weights=np.exp((deviance.min() - deviance) / 2) * np.sqrt(spreads[:, 0]))
    return max(1.0, float(expected / variances.sum()))
