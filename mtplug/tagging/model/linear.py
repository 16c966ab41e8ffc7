"""Softmax models over hashed features, each of which joins up to three cells of a record."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Numbers, Offsets
from mtplug.support.kernels import helper, loop

Weights = NDArray[np.int8]
Scores = NDArray[np.float32]

PARTS = 3
RETIRED = "-"
UNIT_WEIGHT = 32  # what a weight of 1 is stored as

_MIXERS = tuple(np.uint64(m) for m in (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9))
_SEED_MIXER = np.uint64(0xD6E8FEB86659FD93)
_LANES = np.uint64(0x00FF00FF00FF00FF)
_SIGNS = np.uint64(0x8080808080808080)


def compile_features(features: Sequence[str], place: Callable[[str], int]) -> NDArray[np.int64]:
    """Turn features such as `word class-1` into rows: a hash seed, and where each part's cell is.

    The seed comes from a feature's place in the list, which stored models therefore depend on.
    RETIRED keeps the place of a feature that is no longer used.
    """
    rows = [
        [seed, *map(place, [*feature.split(), *["blank"] * PARTS][:PARTS])]
        for seed, feature in enumerate(features, 1)
        if feature != RETIRED
    ]
    return np.array(rows, np.int64)


@helper
def weight_row(cells: Numbers, start: int, features: Offsets, feature: int, size: int) -> np.uint64:
    """The row of weights for one feature of the example whose cells begin at `start`."""
    value = np.uint64(features[feature, 0]) * _SEED_MIXER
    value += np.uint64(cells[np.uint64(start + features[feature, 1])]) * _MIXERS[0]
    value += np.uint64(cells[np.uint64(start + features[feature, 2])]) * _MIXERS[1]
    value += np.uint64(cells[np.uint64(start + features[feature, 3])]) * _MIXERS[2]
    return value >> np.uint64(40) & np.uint64(size - 1)


@loop
def score_rows(
    cells: Numbers, width: int, features: Offsets, weights: Weights, scores: Numbers
) -> None:
    """Score each row of flattened records for each of four outcomes."""
    for row in range(len(scores)):
        a = b = c = d = 0
        for feature in range(len(features)):
            at = weight_row(cells, row * width, features, feature, len(weights))
            a, b = a + weights[at, 0], b + weights[at, 1]
            c, d = c + weights[at, 2], d + weights[at, 3]
        scores[row, 0], scores[row, 1], scores[row, 2], scores[row, 3] = a, b, c, d


@helper
def add_sixteen(
    cells: Numbers, start: int, features: Offsets, weights: NDArray[np.uint64], sums: Numbers
) -> None:
    """Score one example for sixteen outcomes, up to a constant that they share.

    `weights` is the int8 table viewed as two 64-bit words a row. Adding its even and its odd
    bytes as 16-bit lanes takes four additions a feature instead of sixteen.
    """
    even = odd = next_even = next_odd = np.uint64(0)
    for feature in range(len(features)):
        at = weight_row(cells, start, features, feature, len(weights))
        low, high = weights[at, 0] ^ _SIGNS, weights[at, 1] ^ _SIGNS
        even, odd = even + (low & _LANES), odd + (low >> np.uint64(8) & _LANES)
        next_even += high & _LANES
        next_odd += high >> np.uint64(8) & _LANES
    for lane in range(4):
        shift, mask = np.uint64(16 * lane), np.uint64(0xFFFF)
        sums[2 * lane], sums[2 * lane + 1] = even >> shift & mask, odd >> shift & mask
        sums[2 * lane + 8] = next_even >> shift & mask
        sums[2 * lane + 9] = next_odd >> shift & mask
