"""Choosing the few rows of a sentence that Moses needs. Its time goes mostly on loading them."""

import numpy as np

from mtplug.context.rows import Rows
from mtplug.support.arrays import Doubles, Flags, Numbers
from mtplug.support.kernels import kernel

#: What a row is marked down by for each better row of its span.
_RANK_COST = 0.5


@kernel
def _best_covers(starts: Numbers, ends: Numbers, merits: Doubles) -> Doubles:
    """For each start and end, the highest sum of merits of rows that cover the words between."""
    size = ends.max() + 1
    own, best = np.full((size, size), -np.inf), np.full((size, size), -np.inf)
    for row in range(len(starts)):
        own[starts[row], ends[row]] = max(own[starts[row], ends[row]], merits[row])
    for length in range(1, (ends - starts).max() + 1):
        for start in range(size - length):
            end = start + length
            best[start, end] = own[start, end]
            for middle in range(start + 1, end):
                best[start, end] = max(best[start, end], best[start, middle] + own[middle, end])
    return best


@kernel
def _ranks(spans: Numbers, merits: Doubles) -> Numbers:
    """For each row, how many of its span are better."""
    ranks, first = np.zeros(len(spans), np.int32), 0
    for row in range(len(spans)):
        first = first if spans[row] == spans[first] else row
        for other in range(first, row):
            is_better = int(merits[row] > merits[other])
            ranks[other] += is_better
            ranks[row] += 1 - is_better
    return ranks


def prune(kept: Flags, rows: Rows, merits: Doubles, beam: float) -> None:
    """Drop the `kept` rows that fall far short of the best cover of their words by any rows.

    The best row of a word alone is its best cover, so no word is left in English.
    """
    starts, merits = rows.starts[kept], merits[kept]
    ends = starts + rows.lengths[kept]
    shortfalls = _best_covers(starts, ends, merits)[starts, ends] - merits
    kept[kept.nonzero()] = shortfalls + _RANK_COST * _ranks(rows.spans[kept], merits) < beam
