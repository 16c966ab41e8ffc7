"""How strongly one code entails another."""

import numpy as np
from numpy.typing import NDArray

from mtplug.entailment.codes import Codes
from mtplug.support.arrays import Ints, Singles
from mtplug.support.errors import InputError
from mtplug.support.kernels import kernel
from mtplug.support.threads import map_in_order

MEASURES = ("default", "balapinc", "apinc", "lin", "cosine")

_PAIRS_AT_ONCE = 1 << 16
_Packed = tuple[Ints, NDArray[np.uint16], Singles]


@kernel
def _cosine(first: _Packed, us: Ints, second: _Packed, vs: Ints, size: int) -> Singles:
    """The cosine of each pair of rows; NaN where a row is negative."""
    (u_starts, u_dimensions, u_weights), (v_starts, v_dimensions, v_weights) = first, second
    results, spread = np.full(len(us), np.nan, np.float32), np.zeros(size, np.float32)
    for pair in range(len(us)):
        u, v = us[pair], vs[pair]
        if u >= 0 and v >= 0:
            u_square = v_square = product = 0.0
            for at in range(np.uint64(v_starts[v]), np.uint64(v_starts[v + 1])):
                spread[v_dimensions[at]] = v_weights[at]
                v_square += np.float64(v_weights[at]) ** 2
            for at in range(np.uint64(u_starts[u]), np.uint64(u_starts[u + 1])):
                product += np.float64(u_weights[at]) * spread[u_dimensions[at]]
                u_square += np.float64(u_weights[at]) ** 2
            for at in range(np.uint64(v_starts[v]), np.uint64(v_starts[v + 1])):
                spread[v_dimensions[at]] = 0
            results[pair] = product / np.sqrt(u_square * v_square) if product else 0
    return results


@kernel
def _inclusion(first: _Packed, us: Ints, second: _Packed, vs: Ints, size: int) -> Singles:
    """APinc and LIN of each pair of rows; NaN where a row is negative."""
    (u_starts, u_dimensions, u_weights), (v_starts, v_dimensions, v_weights) = first, second
    results = np.full((2, len(us)), np.nan, np.float32)
    relevance, spread = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for pair in range(len(us)):
        u, v = us[pair], vs[pair]
        if u < 0 or v < 0:
            continue
        u_start, u_end = np.uint64(u_starts[u]), np.uint64(u_starts[u + 1])
        v_start, v_end = np.uint64(v_starts[v]), np.uint64(v_starts[v + 1])
        total = shared = shared_weight = precisions = 0.0
        step = 1 / (v_end - v_start + 1.0)
        for at in range(v_start, v_end):
            relevance[v_dimensions[at]] = (v_end - at) * step
            spread[v_dimensions[at]] = v_weights[at]
            total += v_weights[at]
        for at in range(u_start, u_end):
            dimension = u_dimensions[at]
            held = relevance[dimension] > 0
            total += u_weights[at]
            shared += held
            precisions += shared / (at - u_start + 1.0) * relevance[dimension]
            shared_weight += held * (u_weights[at] + spread[dimension])
        for at in range(v_start, v_end):
            relevance[v_dimensions[at]] = 0
        results[0, pair] = precisions / (u_end - u_start) if shared else 0
        results[1, pair] = shared_weight / total if shared else 0
    return results


def _packed(codes: Codes) -> _Packed:
    return codes.starts, codes.dimensions, codes.weights


def _by_generality(
    first: Codes, us: Ints, second: Codes, vs: Ints
) -> tuple[Singles, Singles] | None:
    """Each direction's similarity times the logistic of its rise in generality, if that is known.

    The similarity is balAPinc in inclusive codes, and otherwise √cosine.
    """
    if first.generality is None or second.generality is None:
        return None
    if first.inclusive:
        forward, backward = _balapinc(first, us, second, vs), _balapinc(second, vs, first, us)
    else:
        forward = backward = np.sqrt(score_rows(first, us, second, vs, "cosine"))
    lean = np.tanh((second.generality[vs] - first.generality[us]) / 2)
    return forward / 2 * (1 + lean), backward / 2 * (1 - lean)


def _balapinc(first: Codes, us: Ints, second: Codes, vs: Ints) -> Singles:
    return score_rows(first, us, second, vs, "balapinc")


def score_rows(
    first: Codes, us: Ints, second: Codes, vs: Ints, measure: str = "default"
) -> Singles:
    """How strongly row `us[i]` entails row `vs[i]`, from 0 to 1; NaN where a word is unknown."""
    if measure not in MEASURES:
        raise InputError(f"there is no measure {measure!r}", remedy=f"use {', '.join(MEASURES)}")
    if measure == "default" and (both := _by_generality(first, us, second, vs)):
        return both[0]
    pairs = _packed(first), us, _packed(second), vs, first.size
    if measure == "cosine":
        return _cosine(*pairs)
    apinc, lin = _inclusion(*pairs)
    scores: Singles = (
        apinc if measure == "apinc" else lin if measure == "lin" else np.sqrt(apinc * lin)
    )
    return scores


def score_rows_on_threads(first: Codes, us: Ints, second: Codes, vs: Ints, measure: str) -> Singles:
    """`score_rows`, with a long list of pairs spread over the cores."""

    def score_part(start: int) -> Singles:
        part = slice(start, start + _PAIRS_AT_ONCE)
        return score_rows(first, us[part], second, vs[part], measure)

    starts = range(0, max(len(us), 1), _PAIRS_AT_ONCE)
    return np.concatenate(list(map_in_order(score_part, starts, 1 if len(starts) == 1 else None)))


def score_both_ways(first: Codes, us: Ints, second: Codes, vs: Ints) -> tuple[Singles, Singles]:
    """The default score of each pair of rows, and of each pair turned round."""
    both = _by_generality(first, us, second, vs)
    return both or (score_rows(first, us, second, vs), score_rows(second, vs, first, us))
