"""How strongly one code entails another."""

import numpy as np
from numpy.typing import NDArray

from mtplug.entailment.arrays import Floats, Ints
from mtplug.entailment.codes import Codes
from mtplug.errors import InputError
from mtplug.jit import kernel

MEASURES = ("default", "balapinc", "apinc", "lin", "cosine")

_Packed = tuple[Ints, NDArray[np.uint16], Floats]


@kernel
def _compare(first: _Packed, us: Ints, second: _Packed, vs: Ints, size: int) -> Floats:
    """APinc, LIN and cosine of each pair of rows; NaN where a row is negative."""
    u_starts, u_dimensions, u_weights = first
    v_starts, v_dimensions, v_weights = second
    results = np.zeros((3, len(us)), np.float32)
    relevance, v_weight = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for pair in range(len(us)):
        u, v = us[pair], vs[pair]
        if u < 0 or v < 0:
            results[:, pair] = np.nan
            continue
        u_start, u_end, v_start, v_end = u_starts[u], u_starts[u + 1], v_starts[v], v_starts[v + 1]
        total = u_square = v_square = shared_weight = product = precisions = 0.0
        step = 1 / (v_end - v_start + 1)
        for at in range(v_start, v_end):
            relevance[v_dimensions[at]] = (v_end - at) * step
            v_weight[v_dimensions[at]] = v_weights[at]
            total += v_weights[at]
            v_square += float(v_weights[at]) ** 2
        shared = 0
        for at in range(u_start, u_end):
            dimension, weight = u_dimensions[at], float(u_weights[at])
            total += weight
            u_square += weight * weight
            if relevance[dimension] > 0:
                shared += 1
                precisions += shared / (at - u_start + 1) * relevance[dimension]
                shared_weight += weight + v_weight[dimension]
                product += weight * v_weight[dimension]
        for at in range(v_start, v_end):
            relevance[v_dimensions[at]] = 0
        if shared:
            results[0, pair] = precisions / (u_end - u_start)
            results[1, pair] = shared_weight / total
            results[2, pair] = product / np.sqrt(u_square * v_square)
    return results


def score_rows(first: Codes, us: Ints, second: Codes, vs: Ints, measure: str = "default") -> Floats:
    """How strongly row `us[i]` entails row `vs[i]`, from 0 to 1; NaN where a word is unknown."""
    if measure not in MEASURES:
        raise InputError(f"there is no measure {measure!r}", remedy=f"use {', '.join(MEASURES)}")
    packed = [(codes.starts, codes.dimensions, codes.weights) for codes in (first, second)]
    apinc, lin, cosine = _compare(packed[0], us, packed[1], vs, first.size)
    scores: Floats
    if measure == "default" and first.generality is not None and second.generality is not None:
        rise = second.generality[vs] - first.generality[us]
        scores = np.sqrt(cosine) * (1 + np.tanh(rise / 2)) / 2  # The logistic function.
    elif measure in ("default", "balapinc"):
        scores = np.sqrt(lin * apinc)
    else:
        scores = {"apinc": apinc, "lin": lin, "cosine": cosine}[measure]
    return scores
