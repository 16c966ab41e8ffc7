import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mtplug.evaluation import Runs, score
from mtplug.evaluation.metrics.formulas import accuracy
from mtplug.evaluation.significance import Metric, assess

RATE = {"rate": Metric(accuracy, slice(2))}


def references(size):
    rng = random.Random(0)
    return [" ".join(rng.choices("abcdefghijklmnop", k=rng.randint(5, 20))) for _ in range(size)]


def output(lines, errors, seed):
    rng = random.Random(seed)
    return [" ".join("x" if rng.random() < errors else w for w in line.split()) for line in lines]


def comparison(systems, lines, metric="bleu", **settings):
    return score(systems, [lines], **settings).systems[1].metrics[metric].comparison


def rate_table(hits):
    return np.stack([hits, np.ones_like(hits)], axis=2).astype(float)


@given(st.integers(1, 20), st.integers(1, 3), st.integers(0, 99))
def test_identical_systems_are_never_significant(size, runs, seed):
    lines = references(size)
    system = Runs(*(output(lines, 0.3, seed + run) for run in range(runs)))
    report = score([system, system], [lines], chrf=True, samples=100, seed=seed)
    for estimate in report.systems[1].metrics.values():
        assert (estimate.comparison.difference, estimate.comparison.p) == (0, 1)


@pytest.mark.parametrize("metric", ["bleu", "nist"])
@pytest.mark.parametrize(
    ("runs", "test"), [(1, "paired bootstrap"), (3, "approximate randomisation")]
)
def test_a_real_gain_is_found(metric, runs, test):
    lines = references(150)
    systems = [Runs(*(output(lines, errors, n) for n in range(runs))) for errors in (0.3, 0.2)]
    found = comparison(systems, lines, metric, samples=200)
    assert (found.test, found.significant) == (test, True)
    assert 0 < found.interval[0] < found.difference < found.interval[1]


@pytest.mark.parametrize(("size", "runs"), [(12, 1), (120, 1), (20, 2)])
def test_about_one_test_in_twenty_is_a_false_alarm(size, runs):
    lines, alarms, trials = references(size), np.zeros(2), 200
    for seed in range(trials):
        outputs = [output(lines, 0.3, f"{seed} {run}") for run in range(2 * runs)]
        systems = [Runs(*outputs[:runs]), Runs(*outputs[runs:])]
        found = score(systems, [lines], samples=100, seed=seed).systems[1].metrics
        alarms += [found[metric].comparison.p < 0.05 for metric in ("bleu", "nist")]
    assert alarms / trials == pytest.approx(0.05, abs=0.04)


def test_a_few_segments_prove_nothing():
    lines = references(4)
    assert comparison([output(lines, 0.9, 1), lines], lines).p == pytest.approx(0.125, abs=0.015)


def test_the_seed_decides_the_draws():
    lines = references(50)
    systems = [output(lines, 0.3, seed) for seed in (1, 2)]
    first, again, other = (comparison(systems, lines, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_the_interval_of_a_rate_is_the_binomial_one():
    hits = (np.arange(400) % 4 == 0)[:, None]
    [system] = assess(rate_table(hits), RATE, {"one": 1}, 4000, seed=1)
    assert system.metrics["rate"].interval == pytest.approx((20.8, 29.2), abs=0.5)


def test_randomisation_approaches_the_exact_test_with_unequal_runs():
    hits = np.array([[1, 0, 0], [1, 0, 1], [1, 0, 0], [0, 0, 1], [1, 1, 0], [1, 0, 0]])
    dealt = np.array([sum(hand) for hand in itertools.product(*hits)])
    gaps = np.abs(dealt - (hits.sum() - dealt) / 2)
    exact = np.mean(gaps >= abs(hits[:, 0].sum() - hits[:, 1:].sum() / 2))
    systems = assess(rate_table(hits), RATE, {"one": 1, "two": 2}, 4000, seed=1)
    assert systems[1].metrics["rate"].comparison.p == pytest.approx(exact, abs=0.01)


def test_a_difference_within_tuning_noise_is_not_significant():
    lines = references(300)
    systems = [
        Runs(*(output(lines, errors, errors) for errors in runs))
        for runs in ((0.2, 0.3, 0.4), (0.15, 0.25, 0.35))
    ]
    baseline, system = (one.metrics["bleu"] for one in score(systems, [lines], samples=200).systems)
    assert system.value == pytest.approx(np.mean(system.runs))
    assert system.run_deviation == pytest.approx(np.std(system.runs, ddof=1))
    welch = stats.ttest_ind(baseline.runs, system.runs, equal_var=False)
    assert system.comparison.p_runs == pytest.approx(welch.pvalue)
    assert system.comparison.p < 0.05
    assert not system.comparison.significant
