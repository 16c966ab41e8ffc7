"""Confidence intervals and tests, from statistics of shape (segments, outputs, columns)."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mtplug.evaluation.results import (
    SIGNIFICANCE_LEVEL,
    Comparison,
    Estimate,
    Interval,
    SystemScores,
)
from mtplug.support.arrays import Doubles

Formula = Callable[[Doubles], Doubles]

DEFAULT_SAMPLES = 1000
BOOTSTRAP_TEST = "paired bootstrap"
RUNS_TEST = "t test over segments and runs"

_SHUFFLES_PER_SAMPLE = 10
_NORMAL_95 = 1.959964
_BATCH_CELLS = 1 << 17
# Where fewer segments than this differ, resampling them is too bold.
_FEW_SEGMENTS = 50
# Scores this close are one value, apart from rounding.
_TIE = 1e-9
# Runs that differ in many segments yet score alike were lucky, so their variance is at least this
# share of what those segments imply. `benchmarks/scoring.py calibration` checks the choice.
_LEAST_VARIANCE_SHARE = 0.15


class Metric(NamedTuple):
    """A formula, and the columns of the statistics whose sums it reads."""

    formula: Formula
    columns: slice

    def score(self, sums: Doubles) -> Doubles:
        return self.formula(sums[..., self.columns])


class _Chance(NamedTuple):
    """What a test finds. `p` is under the level exactly when the difference exceeds `margin`."""

    p: float
    margin: float


class _Scores(NamedTuple):
    """The scores of some runs on the test set, and on its resamples: (samples, runs)."""

    observed: Doubles
    resampled: Doubles

    def of(self, runs: Sequence[int]) -> "_Scores":
        return _Scores(self.observed[runs], self.resampled[:, runs])


class _RunNoise(NamedTuple):
    """The variance that tuning adds to a mean over runs."""

    variance: float
    # The part of it that resampling the segments also shows, and that must not count twice.
    resampled: float
    freedom: int

    @classmethod
    def of(cls, runs: _Scores, weight: float) -> "_RunNoise":
        centred = runs.resampled - runs.resampled.mean(axis=0)
        resampled = weight * centred.var(axis=1, ddof=1).mean()
        variance = max(weight * runs.observed.var(ddof=1), _LEAST_VARIANCE_SHARE * resampled)
        return cls(variance, resampled, len(runs.observed) - 1)


def bootstrap_sums(statistics: Doubles, samples: int, seed: int) -> Doubles:
    """Column sums over segments drawn with replacement, the same draws for every output."""
    random, segments = np.random.default_rng(seed), len(statistics)
    flat, sums = statistics.reshape(segments, -1), []
    batch = max(16, _BATCH_CELLS // segments)
    for done in range(0, samples, batch):
        weights = np.empty((min(batch, samples - done), segments))
        for row, drawn in zip(weights, random.integers(segments, size=weights.shape), strict=True):
            row[:] = np.bincount(drawn, minlength=segments)
        sums.append(weights @ flat)
    return np.concatenate(sums).reshape(samples, *statistics.shape[1:])


def _percentile_interval(resampled: Doubles) -> Interval:
    rising, tail = np.sort(resampled), int(len(resampled) * SIGNIFICANCE_LEVEL / 2)
    return float(rising[tail]), float(rising[-1 - tail])


def as_percentage(estimate: Estimate, cases: int) -> Estimate:
    """Fit the intervals to a percentage of so many cases."""
    if estimate.interval is None:
        return estimate
    ends, comparison = list(estimate.interval), estimate.comparison
    if cases < _FEW_SEGMENTS:
        # Resampling 3 hits of 3 shows no doubt at all, so the interval takes in Wilson's.
        share = estimate.value / 100
        prior = _NORMAL_95**2 / cases
        margin = math.sqrt(prior * (share * (1 - share) + prior / 4))
        ends += [100 * (share + prior / 2 + side) / (1 + prior) for side in (-margin, margin)]
    if comparison:
        low, high = comparison.interval
        comparison = replace(comparison, interval=(max(-100.0, low), min(100.0, high)))
    interval = max(0.0, min(ends)), min(100.0, max(ends))
    return replace(estimate, interval=interval, comparison=comparison)


def _chance_by_draws(draws: Doubles, difference: float) -> _Chance:
    """How often differences that chance alone gave are as large. A tie counts as chance."""
    size, draws = abs(difference), np.abs(draws)
    falling = np.sort(np.where(np.abs(draws - size) < _TIE, size, draws))[::-1]
    p_by_count = np.arange(1, len(draws) + 2) / (len(draws) + 1)
    most_allowed = np.count_nonzero(p_by_count < SIGNIFICANCE_LEVEL) - 1
    return _Chance(
        float(p_by_count[np.count_nonzero(falling >= size)]), float(falling[most_allowed])
    )


def _chance_by_t(difference: float, parts: Sequence[tuple[float, int]]) -> _Chance:
    """A t test whose variance is a sum of parts, each with its own degrees of freedom."""
    from scipy.special import stdtr, stdtrit

    variance = sum(part for part, _ in parts)
    if variance < _TIE**2:
        return _Chance(0.0 if difference else 1.0, 0.0)
    freedom = variance**2 / sum(part**2 / own for part, own in parts)  # Satterthwaite (1946).
    error = math.sqrt(variance)
    return _Chance(
        float(2 * stdtr(freedom, -abs(difference) / error)),
        float(error * stdtrit(freedom, 1 - SIGNIFICANCE_LEVEL / 2)),
    )


def _swapped_differences(
    ours: Doubles, theirs: Doubles, formula: Formula, shuffles: int, seed: int
) -> Doubles | None:
    """The differences when segments change sides at random with all their runs, if few differ."""
    gaps = theirs.mean(axis=1) - ours.mean(axis=1)
    differing = (np.abs(gaps) > _TIE).any(axis=1)
    if np.count_nonzero(differing) >= _FEW_SEGMENTS:
        return None
    swaps = np.random.default_rng(seed).integers(2, size=(shuffles, differing.sum())).astype(float)
    differences = np.zeros(shuffles)
    # Repeating the runs until the sides have as many leaves each side's mean as it is.
    runs = math.lcm(ours.shape[1], theirs.shape[1])
    for run in range(runs):
        left, right = ours[:, run % ours.shape[1]], theirs[:, run % theirs.shape[1]]
        moved = swaps @ (right - left)[differing]
        differences += formula(left.sum(axis=0) + moved) - formula(right.sum(axis=0) - moved)
    return differences / runs


def _run_noises(scores: _Scores, sides: Sequence[Counter[int]]) -> list[_RunNoise]:
    """What tuning adds to a difference, as independent parts."""
    weights = [sum((copies / side.total()) ** 2 for copies in side.values()) for side in sides]
    if min(map(len, sides)) == 1:
        # One run shows no variance of its own, so it is taken to vary as the other system's do.
        several = max(sides, key=len)
        return [_RunNoise.of(scores.of(list(several)), sum(weights))]
    return list(map(_RunNoise.of, (scores.of(list(side)) for side in sides), weights))


def _welch_p(ours: Doubles, theirs: Doubles, difference: float) -> float | None:
    if min(len(ours), len(theirs)) < 2:
        return None
    parts = [(runs.var(ddof=1) / len(runs), len(runs) - 1) for runs in (ours, theirs)]
    return _chance_by_t(difference, parts).p


class _Analysis:
    """The scores of every output on the test set and on its resamples."""

    def __init__(self, statistics: Doubles, metrics: Mapping[str, Metric], samples: int, seed: int):
        self.statistics, self.metrics, self.samples, self.seed = statistics, metrics, samples, seed
        sums = statistics.sum(axis=0)
        resampled_sums = bootstrap_sums(statistics, samples, seed) if samples else sums[None]
        self.scores = {}
        for name, metric in metrics.items():
            resampled = metric.score(resampled_sums)
            # A resample that draws no judged PV has no percentage, which is not one of 0.
            defined = ~np.isnan(resampled).any(axis=1)
            self.scores[name] = _Scores(metric.score(sums), resampled[defined])

    def estimate(self, metric: str, runs: range) -> Estimate:
        scores, resampled = self.scores[metric].of(runs)
        spread = float(scores.std(ddof=1)) if len(runs) > 1 else None
        estimate = Estimate(float(scores.mean()), tuple(scores.tolist()), spread)
        if not self.samples:
            return estimate
        return replace(
            estimate,
            sample_deviation=float(resampled.std(axis=0).mean()),
            interval=_percentile_interval(resampled.mean(axis=1)),
        )

    def distinct_runs(self, runs: range) -> Counter[int]:
        """How many copies each run has. Copies say nothing of how runs vary, so count as one."""
        own = self.statistics
        return Counter(
            next(one for one in runs if one == run or np.array_equal(own[:, one], own[:, run]))
            for run in runs
        )

    def compare(self, runs: range, baseline: range) -> Iterator[tuple[str, Comparison]]:
        sides = [self.distinct_runs(runs), self.distinct_runs(baseline)]
        test = RUNS_TEST if max(map(len, sides)) > 1 else BOOTSTRAP_TEST
        for name, scores in self.scores.items():
            ours, theirs = scores.of(runs), scores.of(baseline)
            difference = float(ours.observed.mean() - theirs.observed.mean())
            difference = difference if abs(difference) > _TIE else 0.0
            resampled = ours.resampled.mean(axis=1) - theirs.resampled.mean(axis=1)
            if test == BOOTSTRAP_TEST:
                chance = _chance_by_draws(resampled - difference, difference)
            else:
                chance = self._over_runs(difference, resampled.var(), _run_noises(scores, sides))
            p, margin = self._at_least_swapped(chance, difference, name, runs, baseline)
            interval = difference - margin, difference + margin
            p_runs = _welch_p(ours.observed, theirs.observed, difference)
            yield name, Comparison(difference, interval, test, p, p_runs)

    def _over_runs(self, difference: float, resampled: float, noises: list[_RunNoise]) -> _Chance:
        """Take segments and runs as crossed random effects."""
        from_segments = max(0, resampled - sum(noise.resampled for noise in noises))
        parts = [(noise.variance, noise.freedom) for noise in noises]
        return _chance_by_t(difference, [*parts, (from_segments, max(1, len(self.statistics) - 1))])

    def _at_least_swapped(
        self, chance: _Chance, difference: float, metric: str, runs: range, baseline: range
    ) -> _Chance:
        """Randomisation stays valid with few segments, so there no test may be bolder than it."""
        formula, columns = self.metrics[metric]
        ours, theirs = (
            self.statistics[:, side.start : side.stop, columns] for side in (runs, baseline)
        )
        shuffles = self.samples * _SHUFFLES_PER_SAMPLE
        draws = _swapped_differences(ours, theirs, formula, shuffles, self.seed)
        if draws is None:
            return chance
        return _Chance(*map(max, chance, _chance_by_draws(draws, difference)))


def assess(
    statistics: Doubles,
    metrics: Mapping[str, Metric],
    runs: Mapping[str, int],
    samples: int,
    seed: int,
) -> list[SystemScores]:
    """Score systems whose `runs` lie side by side, and test each against the first."""
    spans = [range(*ends) for ends in pairwise(accumulate(runs.values(), initial=0))]
    systems: list[SystemScores] = []
    # The products are small, and on a busy machine BLAS's threads wait far longer than they work.
    with threadpool_limits(1, "blas"):
        analysis = _Analysis(statistics, metrics, samples, seed)
        for name, span in zip(runs, spans, strict=True):
            estimates = {metric: analysis.estimate(metric, span) for metric in metrics}
            if systems and samples:
                for metric, comparison in analysis.compare(span, spans[0]):
                    estimates[metric] = replace(estimates[metric], comparison=comparison)
            systems.append(SystemScores(name, estimates))
    return systems
