"""Confidence intervals and tests, from tables of (segments, outputs, columns)."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.metrics.numbering import Floats
from mtplug.evaluation.results import (
    SIGNIFICANCE_LEVEL,
    Comparison,
    Estimate,
    Interval,
    SystemScores,
)

Formula = Callable[[Floats], Floats]

DEFAULT_SAMPLES = 1000
SHUFFLES_PER_SAMPLE = 10

_BATCH_CELLS = 1 << 17
_SHUFFLE_PATTERNS = 1024
_FEW_SEGMENTS = 100
# Two differences this close are one value, apart from rounding.
_TIE = 1e-4


class Metric(NamedTuple):
    """A formula, and the columns of the table whose sums it reads."""

    formula: Formula
    columns: slice

    def score(self, sums: Floats) -> Floats:
        return self.formula(sums[..., self.columns])


def _batches(draws: int, cells_each: int) -> Iterator[int]:
    size = max(16, _BATCH_CELLS // max(cells_each, 1))
    return (min(size, draws - done) for done in range(0, draws, size))


def _varying(table: Floats) -> NDArray[np.bool_]:
    """The segments in which the outputs' statistics are not all the same."""
    return np.asarray((table != table[:, :1]).any(axis=(1, 2)))


def bootstrap_sums(table: Floats, samples: int, seed: int) -> Floats:
    """Column sums over segments drawn with replacement, the same draws for every output."""
    random, segments = np.random.default_rng(seed), len(table)
    flat, sums = table.reshape(segments, -1), []
    for size in _batches(samples, segments):
        weights = np.empty((size, segments))
        for row, drawn in zip(weights, random.integers(segments, size=weights.shape), strict=True):
            row[:] = np.bincount(drawn, minlength=segments)
        sums.append(weights @ flat)
    return np.concatenate(sums).reshape(samples, *table.shape[1:])


def shuffled_sums(table: Floats, first: int, shuffles: int, seed: int) -> tuple[Floats, Floats]:
    """Deal each segment's outputs at random, `first` to one side; give each side's mean sums."""
    random, runs = np.random.default_rng(seed), table.shape[1]
    hands = random.permuted(np.tile(np.arange(runs) < first, (_SHUFFLE_PATTERNS, 1)), axis=1)
    # With every rotation of each pattern, all runs are exactly as likely to go to a side.
    patterns = np.concatenate([np.roll(hands, shift, 1) for shift in range(runs)], dtype=np.float32)
    varying = table[_varying(table)]
    # Counts less those of one run are small whole numbers, which single precision sums exactly.
    deviations = (varying - varying[:, :1]).astype(np.float32)
    flat, moved = deviations.reshape(-1, table.shape[2]), []
    for size in _batches(shuffles, len(flat)):
        dealt = patterns.take(random.integers(len(patterns), size=(size, len(varying))), axis=0)
        moved.append(dealt.reshape(size, len(flat)) @ flat)
    totals = table.sum(axis=0)
    ours = first * totals[0] + np.concatenate(moved)
    return ours / first, (totals.sum(axis=0) - ours) / (runs - first)


def _p_value(chance: Floats, observed: float) -> float:
    """The share of chance differences that are at least as large. A tie counts as chance."""
    extreme = np.count_nonzero(np.abs(chance) >= abs(observed) * (1 - _TIE) - 1e-9)
    return float((extreme + 1) / (len(chance) + 1))


def _randomisation(
    table: Floats, first: int, formulas: Iterable[Formula], samples: int, seed: int
) -> list[float]:
    """MultEval's test, by each formula, of the `first` runs in the table against the others."""
    ours, theirs = shuffled_sums(table, first, samples * SHUFFLES_PER_SAMPLE, seed)
    pooled = np.array([side.mean(axis=0) for side in np.split(table.sum(axis=0), [first])])
    return [_p_value(f(ours) - f(theirs), float(np.diff(f(pooled))[0])) for f in formulas]


def _interval(resampled: Floats) -> Interval:
    rising, tail = np.sort(resampled), int(len(resampled) * SIGNIFICANCE_LEVEL / 2)
    return float(rising[tail]), float(rising[-1 - tail])


