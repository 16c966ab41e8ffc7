"""Softmax models over hashed features, each feature a conjunction of up to three table cells."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from mtplug.tagging.matches import Table
from mtplug.tagging.scanning import helper, loop

Weights = NDArray[np.int8]
Scores = NDArray[np.float32]

PARTS = 3
UNIT_WEIGHT = 32  # what a weight of 1 is stored as

_MIXERS = tuple(np.uint64(m) for m in (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9))
_LANES = np.uint64(0x00FF00FF00FF00FF)
_SIGNS = np.uint64(0x8080808080808080)


def compile_features(features: Sequence[str], place: Callable[[str], int], blank: int) -> Table:
    """Turn features such as `word class-1` into the distances of their cells from a row's start."""
    parts = [[place(name) for name in feature.split()] for feature in features]
    return np.array([row + [blank] * (PARTS - len(row)) for row in parts], np.int32)


@helper
def _hash(cells: Table, start: int, features: Table, feature: int, size: int) -> np.uint64:
    value = np.uint64(feature + 1) * np.uint64(0xD6E8FEB86659FD93)
    value += np.uint64(cells[np.uint64(start + features[feature, 0])]) * _MIXERS[0]
    value += np.uint64(cells[np.uint64(start + features[feature, 1])]) * _MIXERS[1]
    value += np.uint64(cells[np.uint64(start + features[feature, 2])]) * _MIXERS[2]
    return value >> np.uint64(40) & np.uint64(size - 1)


@loop
def hash_rows(cells: Table, starts: Table, features: Table, size: int, hashed: Table) -> None:
    """Write the weight row of each feature of each example, for `fit`."""
    for example in range(len(starts)):
        for feature in range(len(features)):
            hashed[example, feature] = _hash(cells, starts[example], features, feature, size)


@loop
def score_rows(cells: Table, width: int, features: Table, weights: Weights, scores: Table) -> None:
    """Score each row of a flattened table for each of four outcomes."""
    for row in range(len(scores)):
        a = b = c = d = 0
        for feature in range(len(features)):
            at = _hash(cells, row * width, features, feature, len(weights))
            a, b = a + weights[at, 0], b + weights[at, 1]
            c, d = c + weights[at, 2], d + weights[at, 3]
        scores[row, 0], scores[row, 1], scores[row, 2], scores[row, 3] = a, b, c, d


@helper
def add_sixteen(
    cells: Table, start: int, features: Table, weights: NDArray[np.uint64], sums: Table
) -> None:
    """Score one example for sixteen outcomes, up to a constant that they share.

    `weights` is the int8 table viewed as two 64-bit words a row. Adding its even and its odd
    bytes as 16-bit lanes takes four additions a feature instead of sixteen.
    """
    even = odd = next_even = next_odd = np.uint64(0)
    for feature in range(len(features)):
        at = _hash(cells, start, features, feature, len(weights))
        low, high = weights[at, 0] ^ _SIGNS, weights[at, 1] ^ _SIGNS
        even, odd = even + (low & _LANES), odd + (low >> np.uint64(8) & _LANES)
        next_even += high & _LANES
        next_odd += high >> np.uint64(8) & _LANES
    for lane in range(4):
        shift, mask = np.uint64(16 * lane), np.uint64(0xFFFF)
        sums[2 * lane], sums[2 * lane + 1] = even >> shift & mask, odd >> shift & mask
        sums[2 * lane + 8] = next_even >> shift & mask
        sums[2 * lane + 9] = next_odd >> shift & mask
