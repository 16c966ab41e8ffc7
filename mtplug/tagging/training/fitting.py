"""Fitting the linear models by AdaGrad, with dropout of features as the regulariser."""

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Numbers, Offsets
from mtplug.support.kernels import loop, vectorised
from mtplug.tagging.model.linear import UNIT_WEIGHT, Scores, Weights, weight_row


@loop
def _hash(cells: Numbers, starts: Offsets, features: Offsets, size: int, hashed: Numbers) -> None:
    for example in range(len(starts)):
        for feature in range(len(features)):
            hashed[example, feature] = weight_row(cells, starts[example], features, feature, size)


def hash_features(
    records: NDArray[np.void], rows: Offsets, features: Offsets, size: int
) -> Numbers:
    """For some of the records, the row of weights of each feature."""
    hashed = np.empty((len(rows), len(features)), np.int32)
    _hash(records.view(np.int32), rows * len(records.dtype.descr), features, size, hashed)
    return hashed


@vectorised
def _epoch(
    hashed: Numbers,
    labels: Numbers,
    order: Offsets,
    weights: Scores,
    squares: Scores,
    rate: float,
    dropout: float,
    seed: int,
) -> None:
    outcomes = weights.shape[1]
    gradient = np.empty(outcomes, np.float32)
    kept = np.empty(hashed.shape[1], np.int32)
    state = np.uint64(seed)
    for example in order:
        count = 0
        for feature in hashed[example]:
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            kept[count] = feature
            count += int((state >> np.uint64(40)) >= dropout * 2**24)
        gradient[:] = 0
        for feature in kept[:count]:
            for outcome in range(outcomes):
                gradient[outcome] += weights[feature, outcome]
        top, total = gradient.max(), 0.0
        for outcome in range(outcomes):
            gradient[outcome] = np.exp((gradient[outcome] - top) / (1 - dropout))
            total += gradient[outcome]
        gradient /= total
        gradient[labels[example]] -= 1
        for outcome in range(outcomes):
            slope = gradient[outcome]
            if abs(slope) > 0.005:
                for feature in kept[:count]:
                    squares[feature, outcome] += slope * slope
                    weights[feature, outcome] -= rate * slope / np.sqrt(squares[feature, outcome])


def fit(
    hashed: Numbers,
    labels: Numbers,
    shape: tuple[int, int],
    *,
    epochs: int,
    rate: float,
    dropout: float,
    random: np.random.Generator,
) -> Weights:
    """Return the mean weights of the later epochs, rounded to bytes."""
    weights, mean = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    squares = np.ones(shape, np.float32)
    for epoch in range(epochs):
        order, seed = random.permutation(len(labels)), int(random.integers(1 << 62))
        _epoch(hashed, labels.astype(np.int32), order, weights, squares, rate, dropout, seed)
        if epoch >= epochs // 2:
            mean += weights / (epochs - epochs // 2)
    rounded: Weights = np.rint(mean * UNIT_WEIGHT).clip(-127, 127).astype(np.int8)
    return rounded
