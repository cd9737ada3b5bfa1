"""Choosing the candidates to play: Optuna proposes them and drops the poor ones, and the best play off."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from arena.runner.tuning.candidates import Candidate, Candidates, TimeUp
from arena.runner.tuning.surface import Surface

_EXPLORING = 0.7  # of the search's time. The play-off has the rest.
_TIMING = 0.02  # of it, at the least, shows how quick a deal is
_RUNGS = (1, 3, 9)  # the deals after which a candidate may be dropped, as multiples of the first
_MEAN_RUNG = 3.5  # what a candidate takes on average
_AIM = 20, 30  # how many candidates to aim for: so many, and so many more for each constant
_TOGETHER = 6  # the candidates that are proposed at once
_FINALISTS = (8, 4, 2)  # in each stage of the play-off
_SLACK = 0.3  # of a stage, as one that the deadline cuts short is wasted
_MOST_IDLE = 5  # proposals in a row that bring nothing new, as a small range of integers is soon used up


def search(candidates: Candidates, seconds: float, seed: int) -> None:
    """Play candidates for so long."""
    started = time.monotonic()
    candidates.deadline = started + seconds
    with suppress(TimeUp), _hushed():
        aim = _AIM[0] + _AIM[1] * len(candidates.params)
        deals = _EXPLORING * seconds * _deals_a_second(candidates, _TIMING * seconds)
        _explore(candidates, max(2, round(deals / aim / _MEAN_RUNG)), started + _EXPLORING * seconds, seed)
        _play_off(candidates, candidates.deals_played / (time.monotonic() - started), seed)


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
    while (time.monotonic() < until and idle < _MOST_IDLE) or not candidates.choices:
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
            if time.monotonic() > until and candidates.choices:
                return
        idle = idle + 1 if candidates.deals_played == before else 0


def _play_off(candidates: Candidates, deals_a_second: float, seed: int) -> None:
    """Spend the time that is left on ever fewer leaders, and on the values that all the games point to."""
    for stage, size in enumerate(_FINALISTS):
        surface = Surface(candidates)
        peak = candidates.of(surface.peak(np.random.default_rng([seed, stage])))
        left = list(dict.fromkeys([*surface.ranked[: size - 1], peak]))
        seconds = (candidates.deadline - time.monotonic()) / (len(_FINALISTS) - stage + _SLACK)
        candidates.play(left, _level(left, deals_a_second * seconds))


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