def _welch(ours: Floats, theirs: Floats) -> float | None:
    """Whether two sets of runs differ by more than runs of one system do."""
    if min(len(ours), len(theirs)) < 2:
        return None
    from scipy.special import stdtr

    difference = abs(ours.mean() - theirs.mean())
    variances = np.array([runs.var(ddof=1) / len(runs) for runs in (ours, theirs)])
    if variances.sum() < 1e-20:
        return float(difference < 1e-9)
    freedom = variances.sum() ** 2 / (variances**2 / [len(ours) - 1, len(theirs) - 1]).sum()
    return float(2 * stdtr(freedom, -difference / np.sqrt(variances.sum())))


class _Analysis:
    """The scores of every output on the test set and on its resamples."""

    def __init__(self, table: Floats, metrics: Mapping[str, Metric], samples: int, seed: int):
        self.table, self.metrics, self.samples, self.seed = table, metrics, samples, seed
        self.sums = table.sum(axis=0)
        self.scores = {name: metric.score(self.sums) for name, metric in metrics.items()}
        self.resampled: dict[str, Floats] = {}
        if samples:
            sums = bootstrap_sums(table, samples, seed)
            for name, metric in metrics.items():
                scores = metric.score(sums)
                # A resample that draws no aligned PV has no accuracy, which is not one of 0.
                self.resampled[name] = scores[~np.isnan(scores).any(axis=1)]

    def estimate(self, metric: str, runs: range) -> Estimate:
        scores = self.scores[metric][runs]
        spread = float(scores.std(ddof=1)) if len(runs) > 1 else None
        estimate = Estimate(float(scores.mean()), tuple(scores.tolist()), spread)
        if not self.samples:
            return estimate
        resampled = self.resampled[metric][:, runs]
        return replace(
            estimate,
            sample_deviation=float(resampled.std(axis=0).mean()),
            interval=_interval(resampled.mean(axis=1)),
        )

    def compare(self, runs: range, baseline: range) -> Iterator[tuple[str, Comparison]]:
        both, several = self.table[:, [*runs, *baseline]], len(runs) + len(baseline) > 2
        test = "approximate randomisation" if several else "paired bootstrap"
        metrics = [metric.score for metric in self.metrics.values()]
        shuffled = (
            _randomisation(both, len(runs), metrics, self.samples, self.seed) if several else []
        )
        for number, (name, metric) in enumerate(self.metrics.items()):
            ours, theirs = self.scores[name][runs], self.scores[name][baseline]
            difference, resampled = float(ours.mean() - theirs.mean()), self.resampled[name]
            differences = resampled[:, runs].mean(axis=1) - resampled[:, baseline].mean(axis=1)
            if several:
                p = shuffled[number]
            else:
                p = max(_p_value(differences - difference, difference), self._least_p(both, metric))
            interval = _interval(differences)
            yield name, Comparison(difference, interval, test, p, _welch(ours, theirs))

    def _least_p(self, pair: Floats, metric: Metric) -> float:
        """Where few segments differ the bootstrap is too bold, but randomisation is still valid."""
        own = pair[..., metric.columns]
        if np.count_nonzero(_varying(own)) >= _FEW_SEGMENTS:
            return 0.0
        return _randomisation(own, 1, [metric.formula], self.samples, self.seed)[0]


def assess(
    table: Floats, metrics: Mapping[str, Metric], runs: Mapping[str, int], samples: int, seed: int
) -> list[SystemScores]:
    """Score systems whose `runs` lie side by side in the table, and test each against the first."""
    analysis = _Analysis(table, metrics, samples, seed)
    spans = [range(*ends) for ends in pairwise(accumulate(runs.values(), initial=0))]
    systems: list[SystemScores] = []
    for name, span in zip(runs, spans, strict=True):
        estimates = {metric: analysis.estimate(metric, span) for metric in metrics}
        if systems and samples:
            for metric, comparison in analysis.compare(span, spans[0]):
                estimates[metric] = replace(estimates[metric], comparison=comparison)
        systems.append(SystemScores(name, estimates))
    return systems
