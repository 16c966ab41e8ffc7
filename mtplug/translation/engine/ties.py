"""Keeping translations from scoring exactly alike.

Rare phrases often have rows with the same scores, and Moses breaks such ties by memory addresses,
which differ from run to run. So one score of each row is nudged by a hash of the row's target.
"""

import io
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


def untie(table: bytes, name: str, weights: Mapping[str, Sequence[str]], *, bare: bool) -> bytes:
    """Nudge the rows of the phrase table `name`, in the column that has the largest weight.

    `bare` rows end after their scores, which Moses loads a good deal faster.
    """
    own = [abs(float(weight)) for weight in weights.get(name, ())] or [0.0]
    column, wanted = own.index(max(own)), _NUDGE * weight_sum(weights)
    change = wanted / max(own) if wanted < _LARGEST_CHANGE * max(own) else _LARGEST_CHANGE
    factors = np.exp(np.linspace(-change, change, _STEPS)).tolist()
    output = io.BytesIO()
    for row in io.BytesIO(table):
        source, target, rest = row.split(b"|||", 2)
        listed, bars, tail = rest.partition(b"|||")
        scores = listed.split()
        scores[column] = b"%.7g" % (float(scores[column]) * factors[crc32(target) % _STEPS])
        end = b" |||" + tail if bars and not bare else b"\n"
        output.write(b"%s|||%s||| %s%s" % (source, target, b" ".join(scores), end))
    return output.getvalue()
