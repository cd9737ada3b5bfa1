"""The Bradley-Terry model: the log-odds that one bot places ahead of another is their gap in strength."""

from math import log, sqrt

import numpy as np

from arena.scoring.tally import Floats

MEAN_RATING = 1500.0
ELO_PER_STRENGTH = 400 / log(10)

# The Gaussian prior on each strength, as 1 / variance.
PRIOR_PRECISION = 0.2
PRIOR_ELO = ELO_PER_STRENGTH / sqrt(PRIOR_PRECISION)

_MOST_STEPS = 200


def fit(ahead: Floats) -> Floats:
    """The posterior mode by Newton's method, with mean 0. `ahead[i, j]` is how often i placed ahead of j."""
    strengths = np.zeros(len(ahead))
    for _ in range(_MOST_STEPS):
        upsets = ahead * chances(strengths).T
        gradient = (upsets - upsets.T).sum(axis=1) - PRIOR_PRECISION * strengths
        step = np.linalg.solve(precision(fisher_information(ahead, strengths)), gradient)
        longest = np.abs(step).max()
        strengths += step / max(1.0, longest)  # A full Newton step can overshoot on lopsided results.
        if longest < 1e-8:
            break
    return strengths - float(strengths.mean())


def chances(strengths: Floats) -> Floats:
    """The chance that each places ahead of each other, along the last axis."""
    odds_against: Floats = np.exp(strengths[..., None, :] - strengths[..., :, None])
    return 1 / (1 + odds_against)


def fisher_information(ahead: Floats, strengths: Floats) -> Floats:
    """What each pair's results say about the gap between them. It is greatest when they are level."""
    chance = chances(strengths)
    return (ahead + ahead.T) * chance * chance.T


def precision(pairs: Floats) -> Floats:
    """The posterior's precision matrix (the negative Hessian of its log), from each pair's information."""
    return laplacian(pairs) + PRIOR_PRECISION * np.eye(len(pairs))


def laplacian(weights: Floats) -> Floats:
    """The covariance of amounts that pairs take from each other, given each pair's variance."""
    totals: Floats = weights.sum(axis=1)
    return np.diag(totals) - weights
