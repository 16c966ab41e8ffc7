"""Each hand-written gradient agrees with a difference quotient."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtplug.context.network import layers
from mtplug.context.network.ordering import KEY_SIZE, POINTER_SIZE, Paths, follow
from mtplug.context.rows import numbers


class Recorder:
    """Stands in for a learner, and keeps each gradient instead of taking a step."""

    def __init__(self):
        self.gradients = {}

    def step(self, weights, gradient):
        self.gradients[id(weights)] = gradient


def noise(random, *shape):
    return (0.5 * random.standard_normal(shape)).astype(np.float32)


def assert_slope(loss, values, gradient, random):
    direction, step, start = noise(random, *values.shape), 0.01, values.copy()
    values[:] = start + step * direction
    above = loss()
    values[:] = start - step * direction
    below = loss()
    values[:] = start
    slope = float((gradient * direction).sum())
    assert (above - below) / (2 * step) == pytest.approx(slope, rel=0.02, abs=0.01)


@settings(max_examples=10)
@given(st.integers(1, 5), st.integers(1, 3), st.integers(0, 99))
def test_lstm(length, count, seed):
    random, recorder = np.random.default_rng(seed), Recorder()
    arrays = noise(random, 2, 4, 8), noise(random, 2, 2, 8), noise(random, length, count, 3)
    outer = noise(random, length, count, 4)
    for_values = layers.bidirectional_lstm(*arrays, recorder)[1](outer)

    def loss():
        return float((layers.bidirectional_lstm(*arrays, None)[0] * outer).sum())

    for values in arrays:
        assert_slope(loss, values, recorder.gradients.get(id(values), for_values), random)


def test_dense():
    random, recorder = np.random.default_rng(1), Recorder()
    arrays, outer = (noise(random, 4, 2), noise(random, 5, 3)), noise(random, 5, 2)
    for_values = layers.dense(*arrays, recorder)[1](outer)

    def loss():
        return float((layers.dense(*arrays, None)[0] * outer).sum())

    for values in arrays:
        assert_slope(loss, values, recorder.gradients.get(id(values), for_values), random)


@settings(max_examples=10)
@given(st.lists(st.integers(0, 11), min_size=2, max_size=8), st.integers(0, 99))
def test_word_order(positions, seed):
    random, size = np.random.default_rng(seed), len(positions)
    paths = Paths(*map(numbers, ([size], [0], positions, range(size))))
    pointers, keys = noise(random, size, POINTER_SIZE), noise(random, 12, 1, KEY_SIZE)
    slopes = np.zeros_like(pointers), np.zeros_like(keys)
    assert follow(paths, pointers, keys, *slopes)[0] < 0

    def loss():
        return -float(follow(paths, pointers, keys, pointers[:0], keys[:0])[0])

    for values, gradient in zip((pointers, keys), slopes, strict=True):
        assert_slope(loss, values, gradient, random)
