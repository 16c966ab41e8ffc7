import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mtplug.evaluation import Runs, score
from mtplug.evaluation.metrics.formulas import accuracy
from mtplug.evaluation.report.tables import p_text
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
    ("runs", "test"), [(1, "paired bootstrap"), (3, "t test over segments and runs")]
)
def test_a_real_gain_is_found(metric, runs, test):
    lines = references(150)
    systems = [Runs(*(output(lines, errors, n) for n in range(runs))) for errors in (0.3, 0.2)]
    found = comparison(systems, lines, metric, samples=200)
    assert (found.test, found.significant) == (test, True)
    assert 0 < found.interval[0] < found.difference < found.interval[1]


def false_alarms(make, runs, trials=400):
    """How often equal systems get a star, where `make` gives each segment's hits in each run."""
    rng = np.random.default_rng(1)
    sizes = dict(zip("ab", runs, strict=True))
    found = [assess(rate_table(make(rng)), RATE, sizes, 200, seed) for seed in range(trials)]
    return np.mean([systems[1].metrics["rate"].comparison.significant for systems in found])


@pytest.mark.parametrize("runs", [(1, 1), (3, 3), (1, 3), (2, 5)])
@pytest.mark.parametrize(
    ("change", "luck"),
    [(0, 0), (0.05, 0), (0.2, 0.1)],
    ids=["identical runs", "runs that resemble each other", "tuning noise"],
)
def test_about_one_test_in_twenty_is_a_false_alarm(runs, change, luck):
    def make(rng):
        own = np.repeat(rng.random((150, 2)), runs, axis=1)
        redrawn = np.where(rng.random(own.shape) < change, rng.random(own.shape), own)
        # Two single runs show no tuning noise, and the test then speaks of those outputs alone.
        return redrawn + rng.normal(0, luck if max(runs) > 1 else 0, sum(runs))

    assert 0.02 <= false_alarms(make, runs) <= 0.085


@given(st.integers(1, 90), st.integers(1, 4), st.integers(1, 4), st.integers(100, 999))
def test_the_star_the_p_and_the_interval_agree(size, ours, theirs, samples):
    rng = np.random.default_rng(samples)
    gain = np.repeat([0, 1 / np.sqrt(size)], [ours, theirs])
    hits = rng.random((size, ours + theirs)) < 0.3 + gain
    systems = assess(rate_table(hits), RATE, {"a": ours, "b": theirs}, samples, seed=1)
    found = systems[1].metrics["rate"].comparison
    low, high = found.interval
    assert found.significant == (found.p < 0.05) == (low > 0 or high < 0)
    assert found.significant == (float(p_text(found.p)) < 0.05)


def test_copies_of_a_run_prove_no_more_than_the_run():
    lines = references(80)
    first, second = (output(lines, 0.3, seed) for seed in (1, 2))
    alone = comparison([first, second], lines)
    copied = comparison([Runs(first, first, first), Runs(second, second)], lines)
    assert (copied.test, copied.p) == (alone.test, alone.p)
    assert copied.interval == pytest.approx(alone.interval)


def test_the_order_of_the_runs_does_not_matter():
    lines = references(80)
    runs = [output(lines, 0.3, seed) for seed in range(6)]
    given_order = comparison([Runs(*runs[:3]), Runs(*runs[3:])], lines)
    assert comparison([Runs(*runs[:3]), Runs(*runs[:2:-1])], lines).p == pytest.approx(
        given_order.p
    )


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


def test_a_few_segments_prove_nothing_however_many_runs_agree():
    hits = np.array([[0, 1, 1, 1]] * 4 + [[0, 1, 0, 1]])
    systems = assess(rate_table(hits), RATE, {"one": 1, "three": 3}, 4000, seed=1)
    assert systems[1].metrics["rate"].comparison.p >= 2 / 2**5 - 0.005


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
    assert system.comparison.p == pytest.approx(welch.pvalue, abs=0.02)
    assert system.comparison.interval[0] < 0
