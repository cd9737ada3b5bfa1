"""Choosing the candidates to play: Optuna proposes them and drops the poor ones, and the best play off."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil, log2
from statistics import fmean

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from arena.runner.tuning.candidates import Candidate, Candidates, TimeUp

_EXPLORING = 0.7  # of the search's time. The play-off has the rest.
_TIMING = 0.02  # of it, at the least, shows how quick a deal is
_RUNGS = (1, 3, 9)  # the deals after which a candidate may be dropped, as multiples of the first
_MEAN_RUNG = 3.5  # what a candidate takes on average
_AIM = 20, 30  # how many candidates to aim for: so many, and so many more for each constant
_TOGETHER = 6  # the candidates that are proposed at once
_FINALISTS = 8
_MOST_IDLE = 5  # proposals in a row that bring nothing new, as a small range of integers is soon used up


def search(candidates: Candidates, seconds: float, seed: int) -> None:
    """Play candidates for so long. The choice is then the first of `candidates.ranked()`."""
    started = time.monotonic()
    candidates.deadline = started + seconds
    with suppress(TimeUp), _hushed():
        aim = _AIM[0] + _AIM[1] * len(candidates.params)
        deals = _EXPLORING * seconds * _deals_a_second(candidates, _TIMING * seconds)
        _explore(candidates, max(2, round(deals / aim / _MEAN_RUNG)), started + _EXPLORING * seconds, seed)
        _play_off(candidates, candidates.deals_played / (time.monotonic() - started))


def _deals_a_second(candidates: Candidates, seconds: float) -> float:
    deals = 1
    while True:
        started = time.monotonic()
        candidates.play([candidates.original], candidates.deals_played + deals)
        if (spent := time.monotonic() - started) > seconds and (deals > 1 or spent > 4 * seconds):
            return deals / spent
        deals *= 4


def _explore(candidates: Candidates, first_deals: int, until: float, seed: int) -> None:
    params = candidates.params
    ranges: dict[str, BaseDistribution] = {
        it.name: IntDistribution(int(it.low), int(it.high))
        if it.is_whole
        else FloatDistribution(it.low, it.high)
        for it in params
    }
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(
            n_startup_trials=_TOGETHER * (1 + len(params)), multivariate=True, constant_liar=True, seed=seed
        ),
        pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=_RUNGS[0], reduction_factor=_RUNGS[1]),
    )
    own = [param.constant.value for param in params]
    if all(
        it.low <= value <= it.high and it.rounded(value) == value
        for it, value in zip(params, own, strict=True)
    ):
        study.enqueue_trial({it.name: it.rounded(it.constant.value) for it in params})
    idle = 0
    while (time.monotonic() < until and idle < _MOST_IDLE) or not candidates.ranked():
        before, trials = candidates.deals_played, [study.ask(ranges) for _ in range(_TOGETHER)]
        left = {
            trial: candidates.of(param.rounded(trial.params[param.name]) for param in params)
            for trial in trials
        }
        for rung in _RUNGS:
            deals = rung * first_deals
            candidates.play(left.values(), deals)
            # The pruner compares with those that it has heard of, so it hears of the best first.
            for trial, candidate in sorted(left.items(), key=lambda pair: -pair[1].share(deals)):
                trial.report(candidate.share(deals), rung)
                if rung == _RUNGS[-1]:
                    study.tell(trial, candidate.share(deals))
                elif trial.should_prune():
                    study.tell(trial, state=TrialState.PRUNED)
                    del left[trial]
            if time.monotonic() > until and candidates.ranked():
                return
        idle = idle + 1 if candidates.deals_played == before else 0


def _play_off(candidates: Candidates, deals_a_second: float) -> None:
    """Drop the worse half again and again, with the time that is left."""
    left = candidates.ranked()[: _FINALISTS - 1]
    # Each leader owes something to luck, which their mean partly cancels.
    means = map(fmean, zip(*(each.values for each in left), strict=True))
    middle = candidates.of(param.rounded(mean) for param, mean in zip(candidates.params, means, strict=True))
    left += [middle] * (middle not in (*left, candidates.original))
    while len(left) > 1:
        more = deals_a_second * (candidates.deadline - time.monotonic()) / (ceil(log2(len(left))) + 0.3)
        candidates.play(left, _level(left, more))
        left = sorted(left, key=lambda each: -each.promise)[: ceil(len(left) / 2)]


def _level(finalists: list[Candidate], more: float) -> int:
    """The number of deals up to which they can all be brought with so many more."""
    had = sorted(len(each.shares) for each in finalists)
    return max(1, int(min((more + sum(had[:count])) / count for count in range(1, len(had) + 1))))


@contextmanager
def _hushed() -> Iterator[None]:
    """Optuna logs every trial, and warns that some of its settings are experimental."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)
