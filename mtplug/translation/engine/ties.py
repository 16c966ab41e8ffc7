"""Keeping translations from scoring exactly alike.

Rare phrases often have rows with the same scores, and Moses breaks such ties by memory addresses,
which differ from run to run. So one score of each row is nudged by a hash of the row's target.
"""

from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np

from mtplug.translation.system import weight_sum

#: The most that a row gains or loses, as a share of the weights' sum. It is far above the rounding
#: of Moses' 32-bit sums, and too small to overturn a real preference.
_NUDGE = 0.0005
#: The most that the logarithm of a score changes, however small its weight.
_LARGEST_CHANGE = 0.05
_STEPS = 4096


def untie(table: bytes, name: str, weights: Mapping[str, Sequence[str]]) -> bytes:
    """Nudge the rows of the phrase table `name`, in the column that has the largest weight."""
    own = [abs(float(weight)) for weight in weights.get(name, ())] or [0.0]
    column, wanted = own.index(max(own)), _NUDGE * weight_sum(weights)
    change = wanted / max(own) if wanted < _LARGEST_CHANGE * max(own) else _LARGEST_CHANGE
    factors = np.exp(np.linspace(-change, change, _STEPS)).tolist()
    rows = table.split(b"\n")
    for number, row in enumerate(rows[:-1]):
        fields = row.split(b"|||", 3)
        scores = fields[2].split()
        scores[column] = b"%.7g" % (float(scores[column]) * factors[crc32(fields[1]) % _STEPS])
        fields[2] = b" %s " % b" ".join(scores)
        rows[number] = b"|||".join(fields)
    return b"\n".join(rows)
