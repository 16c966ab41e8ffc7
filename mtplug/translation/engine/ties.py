"""Keeping translations from scoring exactly alike.

Rare phrases often have rows with the same scores, and Moses breaks such ties by memory addresses,
which differ from run to run. So one score of each row is nudged by a hash of the row's target.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mtplug.moses.table.fields import lines_of, score_column
from mtplug.moses.table.new_scores import MAX_VALUE, insert_scores
from mtplug.moses.table.scanning import scan, width_of
from mtplug.translation.system import weight_sum

#: The most that a row gains or loses, as a share of the weights' sum. It is far above the rounding
#: of Moses' 32-bit sums, and too small to overturn a real preference.
_NUDGE = 0.0005
#: The most that the logarithm of a score changes, however small its weight.
_LARGEST_CHANGE = 0.05
_STEPS = 4093  # A prime, so that every bit of a hash has a say.


def untie(table: bytes, name: str, weights: Mapping[str, Sequence[str]], *, bare: bool) -> bytes:
    """Nudge the rows of the phrase table `name`, in the column that has the largest weight.

    `bare` rows end after their scores, which Moses loads a good deal faster.
    """
    if not table:
        return table
    own = [abs(float(weight)) for weight in weights.get(name, ())] or [0.0]
    column, wanted = own.index(max(own)), _NUDGE * weight_sum(weights)
    change = wanted / max(own) if wanted < _LARGEST_CHANGE * max(own) else _LARGEST_CHANGE
    width = width_of(table)
    batch = scan(table, width)
    lines = lines_of(batch.data)
    if bare:
        nothing = np.empty((len(batch), 0), np.float32)
        batch = scan(
            bytes(insert_scores(replace(batch, score_ends=lines.ends - 1), nothing)), width
        )
    starts, ends, scores = score_column(batch, column)
    logs = np.log(scores.clip(np.exp(-MAX_VALUE))) + change * (
        lines.targets % _STEPS * (2 / _STEPS) - 1
    )
    values = logs.clip(-MAX_VALUE, MAX_VALUE).astype(np.float32)[:, None]
    return bytes(insert_scores(replace(batch, own_score_ends=starts, score_ends=ends), values))
